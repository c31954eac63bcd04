"""The gate's rule against one opponent: pairs in, in schedule order, and a verdict out."""

from dataclasses import dataclass, field
from typing import Literal

from arena.competitions.gate.settings import MAX_GATE_GAMES
from arena.stats.sprt import Sprt
from arena.store.pairs import StoredPair

Verdict = Literal["pass", "fail", "inconclusive"]
Decision = Literal["H0", "H1"]
Ruling = tuple[Verdict, str]

GATE_TEST = Sprt(0, 20)
REPEATING = "the games keep repeating"
RESTS_ON_FORFEITS = "the verdict would rest on games that {who} forfeited"
_ALIKE = "it played the whole first round move for move like this opponent"
_TRY_KEEP = " (--policy keep passes a change that is not meant to play better)"
_INCOMPLETE = "forfeits by others left the round incomplete"


def repeats(barren: int, round_pairs: int) -> bool:
    """Say whether so many pairs in a row told nothing new that more would not either."""
    return barren >= max(round_pairs, 10)


def unsettled(pairs: int, more_pairs: int) -> Ruling:
    """Return the verdict of a test that `--max-games` has ended."""
    fits = 2 * (pairs + more_pairs) <= MAX_GATE_GAMES
    advice = "raise --max-games" if fits else "that is past the limit, so widen --bounds"
    need = f"about {2 * more_pairs:,} more are likely to"
    return "inconclusive", f"{2 * pairs} games did not settle it, and {need}; {advice}"


@dataclass(slots=True)
class Tally:
    """One bot's pairs against one opponent, and what each policy makes of them."""

    round_pairs: int
    most_pairs: int
    test: Sprt | None = GATE_TEST  # None where another rule decides
    twins: bool = False  # known to be the same bot, where the games cannot show it
    pairs: int = 0
    turns: int = 0
    score: list[int] = field(default_factory=lambda: [0] * 3)  # losses, draws and wins
    # The pair counts with each game that the opponent forfeited as won, and with each as lost.
    evidence: list[int] = field(default_factory=lambda: [0] * 5)
    at_worst: list[int] = field(default_factory=lambda: [0] * 5)
    alike: int = 0  # pairs in which the two bots played move for move alike
    unfair: int = 0  # pairs that are void, or in which the opponent forfeited
    barren: int = 0  # pairs since the last that was evidence
    forfeit: str | None = None
    # The first decision of the test on each of the two counts.
    best_decision: Decision | None = None
    worst_decision: Decision | None = None

    def add(self, pair: StoredPair, forfeit: str | None) -> None:
        """Count a pair. `forfeit` says how the candidate forfeited a game of it, if it did."""
        self.pairs += 1
        self.barren += 1
        self.forfeit = self.forfeit or forfeit
        gifts = (pair.forfeited >> 2).bit_count()
        self.unfair += bool(gifts) or pair.points is None
        if pair.as_left is None or pair.as_right is None:
            return
        self.turns += pair.turns
        self.score[pair.as_left] += 1
        self.score[pair.as_right] += 1
        self.alike += pair.digests[:32] == pair.digests[32:]
        if pair.evidence is not None:
            self.evidence[pair.evidence] += 1
            # Where a level pair counts for the candidate, a forfeit must not make one of a repeat.
            whole_pair = gifts and (not pair.fresh or (self.test and self.test.elo0 < 0))
            self.at_worst[0 if whole_pair else pair.evidence - 2 * gifts] += 1
            self.barren = 0
        if self.test and self.pairs >= self.round_pairs:
            self.best_decision = self.best_decision or self.test.decide(self.evidence)
            self.worst_decision = self.worst_decision or (
                self.test.decide(self.at_worst) if self.unfair else self.best_decision
            )

    @property
    def llr(self) -> float:
        """Return the log-likelihood ratio of whichever count leaves more doubt."""
        assert self.test
        return min(self.test.llr(self.evidence), max(self.test.llr(self.at_worst), 0))

    def more_pairs(self) -> int:
        """Return how many more pairs it is likely to need."""
        more = 0.0
        counts = (self.evidence, self.best_decision), (self.at_worst, self.worst_decision)
        for seen, decision in counts:
            if self.test and not decision:
                more = max(more, self.test.hypotheses.more_pairs(seen, self.test.bound))
        more *= self.pairs / max(sum(self.evidence), 1)  # repeats will go on
        return max(round(more), self.fewest_pairs() - self.pairs, 1)

    def fewest_pairs(self) -> int:
        """Return the fewest pairs with which any bot could pass."""
        sweep = self.test.hypotheses.sweep(self.test.bound) if self.test else 0
        return max(self.round_pairs, sweep)

    def beat(self) -> Ruling | None:
        """Return the verdict of the policy `beat`, or None while it needs more pairs.

        An opponent chooses when to forfeit, so nothing is known of how those games would have gone.
        A verdict must hold either way.
        """
        if ruling := self._at_once():
            return ruling
        assert self.test
        low, high = self.test.elo0, self.test.elo1
        if self.worst_decision == "H1":
            return "pass", "it is stronger" if low >= 0 else f"it is not {-low:g} Elo weaker"
        if self.best_decision == "H0":
            return "fail", f"it is not {high:g} Elo stronger" if high > 0 else "it is weaker"
        if self.best_decision and self.worst_decision:
            return "inconclusive", RESTS_ON_FORFEITS.format(who="the opponent")
        if repeats(self.barren, self.round_pairs):
            return "inconclusive", REPEATING
        if self.pairs >= self.most_pairs:
            return unsettled(self.pairs, self.more_pairs())
        return None

    def first_mark(self) -> Ruling | None:
        """Return the verdict of `ratchet` with no baseline, which asks for a round, no forfeit."""
        if ruling := self.forfeited():
            return ruling
        if self.pairs < self.round_pairs:
            at_the_cap = self.pairs >= self.most_pairs
            return unsettled(self.pairs, self.more_pairs()) if at_the_cap else None
        if self.unfair:
            return "inconclusive", _INCOMPLETE
        return "pass", "it played a round with no forfeit, and has no baseline to match"

    def strict(self, is_baseline: bool, baseline: "Tally | None") -> Ruling | None:
        """Return the verdict of `strict`. `baseline` is the baseline's round against this bot."""
        if ruling := self._at_once():
            return ruling
        if self.pairs < self.round_pairs or (baseline and baseline.pairs < self.round_pairs):
            return None
        games, wins = sum(self.score), self.score[2]
        if not is_baseline and wins < games:
            return "fail", f"it won {wins} of {games} games, and must win all"
        if is_baseline and 2 * wins <= games:
            return "fail", f"it won {wins} of {games} games, and must win most"
        if self.unfair or (baseline and (baseline.unfair or baseline.forfeit)):
            return "inconclusive", _INCOMPLETE
        if baseline and self.turns > baseline.turns:
            return "fail", f"it took {self.turns} turns, and the baseline only {baseline.turns}"
        return "pass", f"it won {wins} of {games} games"

    def forfeited(self) -> Ruling | None:
        """Return a fail if the candidate has forfeited a game."""
        return ("fail", f"it forfeited {self.forfeit}") if self.forfeit else None

    def _at_once(self) -> Ruling | None:
        if ruling := self.forfeited():
            return ruling
        if self.twins:
            return "fail", f"it is the very same bot{_TRY_KEEP}"
        if self.pairs == self.alike == self.round_pairs:
            return "fail", f"{_ALIKE}{_TRY_KEEP}"
        return None
