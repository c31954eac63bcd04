"""A final as a page draws it."""

from collections.abc import Sequence
from dataclasses import dataclass

from arena.runs.finals.knockout import round_name
from arena.runs.finals.result import FinalResult, Place, Round, Tie


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    ties: Sequence[Tie | None]  # None for one that is still to come


@dataclass(frozen=True, slots=True)
class DrawnFinal:
    knockout: bool
    winner: str | None
    columns: list[Column]
    places: dict[str, Place]


def drawn_final(final: FinalResult, rounds: Sequence[Round], places: Sequence[Place]) -> DrawnFinal:
    """`rounds` and `places` are the final's, under the names that the page shows."""
    knockout = final.format == "knockout"
    columns = [Column(one.name, one.ties) for one in rounds]
    while knockout and columns and (ties := len(columns[-1].ties) // 2):
        columns.append(Column(round_name(ties.bit_length() - 1), [None] * ties))
    both = zip(final.places, places, strict=True)
    winner = next((shown.bot for real, shown in both if real.bot == final.winner), None)
    return DrawnFinal(knockout, winner, columns, {one.bot: one for one in places})


def games_of_ties(final: FinalResult) -> list[str]:
    """The first game of each tie, the last round's first."""
    ties = (tie for one in reversed(final.rounds) for tie in one.ties)
    return [tie.first_game for tie in ties if tie.first_game and tie.games]
