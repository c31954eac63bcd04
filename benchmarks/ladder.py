"""The games that place a newcomer among 50 settled bots: the ladder against a gauntlet, simulated.

The field's true ratings are evenly spaced, and it has played a round-robin. The
newcomer is placed once its 95% interval is at most 100 Elo wide, checked after every 8 pairs.
Every game counts, whether or not the newcomer is in it.
"""

from collections.abc import Callable
from itertools import combinations, cycle, islice

import click
import numpy as np

from arena.stats.matchmaking import choose_pairings
from arena.stats.ratings import fit_ratings

FIELD = NEWCOMER = 50
BATCH, WIDTH = 8, 100
# The spread of the field in Elo, and the pairs that each of its pairings has played.
FIELDS = ((400, 20), (1000, 20), (2000, 20), (1000, 200), (2000, 200), (3000, 200))

Pairs = dict[tuple[int, int], list[int]]
Schedule = Callable[[Pairs], list[tuple[int, int]]]


def play(lead: float, pairs: int, random: np.random.Generator) -> list[int]:
    """In half of the pairs the second game repeats the first one's result."""
    win = 1 / (1 + 10 ** (-lead / 400))
    split = win * (1 - win)
    chances = [1 - win - split / 2, 0, split, 0, win - split / 2]
    return [int(count) for count in random.multinomial(pairs, chances)]


def ladder(random: np.random.Generator) -> Schedule:
    seed = int(random.integers(2**32))
    return lambda pairs: choose_pairings(pairs, FIELD + 1, range(FIELD + 1), BATCH, seed)


def gauntlet(random: np.random.Generator) -> Schedule:
    """Round after round of the field, in a shuffled order. It may stop in mid-round."""
    opponents = cycle(random.permutation(FIELD).tolist())
    return lambda _: [(opponent, NEWCOMER) for opponent in islice(opponents, BATCH)]


def place(
    settled: Pairs, truth: list[float], schedule: Schedule, random: np.random.Generator
) -> tuple[int, float]:
    """The games played until the newcomer is placed, and how wrong its rating then is."""
    pairs, games = dict(settled), 0
    while True:
        for first, second in schedule(pairs):
            before = pairs.get((first, second), [0] * 5)
            result = play(truth[first] - truth[second], 1, random)
            pairs[first, second] = [a + b for a, b in zip(before, result, strict=True)]
            games += 2
        rating = fit_ratings(pairs, FIELD + 1)[NEWCOMER]
        if rating.high - rating.low <= WIDTH:
            return games, rating.rating - (truth[NEWCOMER] - sum(truth) / len(truth))
        if games > 100_000:
            raise click.ClickException("the newcomer was never placed")


def trial(
    spread: int, past: int, rank: float, random: np.random.Generator
) -> list[tuple[int, float]]:
    truth = [*np.linspace(0, spread, FIELD).tolist(), rank * spread]
    settled = {
        (first, second): play(truth[first] - truth[second], past, random)
        for first, second in combinations(range(FIELD), 2)
    }
    return [place(settled, truth, schedule(random), random) for schedule in (ladder, gauntlet)]


@click.command(help=__doc__)
@click.option("--newcomers", default=30, type=click.IntRange(min=1), help="For each field.")
@click.option(
    "--field", "fields", type=(int, int), multiple=True, default=FIELDS, metavar="SPREAD PAIRS"
)
@click.option("--seed", default=0, type=click.IntRange(min=0))
def main(newcomers: int, fields: tuple[tuple[int, int], ...], seed: int) -> None:
    print("| Spread | Past pairs | Ladder | Gauntlet | Ratio | Ladder error | Gauntlet error |")
    print("|---|---|---|---|---|---|---|")
    for spread, past in fields:
        random = np.random.default_rng([seed, spread, past])
        ranks = [(number + 0.5) / newcomers for number in range(newcomers)]
        trials = np.array([trial(spread, past, rank, random) for rank in ranks])
        games, error = trials[:, :, 0].mean(axis=0), np.sqrt((trials[:, :, 1] ** 2).mean(axis=0))
        print(
            f"| {spread:,} | {past} | {games[0]:,.0f} | {games[1]:,.0f} "
            f"| {games[0] / games[1]:.2f} | {error[0]:.0f} | {error[1]:.0f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
