"""Turns a second of the simulator, on whole games of `random` against `random`.

    python benchmarks/simulator.py [YARDSTICK]

YARDSTICK is a compiled program that plays the classic ones: it takes a number of games and prints
a JSON object with `turns_per_s`. The two take turns, and both are timed in CPU seconds.
"""

import json
import subprocess
import time
from statistics import median

import click

from arena.game import CLASSIC, Rules
from arena.setups.suite import find_rules
from arena.sim.dealing import random_games


def simulator_speed(rules: Rules, games: int, seed: int) -> float:
    start = time.process_time()
    turns = random_games(rules, games, seed)
    return turns / (time.process_time() - start)


def yardstick_speed(program: str, games: int) -> float:
    done = subprocess.run([program, str(games)], capture_output=True, check=True)
    return float(json.loads(done.stdout)["turns_per_s"])


def spread(ratios: list[float]) -> str:
    return f"{median(ratios):12.2f} ({min(ratios):.2f} to {max(ratios):.2f})"


@click.command(help=__doc__)
@click.argument(
    "yardstick",
    required=False,
    type=click.Path(exists=True, dir_okay=False, executable=True, resolve_path=True),
)
@click.option("--games", default=20_000, type=click.IntRange(min=100), help="Games a round.")
@click.option("--rounds", default=5, type=click.IntRange(min=1))
def main(yardstick: str | None, games: int, rounds: int) -> None:
    mean_turns = random_games(CLASSIC, games, 0) / games  # compiles, too
    ours, theirs = [], []
    shares: dict[str, list[float]] = {"tactics": [], "fog": []}
    for seed in range(rounds):
        ours.append(simulator_speed(CLASSIC, games, seed))
        if yardstick:
            theirs.append(yardstick_speed(yardstick, games))
        for name, found in shares.items():
            found.append(simulator_speed(find_rules(name), games, seed) / ours[-1])
    print(f"simulator  {median(ours):12,.0f} turns/s ({mean_turns:.1f} turns a game)")
    for name, found in shares.items():
        print(f"{name:<10} {spread(found)} of the classic rate")
    if theirs:
        ratios = [a / b for a, b in zip(ours, theirs, strict=True)]
        print(f"yardstick  {median(theirs):12,.0f} turns/s")
        print(f"ratio      {spread(ratios)}")


if __name__ == "__main__":
    main()
