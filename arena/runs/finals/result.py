"""A stored final's results. Their fields are the keys that `--json` prints."""

from dataclasses import dataclass

from arena.runs.results import LeagueResult
from arena.store.database import Database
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
    score: float | None  # its share of the points of its games: the next tie-break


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
    raise NotImplementedError
