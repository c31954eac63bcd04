"""Run matches and leagues from Python. Each returns what its command prints with `--json`.

`settings` are the commands' shared flags: `seed`, `jobs`, `turn_ms`, `startup_ms`, `transport`,
`rules` and `setups`, and `overrides`, a tuple of what `--set` takes.
"""

from collections.abc import Sequence
from typing import Any

from arena.errors import ArenaError, SetupError
from arena.league.observer import Observer
from arena.league.running import run_league, run_match
from arena.league.settings import Settings
from arena.league.summaries import league_summary, match_summary

__all__ = ["ArenaError", "SetupError", "league", "match"]


def match(first: str, second: str, *, games: int = 100, **settings: Any) -> dict[str, Any]:
    return match_summary(run_match([first, second], games, Settings(**settings), Observer()))


def league(bots: Sequence[str] = (), *, games: int = 20, **settings: Any) -> dict[str, Any]:
    return league_summary(run_league(bots, games, Settings(**settings), Observer()))
