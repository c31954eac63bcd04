"""Run matches, leagues and gates from Python. Each returns what its command prints with `--json`.

Keywords are the command's flags, with `_` for `-`; `overrides` is a list of what `--set` takes.
"""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, fields
from typing import Any

from arena.competitions.gate.play import run_gate
from arena.competitions.league import run_league, run_match
from arena.errors import ArenaError, Invalid, SetupError, suggest
from arena.execution.taking import taking_files
from arena.observer import Observer
from arena.settings.shared import FinalSettings, GateSettings, MatchSettings, Settings, given

__all__ = ["ArenaError", "SetupError", "league", "match", "regress"]

_Bot = str | os.PathLike[str]


def match(first: _Bot, second: _Bot, **flags: Any) -> dict[str, Any]:
    return _run(run_match, _names([first, second]), _as_typed(flags, MatchSettings))


def league(bots: Sequence[_Bot] | _Bot = (), **flags: Any) -> dict[str, Any]:
    """`from_run` is what `--from` takes."""
    return _run(run_league, _names(bots), _as_typed(flags, FinalSettings))


def regress(bot: _Bot, **flags: Any) -> dict[str, Any]:
    """`opponents` is a list of what `--opponent` takes, and `bounds` two numbers."""
    return _run(run_gate, _name(bot), _as_typed(flags, GateSettings, "config"))


def _run(play: Callable[..., Any], bots: object, typed: Mapping[str, Any]) -> dict[str, Any]:
    observer = Observer()
    return asdict(taking_files(play, observer.note)(bots, typed, observer))


def _as_typed(flags: Mapping[str, Any], kind: type[Settings], *others: str) -> dict[str, Any]:
    """The keywords in the form that the command line gives them."""
    known, typed = {*(one.name for one in fields(kind)), *others}, given(flags)
    for key, value in typed.items():
        if key not in known:
            raise Invalid(f"there is no keyword {key!r}. {suggest(key, known)}")
        if key in ("opponents", "overrides"):
            typed[key] = _names(value)
        elif isinstance(value, os.PathLike):
            typed[key] = _name(value)
    return typed


def _names(bots: Iterable[_Bot] | _Bot) -> list[str]:
    return [_name(bot) for bot in ([bots] if isinstance(bots, str | os.PathLike) else bots)]


def _name(bot: _Bot) -> str:
    """A `Path` drops the `./` that tells a folder from an installed bot."""
    if not isinstance(bot, os.PathLike):
        return str(bot)
    text = os.fspath(bot)
    return text if "/" in text else f"./{text}"
