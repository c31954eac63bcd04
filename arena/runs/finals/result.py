"""A stored final's results. Their fields are the keys that `--json` prints."""

from dataclasses import dataclass, replace

from arena.runs.finals.knockout import round_name
from arena.runs.finals.meetings import Meeting
from arena.runs.finals.ranking import knockout_order, swiss_order, tally
from arena.runs.finals.rounds import planned_rounds, read_rounds
from arena.runs.results import LeagueResult, left_out_slots
from arena.runs.settings import FinalSettings
from arena.store.database import Database
from arena.store.games import game_id
from arena.store.runs import Run, list_entrants


@dataclass
class Tie:
    """Two bots' meeting in a round."""

    first: str
    second: str | None  # None for a bye
    first_score: float  # 1 for each game won, and ½ for each drawn
    second_score: float
    games: int
    first_game: str | None  # such as "final/8"
    winner: str | None  # None while it is open, and for a drawn Swiss tie
    decided_by: str  # "games", "extra pairs", "seed", "bye", "walkover" or "draw"; "" while open


@dataclass
class Round:
    number: int  # from 1
    name: str
    ties: list[Tie]  # in a knockout, the winners of ties 2N and 2N + 1 meet in the next one's N


@dataclass
class Place:
    bot: str
    rank: int
    seed: int  # 1 is the best
    points: float  # 1 for each tie won, a bye included, and ½ for each drawn
    opponents_points: float  # the first tie-break of a Swiss
    score: float | None  # its share of the points of its games: the next


@dataclass(kw_only=True)
class FinalResult(LeagueResult):
    """`standings` are in the order of `places`."""

    format: str
    winner: str | None  # None until the last tie is decided
    rounds: list[Round]  # those that have been paired
    places: list[Place]
    planned_rounds: int = 0
    from_run: str | None = None


def final_result(db: Database, run: Run, league: LeagueResult) -> FinalResult:
    settings, entrants = FinalSettings.of(run.settings), list_entrants(db, run)
    labels, out = [one.label for one in entrants], left_out_slots(entrants)
    played, planned = read_rounds(db, run, out), planned_rounds(settings, len(entrants))
    knockout = settings.format == "knockout"
    rows = sorted(tally(len(entrants), played), key=knockout_order if knockout else swiss_order)
    rows = [row for row in rows if row.bot not in out]
    places = [
        Place(labels[row.bot], rank, row.bot + 1, row.points, row.opponents_points, row.score)
        for rank, row in enumerate(rows, 1)
    ]
    rounds = [
        Round(
            number,
            round_name(planned - number) if knockout else f"Round {number}",
            [_tie(run, meeting, labels) for meeting in meetings],
        )
        for number, meetings in enumerate(played, 1)
    ]
    over = len(played) == planned and all(meeting.decided_by for meeting in played[-1])
    won = over and rows and not (knockout and rows[0].beaten)  # both finalists may be out
    standings = {row.bot: row for row in league.standings}
    return FinalResult(
        **vars(replace(league, standings=[standings[place.bot] for place in places])),
        format=settings.format,
        winner=places[0].bot if won else None,
        rounds=rounds,
        places=places,
        planned_rounds=planned,
        from_run=settings.from_run,
    )


def _tie(run: Run, meeting: Meeting, labels: list[str]) -> Tie:
    return Tie(
        labels[meeting.first],
        None if meeting.second is None else labels[meeting.second],
        meeting.first_score,
        meeting.second_score,
        2 * meeting.pairs,
        None if meeting.first_pair is None else game_id(run, 2 * meeting.first_pair),
        None if meeting.winner is None else labels[meeting.winner],
        meeting.decided_by,
    )
