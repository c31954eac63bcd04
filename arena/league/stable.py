"""The bots that one worker keeps running, and the work that it does with them."""

from collections.abc import Callable, Iterator, Sequence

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

    def greet(self, ticket: Ticket) -> Greeting | Refusal:
        seat = self._seat(ticket)
        try:
            return seat.greet()
        except BotError as error:
            return Refusal(error.detail, seat.kill())

    def play(self, pairs: Sequence[Pair]) -> Iterator[PackedPair | SetupError]:
        """One result for each pair, as soon as it is known."""
        size = max(1, pairs[0].first.ticket.batch // 2)
        for start in range(0, len(pairs), size):
            group = pairs[start : start + size]
            together = self._play_together([pair for pair in group if _may_batch(pair)])
            for pair in group:
                try:
                    yield together.get(pair.number) or (self._play(pair, 0), self._play(pair, 1))
                except SetupError as error:
                    yield error

    def close(self) -> None:
        dismiss(self._seats.values())

    def _play(self, pair: Pair, game: int) -> PackedGame:
        return pack_game(play_game(*self._seating(pair, game)))

    def _play_together(self, pairs: Sequence[Pair]) -> dict[int, PackedPair]:
        """By pair number. Empty if anything went wrong, which playing them singly will show."""
        try:
            records = play_together(
                [self._seating(pair, game) for pair in pairs for game in (0, 1)]
            )
        except SetupError:
            records = None
        games = map(pack_game, records or ())
        return dict(
            zip((pair.number for pair in pairs), zip(games, games, strict=True), strict=False)
        )

    def _seating(self, pair: Pair, game: int) -> Seating:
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
