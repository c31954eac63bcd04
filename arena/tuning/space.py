"""Which of a bot's options a search may change, and to what."""

from collections.abc import Container, Mapping, Sequence
from math import ceil, floor, log10
from typing import Any

from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from arena.catalog.options import resolve_options
from arena.errors import Invalid, SetupError, suggest
from arena.referee.messages import Option, Value

Space = dict[str, BaseDistribution]


def read_space(
    label: str, declared: Mapping[str, Option], asked: Sequence[str], pinned: Container[str]
) -> Space:
    """Return the ranges in `asked`, or with none, of each bounded option that is not `pinned`.

    Raises `Invalid` for a bad range, and if there is nothing to search.
    """
    space: Space = {}
    for item in asked:
        name, equals, text = (part.strip() for part in item.partition("="))
        try:
            if name not in declared:
                raise Invalid(f"{label} has no option {name!r}. {suggest(name, declared)}")
            if name in space:
                raise Invalid(f"the option {name} is given twice")
            option = declared[name]
            found = _read_range(label, name, option, text) if equals else _bounded(option)
            if found is None:
                raise Invalid(f"{label} declares no bounds for it. Write {_hint(name, option)}")
        except SetupError as error:
            raise Invalid(f"--option {item}: {error}") from None
        space[name] = found
    if not asked:
        free = {name: _bounded(option) for name, option in declared.items() if name not in pinned}
        space = {name: found for name, found in free.items() if found}
    if not space:
        hints = [_hint(name, option) for name, option in declared.items()]
        raise Invalid(
            f"{label} has no free option with bounds. Add {' or '.join(hints)}"
            if hints
            else f"{label} declares no options, so there is nothing to tune"
        )
    return dict(sorted(space.items()))


def _hint(name: str, option: Option) -> str:
    return f"--option {name}={'LOW:HIGH' if option.type in ('int', 'float') else 'a,b,c'}"


def _bounded(option: Option) -> BaseDistribution | None:
    if option.type == "bool":
        return CategoricalDistribution([False, True])
    if option.type == "string" or option.min is None or option.max is None:
        return None
    return _span(option, option.min, option.max)


def _span(option: Option, low: float, high: float) -> BaseDistribution:
    if option.type == "int":
        return IntDistribution(ceil(low), floor(high))
    return FloatDistribution(low, high)


def _read_range(label: str, name: str, option: Option, text: str) -> BaseDistribution:
    def value(word: str) -> Any:
        return resolve_options(label, {name: option}, {name: word.strip()})[name]

    if option.type in ("int", "float") and ":" in text:
        low, high = map(value, text.split(":", 1))
        if low > high:
            raise Invalid(f"write the lower end first: {high}:{low}")
        return _span(option, low, high)
    return CategoricalDistribution(list(dict.fromkeys(map(value, text.split(",")))))


def allows(space: Space, options: Mapping[str, Any]) -> bool:
    """Say whether these options lie within the space."""
    return all(
        options[name] in span.choices
        if isinstance(span, CategoricalDistribution)
        else isinstance(span, IntDistribution | FloatDistribution)
        and span.low <= options[name] <= span.high
        for name, span in space.items()
    )


def rounded(space: Space, options: Mapping[str, Value]) -> dict[str, Value]:
    """Round options to a thousandth of their ranges or finer, so that they are short to print."""
    short = dict(options)
    for name, span in space.items():
        if isinstance(span, FloatDistribution) and span.low < span.high:
            digits = 3 - floor(log10(span.high - span.low))
            short[name] = min(max(round(float(options[name]), digits), span.low), span.high)
    return short
