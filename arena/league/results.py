"""What a run came to."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from arena.league.forfeits import Forfeit
from arena.league.pairs import Pair, PairResult, half_points
from arena.stats.ratings import fit_ratings


@dataclass(frozen=True, slots=True)
class Standing:
    bot: str
    games: int
    wins: int
    losses: int
    draws: int
    rating: float
    low: float
    high: float


class Results:
    def __init__(self, labels: Sequence[str], seed: int) -> None:
        self.labels, self.seed = labels, seed
        self.games = self.turns = self.void_pairs = 0
        self.seconds = 0.0
        self.forfeits: list[Forfeit] = []
        self.digest = hashlib.sha256()
        self.pairs: dict[tuple[int, int], list[int]] = defaultdict(lambda: [0] * 5)
        # Losses, draws and wins of a bot against another.
        self.scores: dict[tuple[str, str], list[int]] = defaultdict(lambda: [0] * 3)

    def add(self, pair: Pair, result: PairResult) -> None:
        for game in result:
            self.digest.update(game.digest)
        if (points := half_points(result)) is None:
            self.void_pairs += 1
            return
        self.games += 2
        self.turns += result[0].turns + result[1].turns
        self.pairs[pair.first.ticket.slot, pair.second.ticket.slot][sum(points)] += 1
        for taken in points:
            self.scores[pair.first.label, pair.second.label][taken] += 1
            self.scores[pair.second.label, pair.first.label][2 - taken] += 1

    def standings(self) -> list[Standing]:
        rows = []
        for label, fit in zip(self.labels, fit_ratings(self.pairs, len(self.labels)), strict=True):
            scores = [self.scores[label, other] for other in self.labels]
            losses, draws, wins = map(sum, zip(*scores, strict=True))
            games = wins + losses + draws
            rows.append(Standing(label, games, wins, losses, draws, fit.rating, fit.low, fit.high))
        return sorted(rows, key=lambda row: (-round(row.rating, 6), -row.wins, row.bot))
