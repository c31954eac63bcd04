"""Run matches and leagues from Python. Each returns what its command prints with `--json`.

Keywords are the command's flags, with `_` for `-`; `overrides` is a list of what `--set` takes.
"""

from collections.abc import Sequence
from typing import Any

from arena.errors import ArenaError, SetupError
from arena.league.observer import Observer
from arena.league.running import run_league, run_match
from arena.league.settings import given

__all__ = ["ArenaError", "SetupError", "league", "match"]


def match(first: str, second: str, **flags: Any) -> dict[str, Any]:
    return run_match([str(first), str(second)], given(flags), Observer())


def league(bots: Sequence[str] = (), **flags: Any) -> dict[str, Any]:
    return run_league([str(bot) for bot in bots], given(flags), Observer())
