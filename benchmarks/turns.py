"""A turn of `offensive` against `random`, beside another release's and beside a sandboxed one.

OTHER is the `arena` command of that release. All the measurements take turns, and each ratio is
the median of the rounds' own ratios, so that a slow moment of the machine falls on both its sides.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import click

from arena_bench.round_trip import round_trip_us

ARENA = str(Path(sys.executable).with_name("arena"))
RATIOS = (
    ("singly", "other singly"),
    ("batched", "other batched"),
    ("singly", "round trip"),
    ("sandboxed", "singly"),
)


def turn_us(arena: str, games: int, *flags: str) -> float:
    """Return the mean time of a turn in a match on one job, in microseconds."""
    command = [arena, "match", "offensive", "random", f"--games={games}", "--seed=1", "--jobs=1"]
    with tempfile.TemporaryDirectory() as store:
        environment = os.environ | {"ARENA_HOME": store}
        match = json.loads(subprocess.check_output([*command, *flags, "--json"], env=environment))
    return float(match["seconds"] / match["turns"] * 1e6)


def one_round(other: str, games: int) -> dict[str, float]:
    """Measure each kind of turn once."""
    return {
        "round trip": round_trip_us(3000),
        "other singly": turn_us(other, games),
        "singly": turn_us(ARENA, games),
        "sandboxed": turn_us(ARENA, games, "--sandbox"),
        "other batched": turn_us(other, 3 * games, "--batch=32"),
        "batched": turn_us(ARENA, 3 * games, "--batch=32"),
    }


@click.command(help=__doc__)
@click.argument("other", type=click.Path(exists=True, dir_okay=False))
@click.option("--rounds", default=5, type=click.IntRange(min=1))
@click.option("--games", default=60, type=click.IntRange(min=2), help="Thrice as many in batches.")
def main(other: str, rounds: int, games: int) -> None:
    times = [one_round(other, games) for _ in range(rounds)]
    print("| Turn | µs | Against | µs | Ratio | Range |")
    print("|---|---|---|---|---|---|")
    for pair in RATIOS:
        ratios = [measured[pair[0]] / measured[pair[1]] for measured in times]
        cells = [f"{name} | {median(measured[name] for measured in times):.0f}" for name in pair]
        spread = f"{min(ratios):.2f} to {max(ratios):.2f}"
        print(f"| {' | '.join(cells)} | {median(ratios):.2f} | {spread} |")


if __name__ == "__main__":
    main()
