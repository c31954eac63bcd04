"""The bots that one worker keeps running, and the work that it does with them."""

from collections.abc import Callable

from arena.errors import SetupError
from arena.formats.packed import PackedGame, PackedPair, pack_game
from arena.game.board import SIDES
from arena.game.dice import derive_seed
from arena.league.pairs import SEATS, Notice, Pair, Refusal, Ticket
from arena.referee.conductor import Fixture
from arena.referee.faults import BotError
from arena.referee.launch import Greeting, Terms
from arena.referee.seat import Seat, dismiss
from arena.referee.table import play_game


class Stable:
    def __init__(self, notify: Callable[[Notice], None]) -> None:
        self._notify = notify
        self._seats: dict[int, Seat] = {}  # the least recently used first

    def greet(self, ticket: Ticket) -> Greeting | Refusal:
        seat = self._seat(ticket)
        try:
            return seat.greet()
        except BotError as error:
            return Refusal(error.detail, seat.kill())

    def play(self, pair: Pair) -> PackedPair | SetupError:
        try:
            return self._play(pair, 0), self._play(pair, 1)
        except SetupError as error:
            return error

    def close(self) -> None:
        dismiss(self._seats.values())

    def _play(self, pair: Pair, game: int) -> PackedGame:
        # A bot that is not trusted could remember the dice of the pair's first game.
        confined = pair.first.ticket.launch.sandbox or pair.second.ticket.launch.sandbox
        seed = derive_seed(pair.match_seed, "game", pair.match_pair, *([game] if confined else []))
        scenario, number = pair.scenario, 2 * pair.number + game
        seats, terms = {}, {}
        for side in SIDES:
            entrant = pair.entrant(game, side)
            seats[side] = seat = self._seat(entrant.ticket)
            terms[side] = Terms(entrant.entry.options, tuple(entrant.entry.features))
            if not seat.running:
                _require_unchanged(entrant.ticket)
        fixture = Fixture(number, scenario.rules, scenario.setup, seed, pair.turn_ms)
        return pack_game(play_game(fixture, seats, terms))

    def _seat(self, ticket: Ticket) -> Seat:
        seat = self._seats.pop(ticket.number, None)
        if seat is None:
            if len(self._seats) >= SEATS:
                dismiss([self._seats.pop(next(iter(self._seats)))])
            seat = Seat(ticket.launch, lambda text: self._notify(Notice(ticket, text)))
        self._seats[ticket.number] = seat
        return seat


def _require_unchanged(ticket: Ticket) -> None:
    """A new process would load the new files, and play under the old bot's name."""
    if ticket.source and ticket.source.content() != ticket.content:
        raise SetupError(
            f"the files of {ticket.text} changed during the run, so it stops here. "
            "Put them back to go on with it."
        )
