"""The order of a final's bots, after any part of it."""

from collections.abc import Container
from dataclasses import dataclass, field
from itertools import chain

from arena.competitions.final.meetings import Rounds
from arena.competitions.final.seeding import Seeding
from arena.runs.ranks import shared_ranks


@dataclass(slots=True)
class Tally:
    """What one bot has earned in a final so far."""

    bot: int
    points: float = 0.0
    opponents_points: float = 0.0
    game_points: float = 0.0
    games: float = 0.0
    byes: int = 0
    beaten: bool = False
    opponents: list[int] = field(default_factory=list)

    @property
    def score(self) -> float | None:
        """Return its share of the points of its games, if it has played any."""
        return self.game_points / self.games if self.games else None


def tally(bots: int, rounds: Rounds) -> list[Tally]:
    """Return each bot's tally, by seed. An open meeting counts for nothing yet."""
    rows = [Tally(bot) for bot in range(bots)]
    for meeting in filter(lambda meeting: meeting.decided_by, chain.from_iterable(rounds)):
        for bot, score in meeting.sides:
            row = rows[bot]
            row.points += 0.5 if meeting.decided_by == "draw" else meeting.winner == bot
            row.game_points += score
            row.games += meeting.first_score + meeting.second_score
            row.byes += meeting.second is None
            row.beaten |= meeting.winner not in (None, bot)
            row.opponents += [other for other, _ in meeting.sides if other != bot]
    for row in rows:
        row.opponents_points = sum((rows[other].points for other in row.opponents), 0.0)
    return rows


def swiss_order(row: Tally) -> tuple[float, ...]:
    """Return what a Swiss sorts by: points, and then each tie-break."""
    return -row.points, -row.opponents_points, -(row.score or 0), row.bot


def knockout_order(row: Tally) -> tuple[float, ...]:
    """Return what a knockout sorts by. A bot's points are the rounds that it came through."""
    return -row.points, row.beaten, row.bot


def ranked(
    seeding: Seeding, rounds: Rounds, knockout: bool, out: Container[int]
) -> list[tuple[int, Tally]]:
    """Return each bot that is not `out` with its rank, the best first."""
    order = knockout_order if knockout else swiss_order

    def merit(row: Tally) -> tuple[float, ...]:
        *earned, _seed = order(row)  # the seed's rank takes its place, so that no lot counts
        # While they are level at the cut, a lot says nothing until the first round is paired.
        cut = bool(rounds) and row.bot >= seeding.finalists
        return cut, *earned, seeding.ranks[row.bot]

    rows = sorted(
        (row for row in tally(len(seeding.slots), rounds) if row.bot not in out), key=merit
    )
    return list(zip(shared_ranks(map(merit, rows)), rows, strict=True))
