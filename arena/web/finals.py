"""A final as a page draws it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from arena.competitions.final.knockout import round_name
from arena.competitions.final.result import Contender, FinalResult, Place, Round, Tie
from arena.reports.finals import lot_notes, play_off_outcome, play_off_title


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    ties: Sequence[Tie | None]  # None for one that is still to come


@dataclass(frozen=True, slots=True)
class DrawnPlayOff:
    title: str
    rows: list[tuple[Contender, str]]  # each with its outcome
    first_game: str | None


@dataclass(frozen=True, slots=True)
class DrawnFinal:
    knockout: bool
    winner: str | None
    columns: list[Column]
    places: dict[str, Place]
    play_off: DrawnPlayOff | None
    notes: list[str]


def drawn_final(final: FinalResult, rounds: Sequence[Round], places: Sequence[Place]) -> DrawnFinal:
    """`rounds` and `places` are the final's, under the names that the page shows."""
    knockout = final.format == "knockout"
    columns = [Column(one.name, one.ties) for one in rounds]
    while knockout and columns and (ties := len(columns[-1].ties) // 2):
        columns.append(Column(round_name(ties.bit_length() - 1), [None] * ties))
    names = {real.bot: shown.bot for real, shown in zip(final.places, places, strict=True)}
    play_off = None
    if real := final.play_off:
        rows = [
            (replace(one, bot=names[one.bot]), play_off_outcome(one)) for one in real.contenders
        ]
        play_off = DrawnPlayOff(play_off_title(real), rows, real.first_game)
    winner, by_name = final.winner and names[final.winner], {one.bot: one for one in places}
    return DrawnFinal(knockout, winner, columns, by_name, play_off, lot_notes(final))


def games_of_ties(final: FinalResult) -> list[str]:
    """The first game of each tie, the last round's first, and then the play-off's."""
    ties = (tie for one in reversed(final.rounds) for tie in one.ties)
    games = [tie.first_game for tie in ties if tie.games]
    return list(filter(None, [*games, final.play_off.first_game if final.play_off else None]))
