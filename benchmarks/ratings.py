"""The built-in bots' ratings from one league, or each sparring level against the one below.

    python benchmarks/ratings.py league|levels [GAMES]

GAMES is for each pairing. The levels join the league, so that every bot has a close opponent.
"""

import json
import math
import os
import subprocess
import sys
import tempfile
from typing import Any

from arena.catalog.plugins import installed_bots

SEED = 150_404
LEVELS_SEED = 150_406  # it had no part in choosing the levels


def arena(*words: object) -> Any:
    flags = "--setups", "random", "--turn-ms", 0, "--batch", 16, "--json"
    command = [sys.executable, "-m", "arena", *map(str, (*words, *flags))]
    return json.loads(subprocess.check_output(command))


def league(games: int = 20) -> None:
    levels = [f"sparring:level={level}" for level in (3, 7)]
    standings = arena("league", *installed_bots(print), *levels, "--games", games, "--seed", SEED)[
        "standings"
    ]
    zero = next(row["rating"] for row in standings if row["bot"] == "offensive")
    for row in standings:
        print(
            f"{row['bot']:<18} {row['rating'] - zero:>+6.0f} ± {(row['high'] - row['low']) / 2:.0f}"
        )


def levels(games: int = 800) -> None:
    for level in range(2, 11):
        bots = f"sparring:level={level}", f"sparring:level={level - 1}"
        played = arena("match", *bots, "--games", games, "--seed", LEVELS_SEED)
        score = (played["wins"] + played["draws"] / 2) / games
        print(
            f"level {level}: {score:.1%}, {400 * math.log10(score / (1 - score)):+.0f} Elo",
            flush=True,
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["ARENA_HOME"] = home
        {"league": league, "levels": levels}[sys.argv[1]](*map(int, sys.argv[2:]))
