"""The spaces that every environment shares."""

from itertools import pairwise

import numpy as np

from arena.errors import Invalid
from arena.game import Rules
from arena.lab import encoding
from arena.setups.suite import Suite

try:
    import pettingzoo  # type: ignore[import-untyped]  # noqa: F401
    from gymnasium import spaces
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f"the environment needs the extra `learn` ({error}). "
        'In a copy of the arena\'s source, run: pip install ".[learn]"',
        name=error.name,
    ) from None


def spaces_of(suite: Suite) -> tuple[spaces.Dict, "spaces.Discrete[np.int64]"]:
    """Return new observation and action spaces. Raises `Invalid` unless all setups fit them."""
    _require_one_shape(suite)
    rules = suite.scenarios[0].rules if suite.scenarios else suite.rules
    shape = rules.height, rules.width, encoding.plane_count(rules)
    actions = encoding.action_count(rules)
    observations = spaces.Dict(
        observation=spaces.Box(encoding.LOWEST, encoding.HIGHEST, shape, np.float32),
        action_mask=spaces.Box(0, 1, (actions,), np.int8),
    )
    return observations, spaces.Discrete(actions)


def _require_one_shape(suite: Suite) -> None:
    def shape(rules: Rules) -> dict[str, str]:
        return {
            "boards of several sizes": f"{rules.width}×{rules.height}",
            "several lists of abilities": ", ".join(sorted(rules.abilities)) or "none",
            "classic rules beside further mechanics": f"{encoding.plane_count(rules)} planes",
        }

    for first, second in pairwise(suite.scenarios):
        here, there = shape(first.rules), shape(second.rules)
        for what in here:
            if here[what] != there[what]:
                raise Invalid(
                    f"{suite.name} has {what}, but spaces have one shape: setup "
                    f"{first.setup.name!r} has {here[what]}, and {second.setup.name!r} has "
                    f"{there[what]}"
                )
