"""Plays many games at once, with one frame to each bot for all the games that wait on it."""

from collections import defaultdict
from collections.abc import Generator, Iterator, Mapping
from typing import NamedTuple, NoReturn

from msgspec import Struct

from arena.formats.record import GameRecord
from arena.game import Side
from arena.referee.answers import Answers
from arena.referee.conductor import Conductor, Conversation, Fixture, Request
from arena.referee.faults import BotError
from arena.referee.launch import Terms
from arena.referee.seat import Seat


class Seating(NamedTuple):
    fixture: Fixture
    seats: Mapping[Side, Seat]
    terms: Mapping[Side, Terms]


class _Table(Struct):
    seating: Seating
    record: GameRecord
    conversation: Conversation
    request: Request


class SpoiltBatchError(Exception):
    """Nobody can be blamed for a shared frame, so a fault drops all the games under way."""

    def __init__(self, seat: Seat, why: str, dropped: Mapping[int, GameRecord]) -> None:
        self.seat, self.why, self.dropped = seat, why, dropped  # by game number, as far as they got


def play_together(
    games: Iterator[Seating], size: int
) -> Generator[tuple[Fixture, GameRecord], None, None]:
    """Keeps `size` games under way, and yields each as it ends."""
    hall = _Hall(games)
    try:
        yield from hall.play(size)
    except BotError as error:
        raise SpoiltBatchError(hall.in_hand, error.detail, hall.under_way) from None
    finally:
        hall.clear()


class _Hall:
    in_hand: Seat  # the one that a fault would be from

    def __init__(self, games: Iterator[Seating]) -> None:
        self._games = games
        self._seats: set[Seat] = set()
        self._waiting: dict[Seat, list[_Table]] = defaultdict(list)
        self._thinking: dict[Seat, list[_Table]] = {}
        self.under_way: dict[int, GameRecord] = {}
        self._confined = False

    def play(self, size: int) -> Iterator[tuple[Fixture, GameRecord]]:
        for _ in range(size):
            self._admit()
        waiting = self._waiting
        while self.under_way:
            self._post()
            self.in_hand = seat = next(iter(self._thinking))
            tables = self._thinking.pop(seat)
            limits = [table.request.limit_ms for table in tables]
            limit_ms = None if None in limits else sum(filter(None, limits))
            batch, seconds = seat.collect(limit_ms, self._glance)
            assert isinstance(batch, Answers)
            if not self._confined:
                self._post()  # so that bots think while the referee plays these answers
            self.in_hand, share = seat, seconds / len(tables)
            for table, answer in zip(tables, batch.answers, strict=True):
                try:
                    table.request = request = table.conversation.send((answer, share))
                except StopIteration:
                    del self.under_way[table.seating.fixture.number]
                    yield table.seating.fixture, table.record
                    self._admit()
                else:
                    waiting[table.seating.seats[request.side]].append(table)

    def clear(self) -> None:
        for seat in self._seats:
            if self.under_way:  # they hold games that will never end
                seat.kill()
            seat.take_output()  # it belongs to no one game

    def _glance(self) -> None:
        for seat in self._thinking:
            seat.glance()

    def _admit(self) -> None:
        if game := next(self._games, None):
            conductor = Conductor(game.fixture, game.terms, _spoil)
            request = next(conversation := conductor.conduct())
            table = _Table(game, conductor.record, conversation, request)
            self._waiting[game.seats[request.side]].append(table)
            self._seats.update(game.seats.values())
            self._confined |= any(seat.launch.sandbox for seat in game.seats.values())
            self.under_way[game.fixture.number] = conductor.record

    def _post(self) -> None:
        """In the sandbox, a bot must not compete with its opponent for a core."""
        for seat in list(self._waiting):
            if seat not in self._thinking and len(self._thinking) < (1 if self._confined else 2):
                self._thinking[seat] = tables = self._waiting.pop(seat)
                self.in_hand = seat
                seat.post({"type": "batch", "messages": [one.request.payload for one in tables]})


def _spoil(_side: Side) -> NoReturn:
    raise BotError("illegal_action", "it broke a rule")
