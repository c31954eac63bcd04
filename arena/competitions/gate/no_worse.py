"""The rule of `keep` and `ratchet` that a candidate is no worse than its baseline."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from arena.competitions.gate.policy import (
    REPEATING,
    RESTS_ON_FORFEITS,
    Decision,
    Ruling,
    repeats,
    unsettled,
)
from arena.stats.paired import DIFFERENCES, Differences, in_score
from arena.stats.sprt import Hypotheses, Sprt
from arena.store.pairs import StoredPair

# Every opponent is a chance to fail an equal bot, so each must take less of one than usual.
NO_WORSE_TEST = Sprt(-60, 0, error_rate=0.01)
# A small suite's one round would let a bot that differs now and then pass as identical.
_IDENTICAL_PAIRS = 70
_LOOK_EVERY = 10  # pairs
# In standard errors. It is high, as a false gain lowers the standard for every later release.
_CLEAR_GAIN = 3
_LEVEL = 2  # half points in a pair


@dataclass(slots=True)
class NoWorse:
    """The test against a reference, or with `head_to_head`, against the baseline itself."""

    round_pairs: int
    most_pairs: int
    head_to_head: bool
    test: Sprt = NO_WORSE_TEST
    other: str = "the baseline"  # whom the candidate is compared with
    pairs: int = 0
    identical: bool = True  # so far, and with no forfeit
    barren: int = 0  # pairs since the last that was evidence
    # With each pair in which anyone else forfeited counted for the candidate, and against it.
    at_best: Differences = field(default_factory=Differences)
    at_worst: Differences = field(default_factory=Differences)
    best_decision: Decision | None = None
    worst_decision: Decision | None = None
    trail: list[tuple[int, float]] = field(default_factory=list)  # games, and `llr` after them
    _seen: set[bytes] = field(default_factory=set)

    def add(self, own: StoredPair, other: StoredPair | None) -> None:
        """Count a pair. `other` is the baseline's in the candidate's place, if that was played."""
        self.pairs += 1
        self.barren += 1
        worst, best = _range(own)
        others_least, others_most, played = _LEVEL, _LEVEL, own.digests
        if other and not self.head_to_head:
            (others_least, others_most), played = _range(other), played + other.digests
        fair = worst == best and others_least == others_most
        alike = own.digests == other.digests if other else own.digests[:32] == own.digests[32:]
        self.identical &= fair and alike
        if not fair or played not in self._seen:
            self._seen.add(played)
            self.barren = 0
            if not fair and not self.head_to_head:
                # Or a forfeit would have the other bot's pair counted again and again.
                worst, best, others_least, others_most = 0, 4, 0, 4
            self.at_best.add(best, others_least)
            self.at_worst.add(worst, others_most)
        if self.pairs >= self.round_pairs and (self.pairs - self.round_pairs) % _LOOK_EVERY == 0:
            best_llr, worst_llr = self._llrs()
            self.best_decision = self.best_decision or self.test.decision_at(best_llr)
            self.worst_decision = self.worst_decision or self.test.decision_at(worst_llr)
            self.trail.append((2 * self.pairs, min(best_llr, max(worst_llr, 0))))
            if self.identical and self.best_decision == "H0":  # only the sandbox's dice can do it
                self.best_decision = self.worst_decision = None

    @property
    def llr(self) -> float:
        """Return the log-likelihood ratio of whichever count leaves more doubt."""
        best, worst = self._llrs()
        return min(best, max(worst, 0))

    def ruling(self) -> Ruling | None:
        """Return the verdict, or None while it needs more. It ignores the candidate's forfeits."""
        repeating, passed = repeats(self.barren, self.round_pairs), self.worst_decision == "H1"
        if self.identical and (passed or repeating or self.pairs >= self._identical_pairs):
            return "pass", f"it played move for move like {self.other}"
        if passed:
            return "pass", "it is no worse" if self.head_to_head else "it does no worse"
        if self.best_decision == "H0":
            if self.test.elo1 > 0:
                return "fail", f"it is not {self.test.elo1:g} Elo better than {self.other}"
            reason = "it is weaker" if self.head_to_head else f"it does worse than {self.other}"
            return "fail", reason
        if self.best_decision and self.worst_decision:
            return "inconclusive", RESTS_ON_FORFEITS.format(who="others")
        if repeating:
            return "inconclusive", REPEATING
        if self.pairs >= self.most_pairs:
            return unsettled(self.pairs, self.more_pairs())
        return None

    def shows_gain(self) -> bool:
        """Say whether the candidate is clearly ahead, and so may set the standard from now on.

        Against a reference it also may if it won every game, or the other bot lost every game.
        """
        counted = list(zip(self.at_worst.counts, DIFFERENCES, strict=True))
        lead = sum(count * difference for count, difference in counted)
        error = math.sqrt(sum(count * difference**2 for count, difference in counted))
        others, pairs = self.at_worst.others_points / 4, sum(self.at_worst.counts)
        at_a_limit = not self.head_to_head and (others == 0 or others + lead == pairs)
        return lead > _CLEAR_GAIN * error or at_a_limit

    def more_pairs(self) -> int:
        """Return how many more pairs it is likely to need."""
        counts = (self.at_best, self.best_decision), (self.at_worst, self.worst_decision)
        weighed = [self._weighed(counted) for counted, decision in counts if not decision]
        more = max((test.more_pairs(seen, self.test.bound) for test, seen in weighed), default=0)
        more *= self.pairs / max(sum(self.at_best.counts), 1)  # repeats will go on
        needed = self._next_look(self.pairs + max(round(more), 1))
        return (min(needed, self._identical_pairs) if self.identical else needed) - self.pairs

    def fewest_pairs(self) -> int:
        """Return the fewest pairs with which any bot could pass."""
        if self.head_to_head:
            every = [self.test.hypotheses]
        else:
            every = [in_score(self.test, percent / 100) for percent in range(10, 91, 5)]
        sweep = min(hypotheses.sweep(self.test.bound) for hypotheses in every)
        return min(self._next_look(sweep), self._identical_pairs)

    @property
    def _identical_pairs(self) -> int:
        return max(self.round_pairs, _IDENTICAL_PAIRS)

    def _next_look(self, pairs: int) -> int:
        return max(self.round_pairs, pairs + (self.round_pairs - pairs) % _LOOK_EVERY)

    def _weighed(self, differences: Differences) -> tuple[Hypotheses, Sequence[int]]:
        if self.head_to_head:  # the differences from a level pair are the five pair counts
            return self.test.hypotheses, differences.counts[_LEVEL:-_LEVEL]
        return differences.weighed_by(self.test)

    def _llrs(self) -> tuple[float, float]:
        best = Hypotheses.llr(*self._weighed(self.at_best))
        fair = self.at_best == self.at_worst
        return best, best if fair else Hypotheses.llr(*self._weighed(self.at_worst))


def _range(pair: StoredPair) -> tuple[int, int]:
    """Return the fewest and most half points that its first bot might have had with no forfeit."""
    points = pair.points
    return (0, 4) if points is None or pair.forfeited else (points, points)
