"""Plays many games at once, with one frame to each bot for all the games that wait on it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple, NoReturn

from arena.formats.record import GameRecord
from arena.game import Side
from arena.referee.conductor import Conductor, Conversation, Fixture, Request
from arena.referee.decode import read_batch
from arena.referee.faults import BotError
from arena.referee.launch import Terms
from arena.referee.seat import Seat


class Seating(NamedTuple):
    fixture: Fixture
    seats: Mapping[Side, Seat]
    terms: Mapping[Side, Terms]


class _Asking(NamedTuple):
    conversation: Conversation
    seats: Mapping[Side, Seat]
    request: Request


def play_together(games: Sequence[Seating]) -> list[GameRecord] | None:
    """None after any fault. Nobody can be blamed for a shared frame, so play them singly then."""
    conductors = [Conductor(game.fixture, game.terms, _spoil) for game in games]
    seats = {seat for game in games for seat in game.seats.values()}
    waiting: dict[Seat, list[_Asking]] = defaultdict(list)
    for conductor, game in zip(conductors, games, strict=True):
        request = next(conversation := conductor.conduct())
        waiting[game.seats[request.side]].append(_Asking(conversation, game.seats, request))
    try:
        # In the sandbox, a bot must not compete with its opponent for a core.
        _exchange(waiting, 1 if any(seat.launch.sandbox for seat in seats) else 2)
    except BotError:
        for seat in seats:  # the others hold games that will never end
            seat.kill()
        return None
    finally:
        for seat in seats:
            seat.take_output()  # it belongs to no one game
    return [conductor.record for conductor in conductors]


def _spoil(_side: Side) -> NoReturn:
    raise BotError("illegal_action", "in a batch")


def _exchange(waiting: dict[Seat, list[_Asking]], at_once: int) -> None:
    """One bot thinks while the referee plays the other's answers."""
    thinking: dict[Seat, list[_Asking]] = {}
    while waiting or thinking:
        for seat in list(waiting):
            if seat not in thinking and len(thinking) < at_once:
                thinking[seat] = asked = waiting.pop(seat)
                seat.post({"type": "batch", "messages": [one.request.message for one in asked]})
        asked = thinking.pop(seat := next(iter(thinking)))
        limits = [one.request.limit_ms for one in asked]
        batch, seconds = seat.collect(None if None in limits else sum(filter(None, limits)))
        answers = read_batch(batch, [one.request.message for one in asked])
        for (conversation, seats, _), answer in zip(asked, answers, strict=True):
            try:
                request = conversation.send((answer, seconds / len(asked)))
            except StopIteration:
                continue
            waiting[seats[request.side]].append(_Asking(conversation, seats, request))
