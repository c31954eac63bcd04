"""Plays one game between two seated bots."""

from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress

from arena.formats.record import GameRecord
from arena.game import Side
from arena.referee.answers import Answer
from arena.referee.conductor import Conductor, Fixture, Request
from arena.referee.faults import BotError
from arena.referee.launch import Terms
from arena.referee.seat import Seat

# A bot can signal its own keeper, unless it is in the sandbox.
_EXCUSES, _EXCUSES_IN_SANDBOX = 1, 10


def play_game(
    fixture: Fixture, seats: Mapping[Side, Seat], terms: Mapping[Side, Terms]
) -> GameRecord:
    """A game in which a keeper dies is played again. If that repeats, its bot is the cause."""
    excused: Counter[Side] = Counter()
    while True:
        record = _play_once(fixture, seats, terms)
        doubtful = [
            fault
            for fault in record.faults
            if (seat := seats[fault.side]).lost_keeper
            and excused[fault.side] < (_EXCUSES_IN_SANDBOX if seat.launch.sandbox else _EXCUSES)
        ]
        if not any(fault.forfeits for fault in doubtful):
            record.faults = [fault for fault in record.faults if fault not in doubtful]
            return record
        excused.update(fault.side for fault in doubtful)


def _play_once(
    fixture: Fixture, seats: Mapping[Side, Seat], terms: Mapping[Side, Terms]
) -> GameRecord:
    conductor = Conductor(fixture, terms, lambda side: seats[side].kill())
    converse(conductor, lambda request: seats[request.side].ask(request.payload, request.limit_ms))
    for side, seat in seats.items():
        if output := seat.take_output():
            conductor.record.output[side] = output
    return conductor.record


def converse(conductor: Conductor, ask: Callable[[Request], tuple[Answer, float]]) -> None:
    """Put each of a game's requests to `ask`, which returns the answer or raises `BotError`."""
    conversation = conductor.conduct()
    with suppress(StopIteration):
        request = next(conversation)
        while True:
            try:
                reply = ask(request)
            except BotError as error:
                request = conversation.throw(error)
            else:
                request = conversation.send(reply)
