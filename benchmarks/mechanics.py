"""Whether the shipped rule sets are worth a contest, and what the largest map costs.

    python benchmarks/mechanics.py [GAMES]

The tactician rolls no dice, so both games of a pair against itself are the same. Each of its
figures is therefore over twice GAMES, which are GAMES different games.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from statistics import mean, median
from typing import Any

from arena.game import Dice, Setup, random_setup
from arena.game.board import SIDES
from arena.replay.record import GameRecord
from arena.setups.suite import Scenario, Suite, find_rules
from arena.setups.writing import write_suite
from arena.store.database import Store
from arena.store.games import load_record
from arena.store.runs import get_run

SEED = 880001  # it had no part in choosing the rules or the tactics


def arena(*words: object) -> Any:
    command = [sys.executable, "-m", "arena", *map(str, words), "--json"]
    return json.loads(subprocess.check_output(command))


def match(second: str, games: int, *flags: object) -> list[GameRecord]:
    played = arena(
        "match", "tactician", second, "--games", games, "--seed", SEED, "--batch", 32, *flags
    )
    with Store.from_environment() as store:
        run = get_run(store, played["name"])
        return [load_record(store, run, number)[1] for number in range(games)]


def score(record: GameRecord, side: str) -> float:
    assert record.outcome is not None
    return 0.5 if record.outcome.winner == "draw" else float(record.outcome.winner == side)


def contest(name: str, games: int) -> None:
    for flags in ("--rules", name), ("--setups", f"regression-{name}-1"):
        played = match("offensive", games, *flags)
        won = sum(score(one, SIDES[number % 2]) for number, one in enumerate(played)) / games
        played = match("tactician", 2 * games, *flags)[::2]
        ends = Counter(one.outcome and one.outcome.reason for one in played)
        left = [score(one, "left") for one in played]
        print(
            f"{' '.join(flags):<32} against offensive {won:.1%}; against itself "
            f"{left.count(0.5) / games:.1%} drawn, {ends['annihilation'] / games:.1%} by "
            f"annihilation, left scores {sum(left) / games:.1%}"
        )


def classes(name: str, games: int) -> None:
    """The score of a team with a class, against the same team with another in its place."""
    rules, dice, scenarios = find_rules(name), Dice(SEED), []
    for number in range(games):
        setup, (one, other) = random_setup(rules, number), dice.sample(sorted(rules.classes), 2)
        left = replace(setup.left, lineup=(one, *setup.left.lineup[1:]))
        right = replace(setup.right, lineup=(other, *setup.left.lineup[1:]))
        scenarios.append(Scenario(rules, Setup(left, right, str(number))))
    write_suite(Suite("swaps", rules, tuple(scenarios)), Path("swaps.toml"), overwrite=True)
    scores = defaultdict(list)
    for record in match("tactician", 2 * games, "--setups", "swaps.toml")[::2]:
        for side in SIDES:
            scores[record.setup.team(side).lineup[0]].append(score(record, side))
    print(f"{name} classes:", *(f"{kind} {mean(scores[kind]):.0%}" for kind in sorted(scores)))


def start(bot: str) -> None:
    """Whole commands of two games of one turn, with eight a side on 32×32."""
    Path("flat.toml").write_text("width = 32\nheight = 32\nturn_limit = 1\n")
    Path("fog.toml").write_text("fog = true\nwidth = 32\nheight = 32\nturn_limit = 1\n")
    shape = "--count", 1, "--team-size", 8, "--seed", SEED, "--force"
    arena("setups", "generate", "classic.toml", "--rules", "flat.toml", *shape)
    arena("setups", "generate", "map.toml", "--rules", "fog.toml", "--maps", 1, *shape)
    seconds: dict[str, list[float]] = {"classic.toml": [], "map.toml": []}
    for suite in [*seconds] * 3:
        began = time.perf_counter()
        arena("match", bot, bot, "--games", 2, "--setups", suite, "--startup-ms", 600_000)
        seconds[suite].append(time.perf_counter() - began)
    flat, mapped = map(median, seconds.values())
    print(f"{bot:<10} starts in {flat:.2f} s on 32×32, and {mapped:.2f} s with a map and fog")


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 200
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["ARENA_HOME"] = ".arena"
        for rules in "tactics", "fog":
            contest(rules, count)
            classes(rules, 2 * count)
        for name in "tactician", "champion":
            start(name)
