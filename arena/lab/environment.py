"""The game as a PettingZoo environment. See docs/learning.md."""

# PettingZoo has no types.
# mypy: disable-error-code="import-untyped, misc"

from dataclasses import replace
from itertools import pairwise
from typing import Any, SupportsIndex

import numpy as np

from arena.errors import SetupError
from arena.game import Dice, Game, Rules, Setup, Side, Team
from arena.game.board import SIDES, opponent
from arena.lab import encoding
from arena.runs.settings import draw_seed
from arena.setups.suite import Scenario, Suite, find_suite

try:
    from gymnasium import spaces
    from pettingzoo import AECEnv
    from pettingzoo.utils.wrappers import OrderEnforcingWrapper
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f"the environment needs the extra `learn` ({error}). "
        'In a copy of the arena\'s source, run: pip install ".[learn]"',
        name=error.name,
    ) from None

__all__ = ["env"]


def env(*, rules: str | None = None, setups: str = "random") -> Any:
    """An AEC environment for `left` and `right`. The arguments are `--rules` and `--setups`."""
    return OrderEnforcingWrapper(_Environment(find_suite(setups, rules)))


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
                raise SetupError(
                    f"{suite.name} has {what}, but spaces have one shape: setup "
                    f"{first.setup.name!r} has {here[what]}, and {second.setup.name!r} has "
                    f"{there[what]}"
                )


class _Environment(AECEnv):
    game: Game

    def __init__(self, suite: Suite) -> None:
        super().__init__()
        self.metadata = {"name": "atb_arena_v0", "render_modes": [], "is_parallelizable": False}
        self.render_mode = None
        self.possible_agents = list(SIDES)
        self._suite, self._dice = suite, Dice(draw_seed())
        _require_one_shape(suite)
        rules = suite.scenarios[0].rules if suite.scenarios else suite.rules
        shape = rules.height, rules.width, encoding.plane_count(rules)
        actions = encoding.action_count(rules)
        self.action_spaces = {side: spaces.Discrete(actions) for side in SIDES}
        self.observation_spaces = {
            side: spaces.Dict(
                observation=spaces.Box(encoding.LOWEST, encoding.HIGHEST, shape, np.float32),
                action_mask=spaces.Box(0, 1, (actions,), np.int8),
            )
            for side in SIDES
        }

    def observation_space(self, agent: Side) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: Side) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._dice = Dice(int(seed))
        scenario = self._suite.scenario(0, self._dice.draw())
        setup = Setup(self._placed(scenario, "left"), self._placed(scenario, "right"))
        self.game = Game(scenario.rules, setup, self._dice.draw())
        self.agents = list(SIDES)
        self.rewards = dict.fromkeys(SIDES, 0)
        self._cumulative_rewards = dict.fromkeys(SIDES, 0)
        self.terminations = dict.fromkeys(SIDES, False)
        self.truncations = dict.fromkeys(SIDES, False)
        self.infos: dict[Side, dict[str, Any]] = {side: {} for side in SIDES}
        self.agent_selection = self.game.state.actor.side

    def observe(self, agent: Side) -> dict[str, Any]:
        seen = encoding.observe(self.game.view(agent), agent)
        if self.game.outcome:
            seen["action_mask"][:] = 0
        return seen

    def step(self, action: SupportsIndex | None) -> None:
        if self.game.outcome:
            self._was_dead_step(action)
            return
        if action is None:
            raise ValueError("None is an action only once the game is over")
        self.game.play(encoding.decode(self.game.state, action))
        self.agent_selection = self.game.state.actor.side
        if outcome := self.game.outcome:
            if outcome.winner != "draw":
                self.rewards = {outcome.winner: 1, opponent(outcome.winner): -1}
            # The limits are rules that name a winner, so they too terminate rather than truncate.
            self.terminations = dict.fromkeys(SIDES, True)
            self.infos = {side: {"reason": outcome.reason} for side in SIDES}
            self._accumulate_rewards()

    def _placed(self, scenario: Scenario, side: Side) -> Team:
        team = scenario.setup.team(side)
        if team.squares:
            return team
        squares = self._dice.sample(scenario.rules.deploy_squares(side), len(team.lineup))
        return replace(team, squares=tuple(squares))
