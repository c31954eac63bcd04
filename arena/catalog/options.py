"""A user's option values, checked against what the bot declares."""

import contextlib
import math
from collections.abc import Mapping

from arena.catalog.names import parse_name
from arena.catalog.programs import Program
from arena.errors import Invalid, suggest
from arena.game.rules import MECHANICS
from arena.referee.messages import FEATURES, Hello, Option, Value
from arena.replay.record import Player
from arena.text import quote

_TRUTHS = dict.fromkeys(("true", "yes", "on", "1"), True)
_TRUTHS |= dict.fromkeys(("false", "no", "off", "0"), False)
_WANTED = {"int": "a whole number", "float": "a number", "bool": "true or false", "string": "text"}
_LIMIT = 2**53


def player_of(
    bot: Program | None, hello: Hello, label: str, overrides: Mapping[str, Value]
) -> Player:
    """Return the bot as a replay records it. `bot` is None for a class, which has only its `hello`.

    Raises `Invalid` for an option that the bot lacks or cannot take.
    """
    name, version, chosen = hello.name, hello.version, overrides
    features = [feature for feature in FEATURES if feature in hello.features]
    if bot:
        name, version = bot.name or name, bot.version or version
        chosen = {**bot.defaults, **parse_name(bot.text).options, **overrides}
        if bot.source.before_mechanics:
            features = [feature for feature in features if feature not in MECHANICS]
    return Player(label, name, version, resolve_options(name, hello.options, chosen), features)


def resolve_options(
    label: str, declared: Mapping[str, Option], chosen: Mapping[str, Value]
) -> dict[str, Value]:
    """Return every declared option with the user's value, or its default. Raises `Invalid`."""
    for name in chosen:
        if name not in declared:
            raise Invalid(f"{label} has no option {name!r}. {suggest(name, declared)}")
    values: dict[str, Value] = {}
    for name, option in declared.items():
        _checked(f"{label}: the default of its option {name}", option, option.default)
        value = chosen.get(name, option.default)
        values[name] = _checked(f"{label}: the option {name}", option, _parsed(option, value))
    return values


def _parsed(option: Option, value: Value) -> Value:
    if isinstance(value, str) and option.type != "string":
        with contextlib.suppress(ValueError, KeyError):
            if option.type == "bool":
                return _TRUTHS[value.strip().lower()]
            return int(value) if option.type == "int" else float(value)
    return value


def _checked(what: str, option: Option, value: Value) -> Value:
    types = {"int": (int,), "float": (int, float), "bool": (bool,), "string": (str,)}
    if type(value) not in types[option.type]:
        raise Invalid(f"{what} is {quote(value)}, but must be {_WANTED[option.type]}")
    if isinstance(value, str):
        if any("\ud800" <= letter <= "\udfff" for letter in value):
            raise Invalid(f"{what} is {quote(value)}, which is not valid Unicode")
        return value
    if isinstance(value, bool):
        return value
    widest = _LIMIT if isinstance(value, int) else math.inf
    low = -widest if option.min is None else option.min
    high = widest if option.max is None else option.max
    if not low <= value <= high or abs(value) > widest or not math.isfinite(value):
        raise Invalid(f"{what} is {quote(value)}, but must be {_range(option)}")
    return float(value) if option.type == "float" else value


def _range(option: Option) -> str:
    if option.min is not None and option.max is not None:
        return f"from {option.min} to {option.max}"
    finite = "within ±2^53" if option.type == "int" else "finite"
    if option.min is not None:
        return f"at least {option.min}, and {finite}"
    return finite if option.max is None else f"at most {option.max}, and {finite}"
