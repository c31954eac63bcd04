"""League ratings: a Bradley-Terry fit on the Elo scale."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from arena.stats.elo import ELO_PER_LOGIT, SCORES, Z95
from arena.stats.pairings import Array, PairCounts, Pairings, solve

# A normal prior of 1,000 Elo: all that is known of players whom no games connect.
_PRIOR_PRECISION = (ELO_PER_LOGIT / 1000) ** 2
# Pairs a player, as noisy as pairs can be, so that results that all agree still leave doubt.
_NOISY_PAIRS = 3
_AT_ONCE = 32  # intervals, which bounds the memory that they take


@dataclass(frozen=True, slots=True)
class Rating:
    """A player's Elo, with its 95% interval from `low` to `high`. A league's have the mean 0."""

    rating: float
    low: float
    high: float


class Fit:
    """The likeliest strengths of so many players, in logits. Raises `ValueError` for bad counts."""

    def __init__(self, pairs: PairCounts, players: int) -> None:
        self.played = played = Pairings.of(pairs, players)
        # One virtual pair a player, half won and half lost, shared among its opponents.
        self._opponents = played.per_player(np.ones(len(played.counts)))
        self._virtual = (1 / self._opponents[played.first] + 1 / self._opponents[played.second]) / 2
        counts = played.counts.copy()
        counts[:, [0, -1]] += self._virtual[:, None] / 2
        self._pairings = replace(played, counts=counts)
        self.strengths = _likeliest(self._pairings) if players else np.zeros(0)
        self._expected, self._variance = _expected(played, self.strengths)
        self._information = played.matrix(counts.sum(axis=1) * self._variance, _PRIOR_PRECISION)

    @property
    def precisions(self) -> Array:
        """Return how well each strength would be known if all the others were known exactly."""
        return np.array(self._information.diagonal())

    def covariance(self, players: Sequence[int]) -> Array:
        """Return that of these players' strengths by the model alone, with a pair as one game."""
        return solve(self._information, self._units(players))[list(players)]

    def ratings(self, players: Sequence[int]) -> list[Rating]:
        """Return these players' ratings. The errors are a sandwich's, with a pair as the sample."""
        pairings, virtual, expected = self._pairings, self._virtual, self._expected
        scatter = (pairings.counts * (np.array(SCORES) - expected[:, None]) ** 2).sum(axis=1)
        meat = pairings.matrix(scatter + _NOISY_PAIRS * virtual * self._variance, _PRIOR_PRECISION)
        force = pairings.per_player(virtual * (expected - 0.5), -1)
        force += _PRIOR_PRECISION * self.strengths
        # Measured from the mean of those who played, so that an absent player blurs nobody else.
        mean = (self._opponents > 0) / (np.count_nonzero(self._opponents) or 1)
        ratings = []
        for start in range(0, len(players), _AT_ONCE):
            some = list(players[start : start + _AT_ONCE])
            bread = solve(self._information, self._units(some) - mean[:, None])
            errors, pull = np.sqrt(((meat @ bread) * bread).sum(axis=0)), force @ bread
            # The prior must not shut out what the games suggest, so its pull widens that side.
            low = self.strengths[some] - Z95 * errors + np.minimum(pull, 0)
            high = self.strengths[some] + Z95 * errors + np.maximum(pull, 0)
            rows = ELO_PER_LOGIT * np.column_stack([self.strengths[some], low, high])
            ratings += [Rating(*row) for row in rows.tolist()]
        return ratings

    def _units(self, players: Sequence[int]) -> Array:
        columns = np.zeros((self.played.players, len(players)))
        columns[list(players), np.arange(len(players))] = 1
        return columns


def fit_ratings(pairs: PairCounts, players: int) -> list[Rating]:
    """Rate each of so many players."""
    return Fit(pairs, players).ratings(range(players))


def _likeliest(pairings: Pairings) -> Array:
    """Use Newton's method. The loss is strictly convex, and least where the strengths sum to 0."""
    played, won = pairings.counts.sum(axis=1), pairings.counts @ np.array(SCORES)

    def loss(strengths: Array) -> float:
        lead = strengths[pairings.first] - strengths[pairings.second]
        misfit = won @ np.logaddexp(0, -lead) + (played - won) @ np.logaddexp(0, lead)
        return float(misfit + _PRIOR_PRECISION * (strengths @ strengths) / 2)

    strengths: Array = np.zeros(pairings.players)
    for _ in range(100):
        expected, variance = _expected(pairings, strengths)
        slope = pairings.per_player(won - played * expected, -1) - _PRIOR_PRECISION * strengths
        step = solve(pairings.matrix(played * variance, _PRIOR_PRECISION), slope[:, None])[:, 0]
        before = loss(strengths)
        # Only a long step can overshoot; a short one changes the loss by less than its rounding.
        while np.abs(step).max() > 0.1 and loss(strengths + step) > before:
            step /= 2
        strengths = strengths + step
        if np.abs(step).max() < 1e-9:
            break
    return strengths


def _expected(pairings: Pairings, strengths: Array) -> tuple[Array, Array]:
    """Return each pairing's expected score for its first player, and one game's variance."""
    lead = strengths[pairings.first] - strengths[pairings.second]
    wins, losses = np.exp(-np.logaddexp(0, -lead)), np.exp(-np.logaddexp(0, lead))
    return wins, wins * losses
