"""The gate's rule against one opponent: pairs in, in schedule order, and a verdict out."""

from dataclasses import dataclass, field
from typing import Literal

from arena.stats.sprt import Sprt
from arena.store.pairs import StoredPair

Verdict = Literal["pass", "fail", "inconclusive"]
Ruling = tuple[Verdict, str]

TEST = Sprt(0, 20)


@dataclass(slots=True)
class Trial:
    round_pairs: int
    most_pairs: int
    twins: bool = False  # known to be the same bot, where the games cannot show it
    pairs: int = 0
    turns: int = 0
    score: list[int] = field(default_factory=lambda: [0] * 3)  # losses, draws and wins
    evidence: list[int] = field(default_factory=lambda: [0] * 5)
    alike: int = 0  # pairs in which the two bots played move for move alike
    unfair: int = 0  # pairs that are void, or that the opponent forfeited
    barren: int = 0  # pairs since the last that was evidence
    forfeit: str | None = None

    def add(self, pair: StoredPair, forfeit: str | None, opponent_forfeited: bool) -> None:
        """`forfeit` says how the candidate forfeited a game of this pair, if it did."""
        self.pairs += 1
        self.barren += 1
        self.forfeit = self.forfeit or forfeit
        if pair.as_left is None or pair.as_right is None or (opponent_forfeited and not forfeit):
            self.unfair += 1
            return
        self.turns += pair.turns
        self.score[pair.as_left] += 1
        self.score[pair.as_right] += 1
        self.alike += pair.digests[:32] == pair.digests[32:]
        if pair.fresh:
            self.evidence[pair.as_left + pair.as_right] += 1
            self.barren = 0

    def beat(self) -> Ruling | None:
        """The policy `beat`. None while it needs more pairs."""
        if ruling := self._at_once():
            return ruling
        if self.pairs >= self.round_pairs and (decision := TEST.decide(self.evidence)):
            if decision == "H1":
                return "pass", "it is stronger"
            return "fail", f"it is not {TEST.elo1:g} Elo stronger"
        if self.barren >= max(self.round_pairs, 10):
            return "inconclusive", "the opponent keeps forfeiting, or the games keep repeating"
        if self.pairs >= self.most_pairs:
            return "inconclusive", f"{2 * self.pairs} games did not settle it; raise --max-games"
        return None

    def strict(self, is_baseline: bool, baseline: "Trial | None") -> Ruling | None:
        """The policy `strict`. `baseline` is the baseline's own round against this reference."""
        if ruling := self._at_once():
            return ruling
        if self.pairs < self.round_pairs or (baseline and baseline.pairs < self.round_pairs):
            return None
        games, wins = sum(self.score), self.score[2]
        if not is_baseline and wins < games:
            return "fail", f"it won {wins} of {games} games, and must win all"
        if self.unfair or (baseline and (baseline.unfair or baseline.forfeit)):
            return "inconclusive", "forfeits by others left the round incomplete"
        if is_baseline and 2 * wins <= games:
            return "fail", f"it won {wins} of {games} games, and must win most"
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
