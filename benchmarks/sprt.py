"""Error rates and lengths of the sequential test, as the release gate runs it, by simulation.

The test is of 0 against 20 Elo. It decides no earlier than pair 70 and gives up at pair 2,000.
"""

from collections import Counter

import click
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq

from arena.stats.elo import ELO_PER_LOGIT, SCORES
from arena.stats.sprt import Sprt

EARLIEST, CAP = 70, 2000
TEST = Sprt(0, 20)
# The chances of 0, ½, 1, 1½ and 2 points between equal bots.
SHAPES = {
    "independent games": [0.25, 0, 0.5, 0, 0.25],
    "many draws": [0.1, 0.22, 0.36, 0.22, 0.1],
    "mostly level": [0.07, 0.01, 0.84, 0.01, 0.07],
    "whole pairs": [0.5, 0, 0, 0, 0.5],
}


def tilted(shape: list[float], elo: float) -> NDArray[np.float64]:
    """The chances nearest to `shape` with which the first bot leads by `elo`."""

    def chances(tilt: float) -> NDArray[np.float64]:
        weights = np.array(shape) * np.exp(tilt * np.array(SCORES))
        return np.asarray(weights / weights.sum())

    score = 1 / (1 + np.exp(-elo / ELO_PER_LOGIT))
    return chances(brentq(lambda tilt: chances(tilt) @ SCORES - score, -50, 50))


def run(results: list[int], stride: float) -> tuple[str | None, int]:
    """The decision, and the games that it took.

    To save time it skips pairs that cannot reach a bound at `stride` of the ratio a pair.
    """
    counts, due = [0] * len(SCORES), EARLIEST
    for pairs, result in enumerate(results, 1):
        counts[result] += 1
        if pairs >= due:
            room = TEST.bound - abs(TEST.llr(counts))
            if room <= 0:
                return TEST.decide(counts), 2 * pairs
            due = pairs + int(room / stride)
    return None, 2 * len(results)


@click.command(help=__doc__)
@click.option("--runs", default=1000, type=click.IntRange(min=1), help="Tests for each row.")
@click.option("--seed", default=0, type=click.IntRange(min=0))
def main(runs: int, seed: int) -> None:
    print("| Pairs | True Elo | H1 | H0 | Undecided | Mean games | 95% end within |")
    print("|---|---|---|---|---|---|---|")
    random = np.random.default_rng(seed)
    for name, shape in SHAPES.items():
        # A pair moves the ratio by about 0.029 × ½ / variance at most; allow half as much again.
        stride = 0.022 / float(np.dot(shape, (np.array(SCORES) - 0.5) ** 2))
        for elo in (0, 40):
            chances = tilted(shape, elo)
            ends = [run(random.choice(5, CAP, p=chances).tolist(), stride) for _ in range(runs)]
            decisions, games = Counter(end[0] for end in ends), [end[1] for end in ends]
            shares = " | ".join(f"{decisions[one] / runs:.1%}" for one in ("H1", "H0", None))
            lengths = f"{np.mean(games):,.0f} | {np.quantile(games, 0.95):,.0f}"
            print(f"| {name} | {elo} | {shares} | {lengths} |", flush=True)


if __name__ == "__main__":
    main()
