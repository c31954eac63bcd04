"""The bots that one worker keeps running, and the work that it does with them."""

from collections.abc import Callable

from arena.game.board import SIDES
from arena.game.dice import derive_seed
from arena.league.pairs import SEATS, GameResult, Notice, Pair, PairResult, Refusal, Ticket
from arena.referee.conductor import Fixture
from arena.referee.faults import BotError
from arena.referee.launch import Greeting
from arena.referee.seat import Seat, dismiss
from arena.referee.table import play_game


class Stable:
    def __init__(self, notify: Callable[[Notice], None]) -> None:
        self._notify = notify
        self._seats: dict[Ticket, Seat] = {}  # the least recently used first

    def greet(self, ticket: Ticket) -> Greeting | Refusal:
        seat = self._seat(ticket)
        try:
            return seat.greet()
        except BotError as error:
            return Refusal(error.detail, seat.kill())

    def play(self, pair: Pair) -> PairResult:
        return self._play(pair, 0), self._play(pair, 1)

    def close(self) -> None:
        dismiss(self._seats.values())

    def _play(self, pair: Pair, game: int) -> GameResult:
        seed = derive_seed(pair.match_seed, "game", pair.match_pair)
        scenario, number = pair.scenario, 2 * pair.number + game
        entrants = {side: pair.entrant(game, side) for side in SIDES}
        record = play_game(
            Fixture(number, scenario.rules, scenario.setup, seed, pair.turn_ms),
            {side: self._seat(entrant.ticket) for side, entrant in entrants.items()},
            {side: entrant.terms for side, entrant in entrants.items()},
        )
        return GameResult(record.outcome, record.turns, tuple(record.faults), record.digest())

    def _seat(self, ticket: Ticket) -> Seat:
        seat = self._seats.pop(ticket, None)
        if seat is None:
            if len(self._seats) >= SEATS:
                dismiss([self._seats.pop(next(iter(self._seats)))])
            seat = Seat(ticket.launch, lambda text: self._notify(Notice(ticket, text)))
        self._seats[ticket] = seat
        return seat
