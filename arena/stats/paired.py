"""The sequential test of two bots' scores against a third, pair by pair."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from arena.stats.sprt import Hypotheses, Sprt, score_after

DIFFERENCES = tuple(points / 4 for points in range(-4, 5))
# Near a score of 0 or 1, any number of Elo is too little score for games to show.
_LOWEST, _HIGHEST = 0.1, 0.9


def in_score(test: Sprt, score: float) -> Hypotheses:
    """Return the test's two Elo differences as differences from this score."""
    score = min(max(score, _LOWEST), _HIGHEST)
    low, high = (score_after(score, elo) - score for elo in (test.elo0, test.elo1))
    return Hypotheses(DIFFERENCES, low, high)


@dataclass(slots=True)
class Differences:
    """How many more half points one bot took than another, from the same setups and dice."""

    counts: list[int] = field(default_factory=lambda: [0] * len(DIFFERENCES))
    others_points: int = 0

    def add(self, own: int, other: int) -> None:
        """Count the half points that the two bots took from one pair each."""
        self.counts[4 + own - other] += 1
        self.others_points += other

    def weighed_by(self, test: Sprt) -> tuple[Hypotheses, Sequence[int]]:
        """Return the hypotheses that a test has at the other bot's score, and the counts."""
        return in_score(test, self.others_points / max(4 * sum(self.counts), 1)), self.counts
