"""Who plays next on a ladder."""

from collections.abc import Sequence

import numpy as np

from arena.stats.pairings import Array, Indices, PairCounts
from arena.stats.ratings import Fit

ROTA = 8  # one pair in this many goes to the bot whose turn it is
# Starting a bot costs as much as several quick pairs. So on a large ladder a few bots sit at a
# table, and play many pairs among themselves while their processes run.
TABLE_BOTS, TABLE_PAIRS = 8, 40
_FIRST_PAIRS = 8  # at a table of newcomers, so that every newcomer soon has a rating

Pairing = tuple[int, int]


def choose_pairings(
    pairs: PairCounts, players: int, active: Sequence[int], count: int, seed: int
) -> list[Pairing]:
    """Return the `count` pairings of `active` players that tell most, the lower index first.

    While `active` stays the same and every result is added to `pairs`, each active player is in
    at least one of any `ROTA * len(active)` pairs in a row. The seed only breaks ties.
    """
    fit = Fit(pairs, players)
    return _most_telling(fit, _checked(active, players), count, seed)


def choose_tables(
    pairs: PairCounts, players: int, active: Sequence[int], tables: int, seed: int
) -> list[list[Pairing]]:
    """Return the pairings of so many tables, at each of which a few `active` players meet.

    A table is formed around the player whose rating is most in doubt. Each other seat goes by lot,
    which favours those in doubt and those of about that strength, and shuts out nobody.
    """
    fit, bots = Fit(pairs, players), np.array(_checked(active, players))
    random, chosen = np.random.default_rng(seed % 2**64), []
    strengths, precisions = fit.strengths[bots], fit.precisions[bots]
    is_new = fit.played.per_player(fit.played.counts.sum(axis=1))[bots] == 0
    for _ in range(tables):
        first = int((precisions * _jitter(random, len(bots))).argmin())
        doubt = 1 / precisions[first] + 1 / precisions
        odds = _weight(strengths - strengths[first], doubt) / precisions**2
        lots = np.log(odds + 1e-300) + random.gumbel(size=len(bots))
        lots[first] = np.inf
        seats = np.sort(np.argsort(-lots)[:TABLE_BOTS])
        count = _FIRST_PAIRS if 2 * is_new[seats].sum() >= len(seats) else TABLE_PAIRS
        chosen.append(_most_telling(fit, bots[seats].tolist(), count, int(random.integers(2**63))))
        # Count on what this table will tell, so that the next one asks something else.
        seated = np.searchsorted(bots, chosen[-1])
        gain = _weight(np.diff(strengths[seated]), (1 / precisions[seated]).sum(1, keepdims=True))
        np.add.at(precisions, seated, gain)
    return chosen


def _checked(active: Sequence[int], players: int) -> list[int]:
    bots = sorted(set(active))
    if len(bots) < 2 or bots[0] < 0 or bots[-1] >= players:
        raise ValueError(f"{list(active)} is not two or more of {players} players")
    return bots


def _most_telling(fit: Fit, bots: list[int], count: int, seed: int) -> list[Pairing]:
    strengths, covariance, met = fit.strengths[bots], fit.covariance(bots), _meetings(fit, bots)
    played = int(fit.played.counts.sum())
    jitter = _jitter(np.random.default_rng([seed % 2**64, played]), met.shape)
    chosen = []
    for number in range(played, played + count):
        # For each pairing, the variance of the gap that it measures.
        doubt = covariance.diagonal()[:, None] + covariance.diagonal() - 2 * covariance
        weight = _weight(strengths[:, None] - strengths, doubt)
        worth = weight * doubt * jitter
        np.fill_diagonal(worth, -1)
        if number % ROTA == ROTA - 1:
            first = number // ROTA % len(bots)
            others = (other for other in range(len(bots)) if other != first)
            second = min(others, key=lambda other: (met[first, other], -worth[first, other]))
        else:
            first, second = divmod(int(worth.argmax()), len(bots))
        chosen.append((bots[min(first, second)], bots[max(first, second)]))
        # Count on what this pair will tell, so that the next one asks something else.
        met[[first, second], [second, first]] += 1
        shift, gain = covariance[first] - covariance[second], weight[first, second]
        covariance = covariance - np.outer(shift, shift) * gain / (1 + gain * doubt[first, second])
    return chosen


def _meetings(fit: Fit, bots: list[int]) -> Indices:
    """Return how many pairs each two of these bots, which are in order, have played."""
    played, met = fit.played, np.zeros((len(bots), len(bots)), np.intp)
    among = np.isin(played.first, bots) & np.isin(played.second, bots)
    rows, columns = np.searchsorted(bots, [played.first[among], played.second[among]])
    met[rows, columns] = met[columns, rows] = played.counts[among].sum(axis=1)
    return met


def _jitter(random: np.random.Generator, shape: int | tuple[int, ...]) -> Array:
    """It is larger than rounding errors, so that those never settle a tie."""
    return 1 + 1e-6 * random.random(shape)


def _weight(gap: Array, doubt: Array) -> Array:
    """Return the information in one result. A gap that is in doubt predicts a closer game."""
    blurred = gap / np.sqrt(1 + np.pi * doubt / 8)  # the probit approximation
    weight: Array = (1 - np.tanh(blurred / 2) ** 2) / 4
    return weight
