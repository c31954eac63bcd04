"""A stored final's results. Their fields are the keys that `--json` prints."""

from collections import Counter
from dataclasses import dataclass, replace

from arena.competitions import league
from arena.competitions.final.knockout import round_name
from arena.competitions.final.meetings import Decider, Meeting
from arena.competitions.final.play_off import STAGES, points_in
from arena.competitions.final.ranking import ranked
from arena.competitions.final.rounds import planned_rounds, read_rounds
from arena.competitions.final.seeding import Seeding, seeding_of
from arena.competitions.final.settings import FinalSettings
from arena.competitions.league import LeagueResult
from arena.runs.results import Games
from arena.store.database import Store
from arena.store.entrants import Entrant, left_out_slots
from arena.store.games import game_id
from arena.store.pairs import list_pairs, next_pair
from arena.store.runs import Run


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
    decided_by: Decider


@dataclass
class Round:
    number: int  # from 1
    name: str
    ties: list[Tie]  # in a knockout, the winners of ties 2N and 2N + 1 meet in the next one's N


@dataclass
class Place:
    bot: str
    rank: int  # level bots share one
    seed: int  # 1 is the best
    points: float  # 1 for each tie won, a bye included, and ½ for each drawn
    opponents_points: float  # the first tie-break of a Swiss
    score: float | None  # its share of the points of its games: the next
    seed_by_lot: bool = False  # it entered level with another bot


@dataclass
class Contender:
    """A bot in a play-off."""

    bot: str
    games: int
    points: float  # 1 for each game won, and ½ for each drawn
    extra_points: float | None  # in extra pairs, if it needed any
    through: bool | None  # None while the play-off goes on
    by_lot: bool  # the games left it level at the cut


@dataclass
class PlayOff:
    """Among the bots that were level at the cut of `--top`."""

    places: int  # that they play for
    contenders: list[Contender]  # the best first
    first_game: str | None


@dataclass(kw_only=True)
class FinalResult(LeagueResult):
    """`standings` are in the order of `places`."""

    format: str
    winner: str | None  # None until the last tie is decided
    rounds: list[Round]  # those that have been paired
    places: list[Place]
    planned_rounds: int = 0
    from_run: str | None = None
    play_off: PlayOff | None = None
    winner_by_lot: bool = False  # of a Swiss whose first place is shared


def read_result(games: Games) -> FinalResult:
    """Return the result of a stored final, as far as it has been played."""
    store, run, entrants, rated_only = (
        games.store,
        games.run,
        games.entrants,
        league.read_result(games),
    )
    settings = FinalSettings.model_validate(run.settings)
    seeding, knockout = seeding_of(store, run, entrants), settings.format == "knockout"
    labels = [entrants[slot].label for slot in seeding.slots]
    out = seeding.bots(left_out_slots(entrants))
    played = read_rounds(store, run, seeding, out)
    planned = planned_rounds(settings, seeding.finalists)
    rows, sharing = ranked(seeding, played, knockout, out), Counter(seeding.ranks)
    places = [
        Place(
            *(labels[row.bot], rank, row.bot + 1, row.points, row.opponents_points, row.score),
            seed_by_lot=sharing[seeding.ranks[row.bot]] > 1,
        )
        for rank, row in rows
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
    best = rows[0][1] if rows else None  # all the finalists may be out
    won = over and best and best.bot < seeding.finalists and not (knockout and best.beaten)
    rated = {row.bot: row for row in rated_only.standings}
    standings = [replace(rated[one.bot], rank=one.rank, yardstick=False) for one in places]
    return FinalResult(
        **vars(replace(rated_only, standings=standings)),
        format="knockout" if knockout else "swiss",
        winner=places[0].bot if won else None,
        rounds=rounds,
        places=places,
        planned_rounds=planned,
        from_run=settings.from_run,
        play_off=_play_off(store, run, entrants, seeding, over=bool(played)),
        winner_by_lot=bool(won) and sum(one.rank == 1 for one in places) > 1,
    )


def _play_off(
    store: Store, run: Run, entrants: list[Entrant], seeding: Seeding, over: bool
) -> PlayOff | None:
    if not (stages := STAGES.read(store, run)):
        return None
    first, out, now = stages[0], left_out_slots(entrants), next_pair(store, run)
    middle, end = (now if one.end is None else one.end for one in (first, stages[-1]))
    regular, extra = (
        list(list_pairs(store, run, 0, middle)),
        list(list_pairs(store, run, middle, end)),
    )
    pairs = Counter(slot for pair in regular + extra for slot in (pair.first, pair.second))
    points, extra_points = points_in(regular, out), points_in(extra, out)
    played_on = stages[1].slots if stages[1:] else []
    finalists, level = seeding.slots[: seeding.finalists], seeding.level_at_cut
    contenders = [
        Contender(
            entrants[slot].label,
            2 * pairs[slot],
            points[slot] / 2,
            extra_points[slot] / 2 if slot in played_on else None,
            through=slot in finalists if over else None,
            by_lot=over and slot in level,
        )
        for slot in seeding.slots
        if slot in first.slots and slot not in out
    ]
    first_game = game_id(run, 2 * regular[0].number) if regular else None
    return PlayOff(len(set(finalists) & set(first.slots)), contenders, first_game)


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
