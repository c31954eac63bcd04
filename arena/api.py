"""Run matches, leagues and gates from Python. Each returns what its command prints with `--json`.

Keywords are the command's flags, with `_` for `-`; `overrides` is a list of what `--set` takes.
"""

from collections.abc import Sequence
from typing import Any

from arena.errors import ArenaError, SetupError
from arena.gate.regress import run_gate
from arena.league.observer import Observer
from arena.league.running import run_league, run_match
from arena.league.settings import given

__all__ = ["ArenaError", "SetupError", "league", "match", "regress"]


def match(first: str, second: str, **flags: Any) -> dict[str, Any]:
    return run_match([str(first), str(second)], given(flags), Observer())


def league(bots: Sequence[str] = (), **flags: Any) -> dict[str, Any]:
    return run_league([str(bot) for bot in bots], given(flags), Observer())


def regress(bot: str, **flags: Any) -> dict[str, Any]:
    """`opponents` is a list of what `--opponent` takes."""
    return run_gate(str(bot), given(flags), Observer())
