"""The Elo difference between two bots, from their pairs of games."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

SCORES = (0.0, 0.25, 0.5, 0.75, 1.0)  # of a pair with 0, ½, 1, 1½ and 2 points
Z95 = 1.959963984540054
ELO_PER_LOGIT = 400 / math.log(10)

# Once this many pairs differ from the commonest result, the virtual pairs count half.
_HALF_FADED = 30


@dataclass(frozen=True, slots=True)
class EloEstimate:
    """An Elo difference. `low` to `high` is its 95% interval, and `error` half that width."""

    elo: float
    error: float
    low: float
    high: float
    los: float  # the likelihood of superiority, from 0 to 1

    @property
    def significant(self) -> bool:
        """Tell whether the interval leaves out 0."""
        return self.low > 0 or self.high < 0


def estimate_elo(counts: Sequence[int]) -> EloEstimate:
    """Estimate the first bot's lead, from the pairs in which it took 0, ½, 1, 1½ and 2 points."""
    check_counts(counts)
    pairs = sum(counts)
    # Many pairs that all end alike say as little about the spread as few pairs do.
    doubt = 1 / (1 + ((pairs - max(counts)) / _HALF_FADED) ** 2)
    score, _ = _score_and_error(counts, doubt)
    centre, error = _score_and_error(counts, doubt * Z95**2)
    least = max(0.01 / (pairs + 1), 1e-15)
    elo, low, high = (
        _elo(value, least) for value in (score, centre - Z95 * error, centre + Z95 * error)
    )
    los = math.erfc((0.5 - centre) / error / math.sqrt(2)) / 2
    return EloEstimate(elo, (high - low) / 2, low, high, los)


def check_counts(counts: Sequence[int]) -> None:
    """Raise `ValueError` unless these are five counts of pairs."""
    if len(counts) != len(SCORES) or min(counts) < 0:
        raise ValueError(f"pair counts are five numbers, none negative, not {list(counts)}")


def _score_and_error(counts: Sequence[int], virtual: float) -> tuple[float, float]:
    """The mean score and its standard error, with `virtual` more pairs: half won, half lost."""
    weights = [counts[0] + virtual / 2, *counts[1:4], counts[4] + virtual / 2]
    total = math.fsum(weights)
    lead = ((counts[4] - counts[0]) / 2 + (counts[3] - counts[1]) / 4) / total
    squares = sum(n * (score - 0.5 - lead) ** 2 for n, score in zip(weights, SCORES, strict=True))
    return 0.5 + lead, math.sqrt(squares) / total


def _elo(score: float, least: float) -> float:
    return ELO_PER_LOGIT * math.log(max(score, least) / max(1 - score, least))


def evidence_of(
    points: int, fresh: bool, first_forfeits: bool, second_forfeits: bool
) -> int | None:
    """Return the first bot's half points, from 0 to 4, or None if the pair tells nothing new.

    In a pair that repeats an earlier one, only the forfeits are new. Counting its other game too
    would let a weak bot, by forfeiting, have one lucky win counted again and again.
    """
    if fresh:
        return points
    if not (first_forfeits or second_forfeits):
        return None
    return 2 + 2 * second_forfeits - 2 * first_forfeits
