"""The gate's rule against one opponent: pairs in, in schedule order, and a verdict out."""

from dataclasses import dataclass, field
from typing import Literal

from arena.stats.sprt import Sprt
from arena.store.pairs import StoredPair

Verdict = Literal["pass", "fail", "inconclusive"]
Decision = Literal["H0", "H1"]
Ruling = tuple[Verdict, str]

GATE_TEST = Sprt(0, 20)


@dataclass(slots=True)
class Tally:
    round_pairs: int
    most_pairs: int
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
        """`forfeit` says how the candidate forfeited a game of this pair, if it did."""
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
            self.at_worst[pair.evidence - 2 * gifts if pair.fresh else 0] += 1
            self.barren = 0
        if self.pairs >= self.round_pairs:
            self.best_decision = self.best_decision or GATE_TEST.decide(self.evidence)
            self.worst_decision = self.worst_decision or (
                GATE_TEST.decide(self.at_worst) if self.unfair else self.best_decision
            )

    @property
    def llr(self) -> float:
        """Of the two counts' ratios, the one nearer to a doubt."""
        return min(GATE_TEST.llr(self.evidence), max(GATE_TEST.llr(self.at_worst), 0))

    def beat(self) -> Ruling | None:
        """The policy `beat`. None while it needs more pairs.

        An opponent chooses when to forfeit, so nothing is known of how those games would have gone.
        A verdict must hold either way.
        """
        if ruling := self._at_once():
            return ruling
        if self.worst_decision == "H1":
            return "pass", "it is stronger"
        if self.best_decision == "H0":
            return "fail", f"it is not {GATE_TEST.elo1:g} Elo stronger"
        if self.best_decision and self.worst_decision:
            return "inconclusive", "the verdict would rest on games that the opponent forfeited"
        if self.barren >= max(self.round_pairs, 10):
            return "inconclusive", "the games keep repeating"
        if self.pairs >= self.most_pairs:
            return "inconclusive", f"{2 * self.pairs} games did not settle it; raise --max-games"
        return None

    def strict(self, is_baseline: bool, baseline: "Tally | None") -> Ruling | None:
        """The policy `strict`. `baseline` is the baseline's own round against this reference."""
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
            return "inconclusive", "forfeits by others left the round incomplete"
        if baseline and self.turns > baseline.turns:
            return "fail", f"it took {self.turns} turns, and the baseline only {baseline.turns}"
        return "pass", f"it won {wins} of {games} games"

    def _at_once(self) -> Ruling | None:
        if self.forfeit:
            return "fail", f"it forfeited {self.forfeit}"
        if self.twins:
            return "fail", "it is the very same bot"
        if self.pairs == self.alike == self.round_pairs:
            return "fail", "it played the whole first round move for move like this opponent"
        return None
