"""What a worker is asked to do, and what it sends back."""

from dataclasses import dataclass

from arena.catalog.sources import Source
from arena.formats.suite import Scenario
from arena.game import Side
from arena.referee.launch import Launch
from arena.store.runs import Entry

# The most bot processes that one worker keeps alive.
SEATS = 16
# A worker's exit status when its memory jumps.
FLOODED = 70


@dataclass(frozen=True, slots=True)
class Ticket:
    """Names a bot's process in a worker. `number` keeps two entrants of one program apart."""

    number: int
    text: str
    launch: Launch
    source: Source | None  # None if it runs from a copy, which no edit can reach
    content: str  # of `source`, as the run began
    batch: int = 1  # the most games that it may be given at once
    built_in: bool = False
    spare: Launch | None = None  # of a copy, should `source` change
    withheld: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Entrant:
    entry: Entry
    ticket: Ticket


@dataclass(frozen=True, slots=True)
class Pair:
    """Two games of one scenario. `first` is left in the first, and right in the second."""

    number: int  # in the run
    first: Entrant
    second: Entrant
    scenario: Scenario
    match_seed: int
    match_pair: int  # its number in a match of these two bots with that seed
    turn_ms: int | None

    def game_number(self, game: int) -> int:
        return 2 * self.number + game

    def entrant(self, game: int, side: Side) -> Entrant:
        return self.first if (side == "left") == (game == 0) else self.second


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
