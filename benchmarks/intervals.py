"""How often the 95% intervals hold the truth, in seeded simulations."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from arena.stats.elo import SCORES, estimate_elo
from arena.stats.ratings import fit_ratings

SHAPES = {
    "even": [0.17, 0.22, 0.22, 0.22, 0.17],
    "mostly level": [0.002, 0.008, 0.96, 0.02, 0.01],
    "whole pairs": [0.4, 0, 0, 0, 0.6],
    "ahead": [0.04, 0.06, 0.35, 0.15, 0.4],
    "lopsided": [0.002, 0.003, 0.04, 0.015, 0.94],
}
LEAGUES: dict[str, Any] = {
    "2 level": [0, 0],
    "2, 600 apart": [-300, 300],
    "6 over 200": np.linspace(-100, 100, 6),
    "6 over 1,200": np.linspace(-600, 600, 6),
    "two tiers 800 apart": [-420, -400, -380, 380, 400, 420],
    "20 over 800": np.linspace(-400, 400, 20),
}


def of_matches(shape: str, sizes: Sequence[int] = (1, 5, 20, 100, 1000, 10_000)) -> list[float]:
    random, score = np.random.default_rng(1), np.dot(SHAPES[shape], SCORES)
    truth = 400 * math.log10(score / (1 - score))
    covered = []
    for pairs in sizes:
        samples = random.multinomial(pairs, SHAPES[shape], 4000).tolist()
        covered.append(
            float(np.mean([e.low <= truth <= e.high for e in map(estimate_elo, samples)]))
        )
    return covered


def pair_chances(lead: float) -> list[float]:
    """In half of the pairs the second game repeats the first one's result."""
    p = 1 / (1 + 10 ** (-lead / 400))
    return [((1 - p) ** 2 + 1 - p) / 2, 0, p * (1 - p), 0, (p * p + p) / 2]


def of_leagues(
    league: str, sizes: Sequence[int] = (1, 5, 20, 100, 1000), most: int = 600
) -> list[float]:
    random, truth = np.random.default_rng(2), LEAGUES[league]
    size = len(truth)
    chances = {(i, j): pair_chances(truth[i] - truth[j]) for j in range(size) for i in range(j)}
    covered = []
    for pairs in sizes:
        hits = []
        for _ in range(min(most, 4 * most // size)):
            rows = random.multinomial(pairs, list(chances.values())).tolist()
            ratings = fit_ratings(dict(zip(chances, rows, strict=True)), size)
            hits += [r.low <= true <= r.high for r, true in zip(ratings, truth, strict=True)]
        covered.append(float(np.mean(hits)))
    return covered


if __name__ == "__main__":
    for rows, measure in (SHAPES, of_matches), (LEAGUES, of_leagues):
        for row in rows:
            print("|", row, *(f"| {share:.1%}" for share in measure(row)), "|")
