"""The bots that one worker keeps running, and the work that it does with them."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace

from arena.errors import SetupError
from arena.formats.packed import PackedGame, PackedPair, pack_game
from arena.formats.record import GameRecord
from arena.game.board import SIDES
from arena.game.dice import derive_seed
from arena.league.pairs import SEATS, Notice, Pair, Refusal, Ticket
from arena.referee.batching import Seating, SpoiltBatchError, play_together
from arena.referee.conductor import Fixture
from arena.referee.faults import BotError
from arena.referee.launch import Greeting, Launch, Terms
from arena.referee.seat import Seat, dismiss
from arena.referee.table import play_game

_UNBATCHED = (
    "a game of its went another way in a batch than singly, so it plays singly from here on. "
    "Is its chance seeded, and do act and act_batch agree?"
)


class Stable:
    def __init__(self, notify: Callable[[Notice], None], direct: bool) -> None:
        self._notify, self._direct = notify, direct
        self._seats: dict[int, Seat] = {}  # the least recently used first
        # Of bots, by ticket number:
        self._compared: set[int] = set()  # a batched pair of theirs has been played singly too
        self._unbatched: set[int] = set()  # batches changed a game of theirs
        self._spoilt: set[Seat] = set()

    def greet(self, tickets: Sequence[Ticket]) -> Iterator[Greeting | Refusal | SetupError]:
        """They start side by side."""
        seats = [self._seat(ticket) for ticket in tickets]
        for seat in seats:
            with suppress(BotError, SetupError):  # `greet` meets it again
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
        with suppress(SetupError):  # playing them singly will show it
            yield from self._play_batched(owed, played)
        for pair in owed:
            try:
                yield self._complete(pair, played)
            except SetupError as error:
                yield error

    def close(self) -> None:
        dismiss(self._seats.values())

    def _play_batched(
        self, owed: deque[Pair], played: dict[int, PackedGame]
    ) -> Iterator[PackedPair]:
        """Stops early if a batch changes a game. Whatever is left in `owed` is to play singly."""
        pairs = {pair.number: pair for pair in owed if self._may_batch(pair)}
        singly = self._samples(pairs.values())
        games = (self._seating(pair, game) for pair in pairs.values() for game in (0, 1))
        size = max(pair.first.ticket.batch for pair in owed)
        with closing(self._batches(games, size)) as records:
            for number, record, whole in records:
                pair = pairs[number // 2]
                if not whole and number not in singly:
                    singly[number] = play_game(*self._seating(pair, number % 2))
                if number in singly and _departs(record, singly[number], whole):
                    self._stop_batching(pair)
                    played.clear()
                    return
                played[number] = pack_game(singly.get(number, record))
                while owed and all(owed[0].game_number(game) in played for game in (0, 1)):
                    yield self._complete(owed.popleft(), played)

    def _batches(
        self, games: Iterator[Seating], size: int
    ) -> Generator[tuple[int, GameRecord, bool], None, None]:
        """Each game's number, its record, and whether that is whole."""
        while True:
            try:
                with closing(play_together(games, size)) as records:
                    yield from ((fixture.number, record, True) for fixture, record in records)
                return
            except SpoiltBatchError as error:
                spoilt = error
            if spoilt.seat not in self._spoilt:  # if only its batches fail, no forfeit will show it
                self._spoilt.add(spoilt.seat)
                spoilt.seat.notify(
                    f"it failed in a batch, whose games are played again singly: {spoilt.why}"
                )
            yield from ((number, record, False) for number, record in spoilt.dropped.items())

    def _samples(self, pairs: Iterable[Pair]) -> dict[int, GameRecord]:
        """Each bot's first pair, played singly, to hold its batches to."""
        samples = {}
        for pair in pairs:
            if new := {one.number for one in _strangers(pair)} - self._compared:
                self._compared |= new
                for game in 0, 1:
                    samples[pair.game_number(game)] = play_game(*self._seating(pair, game))
        return samples

    def _stop_batching(self, pair: Pair) -> None:
        for ticket in _strangers(pair):
            self._unbatched.add(ticket.number)
            self._notify(Notice(ticket, _UNBATCHED))

    def _may_batch(self, pair: Pair) -> bool:
        return all(
            one.ticket.batch > 1
            and "batch" in one.entry.features
            and one.ticket.number not in self._unbatched
            for one in (pair.first, pair.second)
        )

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
                self._keep_unchanged(entrant.ticket, seat)
        fixture = Fixture(number, scenario.rules, scenario.setup, seed, pair.turn_ms)
        return Seating(fixture, seats, terms)

    def _seat(self, ticket: Ticket) -> Seat:
        seat = self._seats.pop(ticket.number, None)
        if seat is None:
            if len(self._seats) >= SEATS:
                dismiss([self._seats.pop(next(iter(self._seats)))])
            seat = Seat(
                self._launch(ticket.launch), lambda text: self._notify(Notice(ticket, text))
            )
        self._seats[ticket.number] = seat
        return seat

    def _launch(self, launch: Launch) -> Launch:
        return replace(launch, direct=self._direct and not (launch.sandbox or launch.invitation))

    def _keep_unchanged(self, ticket: Ticket, seat: Seat) -> None:
        """A new process would load the new files, and play under the old bot's name."""
        with suppress(SetupError):  # a file is gone
            if not ticket.source or ticket.source.content() == ticket.content:
                return
        if not ticket.spare:
            raise SetupError(
                f"the files of {ticket.text} changed during the run, so it stops here. "
                "Put them back to go on with it."
            )
        seat.launch = self._launch(ticket.spare)
        seat.notify("its files have changed, so it plays from a copy of them as the run began")


def _strangers(pair: Pair) -> list[Ticket]:
    """Tests hold the built-in bots to the same games in a batch."""
    return [one.ticket for one in (pair.first, pair.second) if not one.ticket.built_in]


def _departs(batched: GameRecord, singly: GameRecord, whole: bool) -> bool:
    if whole:
        return batched.digest() != singly.digest()
    return batched.events != singly.events[: len(batched.events)]
