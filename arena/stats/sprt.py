"""The sequential test of one Elo difference against another. See docs/statistics.md."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Literal

from arena.stats.elo import ELO_PER_LOGIT, SCORES, check_counts, estimate_elo

_MOST_ELO = 1000
_ERROR_RATE = 0.05
_UNSEEN = 0.001  # stands for a count of 0, so that every result stays possible


@dataclass(frozen=True, slots=True)
class Sprt:
    """H0: the first bot leads by `elo0`. H1: it leads by `elo1`. Both error rates are 5%."""

    elo0: float
    elo1: float

    def __post_init__(self) -> None:
        given = f"{self.elo0:g} and {self.elo1:g}"
        if not (abs(self.elo0) <= _MOST_ELO and abs(self.elo1) <= _MOST_ELO):  # refuses NaN too
            raise ValueError(f"ELO0 and ELO1 must be from -{_MOST_ELO} to {_MOST_ELO}, not {given}")
        if self.elo0 >= self.elo1:
            raise ValueError(f"ELO0 must be less than ELO1, but they are {given}")

    @property
    def bound(self) -> float:
        """H1 is accepted at this log-likelihood ratio, and H0 at its negative."""
        return math.log((1 - _ERROR_RATE) / _ERROR_RATE)

    def llr(self, counts: Sequence[int]) -> float:
        """The log-likelihood ratio of H1 to H0, from the five pair counts."""
        check_counts(counts)
        if not any(counts):
            return 0.0
        weights = [count or _UNSEEN for count in counts]
        return _misfit(weights, self.elo0) - _misfit(weights, self.elo1)

    def decide(self, counts: Sequence[int]) -> Literal["H0", "H1"] | None:
        """The hypothesis that the pairs settle on, if they do."""
        llr = self.llr(counts)
        if abs(llr) < self.bound:
            return None
        return "H1" if llr > 0 else "H0"


def _misfit(weights: Sequence[float], elo: float) -> float:
    """The log-likelihood lost by the best distribution of pairs whose mean score is `elo`'s."""
    from scipy.optimize import brentq

    mean = 1 / (1 + math.exp(-elo / ELO_PER_LOGIT))
    terms = [(weight, score - mean) for weight, score in zip(weights, SCORES, strict=True)]

    def slope(theta: float) -> float:
        total = 0.0
        for weight, gap in terms:
            total += weight * gap / (1 + theta * gap)
        # Cancelling the pole at each end leaves the root in place, and quick to find.
        return total * (1 - theta * mean) * (1 + theta * (1 - mean))

    inside = 1 - 1e-14
    low, high = -inside / (1 - mean), inside / mean
    # After a vast sweep the root is nearer to a pole than floats can tell.
    theta = low if slope(low) <= 0 else high if slope(high) >= 0 else brentq(slope, low, high)
    return sum(weight * math.log1p(theta * gap) for weight, gap in terms)


@dataclass(frozen=True)
class SprtState:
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
    estimate = estimate_elo(counts)
    return EloResult(
        pairs=list(counts),
        **asdict(estimate),
        significant=estimate.significant,
        llr=test.llr(counts) if test else None,
        sprt=SprtState(test.elo0, test.elo1, test.bound, test.decide(counts)) if test else None,
    )
