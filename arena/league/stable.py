"""The bots that one worker keeps running, and the work that it does with them."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from arena.errors import SetupError
from arena.formats.packed import PackedGame, PackedPair, pack_game
from arena.game.board import SIDES
from arena.game.dice import derive_seed
from arena.league.pairs import SEATS, Notice, Pair, Refusal, Ticket
from arena.referee.batching import Seating, play_together
from arena.referee.conductor import Fixture
from arena.referee.faults import BotError
from arena.referee.launch import Greeting, Terms
from arena.referee.seat import Seat, dismiss
from arena.referee.table import play_game


class Stable:
    def __init__(self, notify: Callable[[Notice], None]) -> None:
        self._notify = notify
        self._seats: dict[int, Seat] = {}  # the least recently used first

    def greet(self, tickets: Sequence[Ticket]) -> Iterator[Greeting | Refusal | SetupError]:
        """They start side by side."""
        seats = [self._seat(ticket) for ticket in tickets]
        for seat in seats:
            with suppress(BotError):  # `greet` meets it again
                seat.start()
        for seat in seats:
            try:
                yield seat.greet()
            except BotError as error:
                yield Refusal(error.detail, seat.kill())
            except SetupError as error:
                yield error

    def play(self, pairs: Sequence[Pair]) -> Iterator[PackedPair | SetupError]:
        """One result for each pair, as soon as it is known."""
        owed = deque(pairs)
        played: dict[int, PackedGame] = {}
        games = (self._seating(pair, game) for pair in pairs if _may_batch(pair) for game in (0, 1))
        size = max(pair.first.ticket.batch for pair in pairs)
        with suppress(SetupError):  # playing them singly will show it
            for fixture, record in play_together(games, size):
                played[fixture.number] = pack_game(record)
                while owed and all(owed[0].game_number(game) in played for game in (0, 1)):
                    yield self._complete(owed.popleft(), played)
        for pair in owed:
            try:
                yield self._complete(pair, played)
            except SetupError as error:
                yield error

    def close(self) -> None:
        dismiss(self._seats.values())

    def _complete(self, pair: Pair, played: dict[int, PackedGame]) -> PackedPair:
        """Its games from `played`. One that is not there is played now, singly."""
        for game in 0, 1:
            if pair.game_number(game) not in played:
                played[pair.game_number(game)] = pack_game(play_game(*self._seating(pair, game)))
        return played.pop(pair.game_number(0)), played.pop(pair.game_number(1))

    def _seating(self, pair: Pair, game: int) -> Seating:
        # A bot that is not trusted could remember the dice of the pair's first game.
        confined = pair.first.ticket.launch.sandbox or pair.second.ticket.launch.sandbox
        seed = derive_seed(pair.match_seed, "game", pair.match_pair, *([game] if confined else []))
        scenario, number = pair.scenario, pair.game_number(game)
        seats, terms = {}, {}
        for side in SIDES:
            entrant = pair.entrant(game, side)
            seats[side] = seat = self._seat(entrant.ticket)
            terms[side] = Terms(entrant.entry.options, tuple(entrant.entry.features))
            if not seat.running:
                _require_unchanged(entrant.ticket)
        fixture = Fixture(number, scenario.rules, scenario.setup, seed, pair.turn_ms)
        return Seating(fixture, seats, terms)

    def _seat(self, ticket: Ticket) -> Seat:
        seat = self._seats.pop(ticket.number, None)
        if seat is None:
            if len(self._seats) >= SEATS:
                dismiss([self._seats.pop(next(iter(self._seats)))])
            seat = Seat(ticket.launch, lambda text: self._notify(Notice(ticket, text)))
        self._seats[ticket.number] = seat
        return seat


def _may_batch(pair: Pair) -> bool:
    return all(
        one.ticket.batch > 1 and "batch" in one.entry.features for one in (pair.first, pair.second)
    )


def _require_unchanged(ticket: Ticket) -> None:
    """A new process would load the new files, and play under the old bot's name."""
    if ticket.source and ticket.source.content() != ticket.content:
        raise SetupError(
            f"the files of {ticket.text} changed during the run, so it stops here. "
            "Put them back to go on with it."
        )
