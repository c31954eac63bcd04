"""Who has won a meeting of two bots, which results call a tie. A bot is its seed - 1."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import Literal

from arena.competitions.final.settings import FinalSettings
from arena.settings.shared import pairs_in

Decider = Literal["", "games", "extra pairs", "seed", "lot", "bye", "walkover", "draw"]
Couple = tuple[int, int | None]  # None for a bye


@dataclass(slots=True)
class Meeting:
    """Two bots' pairs in one round, and who has won them."""

    first: int
    second: int | None
    pairs: int = 0  # void ones included
    first_score: float = 0.0
    second_score: float = 0.0
    first_pair: int | None = None  # its number in the run
    winner: int | None = None
    decided_by: Decider = ""  # empty while it is open

    @property
    def sides(self) -> list[tuple[int, float]]:
        """Return each bot with its score."""
        both = (self.first, self.first_score), (self.second, self.second_score)
        return [(bot, score) for bot, score in both if bot is not None]

    def add(self, number: int, half_points: int | None) -> None:
        """Count a pair, of whose four half points the first bot took so many. None is void."""
        if not self.pairs:
            self.first_pair = number
        self.pairs += 1
        if half_points is not None:
            self.first_score += half_points / 2
            self.second_score += 2 - half_points / 2

    def decide(
        self, settings: FinalSettings, out: Container[int] = (), level_seeds: bool = False
    ) -> None:
        """Decide the meeting, unless it needs another pair. The bots in `out` can play no more.

        With `level_seeds`, it was a lot that made one of the two the better seed.
        """
        pairs, knockout = pairs_in(settings.games), settings.format == "knockout"
        if self.second is None:
            self.winner, self.decided_by = self.first, "bye"
            return
        by_seed = min(self.first, self.second) if knockout else None
        if self.pairs >= pairs and self.first_score != self.second_score:
            self.winner = self.first if self.first_score > self.second_score else self.second
            self.decided_by = "games" if self.pairs == pairs else "extra pairs"
        elif self.pairs >= pairs + settings.extra_pairs:
            self.winner = by_seed
            self.decided_by = "draw" if not knockout else "lot" if level_seeds else "seed"
        elif self.first in out or self.second in out:
            present = (bot for bot in (self.first, self.second) if bot not in out)
            self.winner, self.decided_by = next(present, by_seed), "walkover"


Rounds = Sequence[Sequence[Meeting]]
