"""Typed options, declared as class attributes of a bot."""

import inspect
from dataclasses import dataclass
from typing import Any, TypeVar, cast

T = TypeVar("T", bool, int, float, str)

_TYPE_NAMES = {bool: "bool", int: "int", float: "float", str: "string"}


@dataclass(frozen=True)
class Option:
    default: bool | int | float | str
    min: float | None
    max: float | None
    help: str | None

    def __get__(self, bot: object, owner: type | None = None) -> bool | int | float | str:
        """Outside a game, as in a unit test, nothing has set the option."""
        return self.default


def option(
    default: T, *, min: float | None = None, max: float | None = None, help: str | None = None
) -> T:
    """Declare an option: `depth: int = option(3, min=1)`. In a game it holds the user's value."""
    if type(default) not in _TYPE_NAMES:
        raise TypeError(f"an option's default is an int, float, bool or str, not {default!r}")
    return cast("T", Option(default, min, max, help))


def declared_options(bot_class: type) -> dict[str, dict[str, Any]]:
    """A bot's options as `hello` declares them. A subclass may give one another default."""
    declared: dict[str, dict[str, Any]] = {}
    for base in reversed(bot_class.__mro__):
        # A copy: from Python 3.14, reading a class's annotations adds to its namespace.
        for name, value in dict(vars(base)).items():
            if isinstance(value, Option):
                as_float = inspect.get_annotations(base).get(name) in (float, "float")
                kind = _TYPE_NAMES[float if as_float else type(value.default)]
                given = {key: field for key, field in vars(value).items() if field is not None}
                declared[name] = {"type": kind, **given}
            elif name in declared:
                declared[name]["default"] = value
    return declared
