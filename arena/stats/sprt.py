"""The sequential test of one Elo difference against another."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Literal

from arena.stats.elo import ELO_PER_LOGIT, SCORES, check_counts, estimate_elo

_MOST_ELO = 1000
_MOST_PAIRS = 10**9
_UNSEEN = 0.001  # stands for a count of 0, so that every result stays possible


def score_after(score: float, elo: float) -> float:
    """Return what a bot scores if it is `elo` stronger than one that scores `score`."""
    return 1 / (1 + (1 - score) / score * math.exp(-elo / ELO_PER_LOGIT))


@dataclass(frozen=True, slots=True)
class Hypotheses:
    """Two means for a pair's result, which is one of `values`. Counts are of those values."""

    values: Sequence[float]  # from the lowest to the highest
    mean0: float
    mean1: float

    def llr(self, counts: Sequence[int]) -> float:
        """Return the log-likelihood ratio of the second mean to the first."""
        if not any(counts):
            return 0.0
        weights = [count or _UNSEEN for count in counts]
        return self._misfit(weights, self.mean0) - self._misfit(weights, self.mean1)

    def sweep(self, bound: float) -> int:
        """Return the pairs with which the best of results reaches this ratio."""
        others = [0] * (len(self.values) - 1)
        return bisect_left(range(_MOST_PAIRS), bound, key=lambda won: self.llr([*others, won]))

    def more_pairs(self, counts: Sequence[int], bound: float) -> float:
        """Return the mean wait for either bound, if the ratio drifts and scatters as so far."""
        pairs, llr = sum(counts), self.llr(counts)
        if abs(llr) >= bound:
            return 0.0
        middle = (self.mean0 + self.mean1) / 2
        squares = sum(
            n * (value - middle) ** 2 for n, value in zip(counts, self.values, strict=True)
        )
        # One virtual pair, so that results that are all alike still scatter.
        scatter = (self.mean1 - self.mean0) ** 2 * (pairs + 1) / (squares + 0.25) or _UNSEEN
        ahead, behind, drift = bound - abs(llr), bound + abs(llr), abs(llr) / max(pairs, 1)
        pull = 2 * drift / scatter
        if pull < 1e-6:
            return ahead * behind / scatter
        arrives = math.expm1(-pull * behind) / math.expm1(-pull * 2 * bound)
        return (arrives * ahead - (1 - arrives) * behind) / drift

    def _misfit(self, weights: Sequence[float], mean: float) -> float:
        """The log-likelihood lost by the best distribution of results that has this mean."""
        from scipy.optimize import brentq

        terms = [(weight, value - mean) for weight, value in zip(weights, self.values, strict=True)]
        below, above = mean - self.values[0], self.values[-1] - mean

        def slope(theta: float) -> float:
            total = 0.0
            for weight, gap in terms:
                total += weight * gap / (1 + theta * gap)
            # Cancelling the pole at each end leaves the root in place, and quick to find.
            return total * (1 - theta * below) * (1 + theta * above)

        inside = 1 - 1e-14
        low, high = -inside / above, inside / below
        # After a vast sweep the root is nearer to a pole than floats can tell.
        theta = low if slope(low) <= 0 else high if slope(high) >= 0 else brentq(slope, low, high)
        return sum(weight * math.log1p(theta * gap) for weight, gap in terms)


@dataclass(frozen=True, slots=True)
class Sprt:
    """A test of H0, that the first bot leads by `elo0`, against H1, that it leads by `elo1`."""

    elo0: float
    elo1: float
    error_rate: float = field(default=0.05, kw_only=True)  # of each kind

    def __post_init__(self) -> None:
        both = f"{self.elo0:g} and {self.elo1:g}"
        if not (abs(self.elo0) <= _MOST_ELO and abs(self.elo1) <= _MOST_ELO):  # refuses NaN too
            raise ValueError(f"ELO0 and ELO1 must be from -{_MOST_ELO} to {_MOST_ELO}, not {both}")
        if self.elo0 >= self.elo1:
            raise ValueError(f"ELO0 must be less than ELO1, but they are {both}")

    @property
    def bound(self) -> float:
        """Return the log-likelihood ratio at which H1 is accepted. H0 is at its negative."""
        return math.log((1 - self.error_rate) / self.error_rate)

    @property
    def hypotheses(self) -> Hypotheses:
        """Return the two Elo differences as mean scores of a pair."""
        return Hypotheses(SCORES, score_after(0.5, self.elo0), score_after(0.5, self.elo1))

    def llr(self, counts: Sequence[int]) -> float:
        """Return the log-likelihood ratio of H1 to H0, from the five pair counts."""
        check_counts(counts)
        return self.hypotheses.llr(counts)

    def decide(self, counts: Sequence[int]) -> Literal["H0", "H1"] | None:
        """Return the hypothesis that the pairs settle on, if they do."""
        return self.decision_at(self.llr(counts))

    def decision_at(self, llr: float) -> Literal["H0", "H1"] | None:
        """Return the hypothesis that this log-likelihood ratio settles on, if it does."""
        if abs(llr) < self.bound:
            return None
        return "H1" if llr > 0 else "H0"


@dataclass(frozen=True)
class SprtState:
    """A test, and what it has decided so far."""

    elo0: float
    elo1: float
    bound: float
    decision: Literal["H0", "H1"] | None


@dataclass(kw_only=True)
class EloResult:
    """All that pair counts say about two bots."""

    pairs: list[int]
    elo: float
    error: float
    low: float
    high: float
    los: float
    significant: bool
    llr: float | None
    sprt: SprtState | None


def elo_result(counts: Sequence[int], test: Sprt | None) -> EloResult:
    """Return the estimate from pair counts, and where a test stands on them."""
    estimate = estimate_elo(counts)
    return EloResult(
        pairs=list(counts),
        **asdict(estimate),
        significant=estimate.significant,
        llr=test.llr(counts) if test else None,
        sprt=SprtState(test.elo0, test.elo1, test.bound, test.decide(counts)) if test else None,
    )
