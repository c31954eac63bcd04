"""Error rates and lengths of the policies `keep` and `ratchet`, by simulation.

Made-up pairs go through the gate's own rule, at its default settings and in rounds of 70.
"""

from collections.abc import Iterator
from itertools import count

import click
import numpy as np

from arena.competitions.gate.no_worse import NoWorse
from arena.competitions.gate.settings import GateSettings
from arena.settings.shared import pairs_in
from arena.stats.sprt import score_after
from arena.store.pairs import StoredPair

ROUND, MOST = 70, pairs_in(GateSettings(policy="keep").most_games)
LOSS = -60
# The baseline's scores against six references. None stands for the baseline as the opponent.
OPPONENTS = (None, 0.03, 0.1, 0.5, 0.75, 0.9, 0.97)
Couple = tuple[StoredPair, StoredPair | None]


def worse(score: float) -> float:
    """By 60 Elo, or outside 10% to 90% by the score that 60 Elo are there."""
    edge = min(max(score, 0.1), 0.9)
    return score + score_after(edge, LOSS) - edge


def games(
    random: np.random.Generator, baseline: float | None, own: float, shape: str
) -> Iterator[Couple]:
    """In `whole pairs` both games go one way. In `slips` all games are alike but those it drops."""
    for start in count(0, 2 * ROUND):
        draws = random.random((ROUND, 2, 1 if shape == "whole pairs" else 2))
        if shape == "slips":
            draws[:, 1] = draws[:, 0]
        points = np.broadcast_to(2 * (draws < [[own], [baseline or 0]]), (ROUND, 2, 2))
        for number, (mine, theirs) in enumerate(points.tolist(), start):
            other = number if shape == "slips" and mine == theirs else number + ROUND
            yield pair(number, mine), pair(other, theirs) if baseline else None


def pair(number: int, points: list[int]) -> StoredPair:
    return StoredPair(number, 0, 1, points[0], points[1], True, 0, (number + 1).to_bytes(64))


def run(couples: Iterator[Couple], head_to_head: bool) -> tuple[str, int]:
    """The verdict, and the candidate's games."""
    rule = NoWorse(ROUND, MOST, head_to_head)
    while not (ruling := rule.ruling()):
        rule.add(*next(couples))
    return ruling[0], 2 * rule.pairs


@click.command(help=__doc__)
@click.option("--runs", default=400, type=click.IntRange(min=1), help="Tests for each cell.")
@click.option("--seed", default=0, type=click.IntRange(min=0))
def main(runs: int, seed: int) -> None:
    print("| Opponent | Pairs | Equal: passes | Mean games | Worse: passes | Mean games |")
    print("|---|---|---|---|---|---|")
    random, whole_gate = np.random.default_rng(seed), np.ones(runs, bool)
    rows = [(score, "independent games") for score in OPPONENTS]
    for score, shape in [*rows, (0.5, "whole pairs"), (0.1, "slips"), (0.9, "slips")]:
        cells: list[str] = []
        for own in score or 0.5, worse(score or 0.5):
            ends = [run(games(random, score, own, shape), not score) for _ in range(runs)]
            passed = np.array([verdict == "pass" for verdict, _ in ends])
            cells += f"{passed.mean():.1%}", f"{np.mean([length for _, length in ends]):,.0f}"
            if own == (score or 0.5) and (score, shape) in rows:
                whole_gate &= passed
        opponent = f"A reference, {score:.0%}" if score else "The baseline"
        print("| " + " | ".join([opponent, shape, *cells]) + " |", flush=True)
    print(f"\nAn equal bot passes the first seven together in {whole_gate.mean():.1%} of runs.")


if __name__ == "__main__":
    main()
