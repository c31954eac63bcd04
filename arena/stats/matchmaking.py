"""Who plays next on a ladder."""

from collections.abc import Mapping, Sequence

import numpy as np

from arena.stats.ratings import Array, belief, check_pairs

ROTA = 8  # one pair in this many goes to the bot whose turn it is


def choose_pairings(
    pairs: Mapping[tuple[int, int], Sequence[int]],
    players: int,
    active: Sequence[int],
    count: int,
    seed: int,
) -> list[tuple[int, int]]:
    """Return the next `count` pairings of `active` players, each with the lower index first.

    `pairs` is as for `fit_ratings`. While `active` stays the same and every result is added to
    `pairs`, each active player is in at least one of any `ROTA * len(active)` pairs in a row.
    The seed only breaks ties.
    """
    check_pairs(pairs, players)
    bots = sorted(set(active))
    if len(bots) < 2 or bots[0] < 0 or bots[-1] >= players:
        raise ValueError(f"{list(active)} is not two or more of {players} players")
    met = np.zeros((players, players), dtype=np.int64)
    for pairing, counts in pairs.items():
        met[pairing] = sum(counts)
    played, among = int(met.sum()), np.ix_(bots, bots)
    met = (met + met.T)[among]
    strengths, covariance = belief(pairs, players)
    strengths, covariance = strengths[bots], covariance[among]
    # Larger than rounding errors, so that those never settle a tie.
    jitter = 1 + 1e-6 * np.random.default_rng([seed % 2**64, played]).random(met.shape)
    chosen = []
    for number in range(played, played + count):
        weight, doubt = _weight_and_doubt(strengths, covariance)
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


def _weight_and_doubt(strengths: Array, covariance: Array) -> tuple[Array, Array]:
    """For each pairing, the information in one result, and the variance of the gap it measures."""
    own = covariance.diagonal()
    doubt = own[:, None] + own - 2 * covariance
    # A gap that is in doubt predicts a closer game (the probit approximation).
    gap = (strengths[:, None] - strengths) / np.sqrt(1 + np.pi * doubt / 8)
    return (1 - np.tanh(gap / 2) ** 2) / 4, doubt
