"""League ratings: a Bradley-Terry fit on the Elo scale."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from arena.stats.elo import ELO_PER_LOGIT, SCORES, Z95, check_counts

Array = NDArray[np.float64]

# A normal prior of 1,000 Elo: all that is known of players whom no games connect.
_PRIOR_PRECISION = (ELO_PER_LOGIT / 1000) ** 2
# Pairs a player, as noisy as pairs can be, so that results that all agree still leave doubt.
_NOISY_PAIRS = 3


@dataclass(frozen=True, slots=True)
class Rating:
    """A player's Elo, with its 95% interval from `low` to `high`. A league's have the mean 0."""

    rating: float
    low: float
    high: float


def fit_ratings(pairs: Mapping[tuple[int, int], Sequence[int]], players: int) -> list[Rating]:
    """Rate each player, from pair counts keyed by the indices of the first and second bot.

    The counts are the pairs in which the first bot took 0, ½, 1, 1½ and 2 points.
    """
    check_pairs(pairs, players)
    if not players:
        return []
    counts, virtual = _tabulate(pairs, players)
    strengths = _likeliest(counts.sum(axis=2), counts @ np.array(SCORES))
    errors, pull = _errors_and_pull(counts, virtual, strengths)
    # The prior must not shut out what the games alone suggest, so its pull widens that side.
    low = strengths - Z95 * errors + np.minimum(pull, 0)
    high = strengths + Z95 * errors + np.maximum(pull, 0)
    rows = ELO_PER_LOGIT * np.column_stack([strengths, low, high])
    return [Rating(*row) for row in rows.tolist()]


def check_pairs(pairs: Mapping[tuple[int, int], Sequence[int]], players: int) -> None:
    """Raise `ValueError` unless these are pair counts of pairings of so many players."""
    for (first, second), counts in pairs.items():
        if first == second or not (0 <= first < players and 0 <= second < players):
            raise ValueError(f"{(first, second)} is not a pairing of two of {players} players")
        check_counts(counts)


def belief(pairs: Mapping[tuple[int, int], Sequence[int]], players: int) -> tuple[Array, Array]:
    """Return the strengths and their covariance by the model alone, weighing a pair as one game."""
    counts, _ = _tabulate(pairs, players)
    played = counts.sum(axis=2)
    strengths = _likeliest(played, counts @ np.array(SCORES))
    expected = _expected(strengths)
    covariance = np.linalg.inv(_with_prior(played * expected * expected.T))
    return strengths, np.asarray(covariance, dtype=np.float64)


def _tabulate(pairs: Mapping[tuple[int, int], Sequence[int]], players: int) -> tuple[Array, Array]:
    """Each player's counts against each other, and how many of those pairs are virtual."""
    counts = np.zeros((players, players, len(SCORES)))
    for (first, second), row in pairs.items():
        counts[first, second] = row
    counts = counts + counts.transpose(1, 0, 2)[:, :, ::-1]
    met = counts.sum(axis=2) > 0
    # One virtual pair a player, half won and half lost, shared among its opponents.
    each = 1 / np.maximum(met.sum(axis=1), 1)
    virtual = met * (each[:, None] + each) / 2
    counts[:, :, 0] += virtual / 2
    counts[:, :, -1] += virtual / 2
    return counts, virtual


def _likeliest(played: Array, won: Array) -> Array:
    """Newton's method. The loss is strictly convex, and least where the strengths sum to 0."""

    def loss(strengths: Array) -> float:
        misfit = (won * np.logaddexp(0, strengths - strengths[:, None])).sum()
        return float(misfit + _PRIOR_PRECISION * (strengths @ strengths) / 2)

    strengths: Array = np.zeros(len(played))
    for _ in range(100):
        expected = _expected(strengths)
        slope = (won * expected.T - won.T * expected).sum(axis=1) - _PRIOR_PRECISION * strengths
        step = np.linalg.solve(_with_prior(played * expected * expected.T), slope)
        before = loss(strengths)
        # Only a long step can overshoot; a short one changes the loss by less than its rounding.
        while np.abs(step).max() > 0.1 and loss(strengths + step) > before:
            step /= 2
        strengths = strengths + step
        if np.abs(step).max() < 1e-9:
            break
    return strengths


def _errors_and_pull(counts: Array, virtual: Array, strengths: Array) -> tuple[Array, Array]:
    """Sandwich errors with the pair as the sample, and how far the prior holds each player back."""
    expected = _expected(strengths)
    variance = expected * expected.T
    scatter = (counts * (np.array(SCORES) - expected[:, :, None]) ** 2).sum(axis=2)
    bread = np.linalg.inv(_with_prior(counts.sum(axis=2) * variance))
    # Measured from the mean of those who played, so that an absent player blurs nobody else.
    active = virtual.any(axis=1)
    if active.any():
        bread -= bread[active].mean(axis=0)
    meat = _with_prior(scatter + _NOISY_PAIRS * virtual * variance)
    force = (virtual * (expected - 0.5)).sum(axis=1) + _PRIOR_PRECISION * strengths
    return np.sqrt(((bread @ meat) * bread).sum(axis=1)), bread @ force


def _expected(strengths: Array) -> Array:
    """The expected score of each row's player against each column's."""
    scores: Array = np.exp(-np.logaddexp(0, strengths - strengths[:, None]))
    return scores


def _with_prior(weights: Array) -> Array:
    """From a weight for each pairing to the matrix over players (a graph Laplacian)."""
    matrix: Array = np.diag(weights.sum(axis=1) + _PRIOR_PRECISION) - weights
    return matrix
