"""What a worker is asked to do, and what it sends back."""

from dataclasses import dataclass
from typing import NamedTuple

from arena.formats.record import Fault
from arena.formats.suite import Scenario
from arena.game import Outcome, Side
from arena.referee.launch import Launch, Terms

# The most bot processes that one worker keeps alive.
SEATS = 16


class Ticket(NamedTuple):
    """Names a bot's process in a worker. `slot` keeps two entrants of one program apart."""

    slot: int
    launch: Launch


@dataclass(frozen=True, slots=True)
class Entrant:
    label: str
    name: str
    version: str | None
    text: str  # as the user typed it
    overrides: dict[str, str]  # from --set
    ticket: Ticket
    terms: Terms


@dataclass(frozen=True, slots=True)
class Pair:
    """Two games of one scenario. `first` is left in the first, and right in the second."""

    number: int  # in the run
    first: Entrant
    second: Entrant
    scenario: Scenario
    match_seed: int
    match_pair: int  # its number among the pairs of these two bots
    turn_ms: int | None

    def entrant(self, game: int, side: Side) -> Entrant:
        return self.first if (side == "left") == (game == 0) else self.second


@dataclass(frozen=True, slots=True)
class GameResult:
    outcome: Outcome | None
    turns: int
    faults: tuple[Fault, ...]
    digest: bytes


PairResult = tuple[GameResult, GameResult]


def half_points(result: PairResult) -> tuple[int, int] | None:
    """What the first bot took from each game: 0, 1 or 2. None if either game is void."""
    one, two = result[0].outcome, result[1].outcome
    if one is None or two is None:
        return None
    for_left = {"left": 2, "draw": 1, "right": 0}
    return for_left[one.winner], 2 - for_left[two.winner]


@dataclass(frozen=True, slots=True)
class Notice:
    """What a bot said while it was starting."""

    ticket: Ticket
    text: str


@dataclass(frozen=True, slots=True)
class Refusal:
    """Why a bot did not get as far as `hello`."""

    detail: str
    output: str
