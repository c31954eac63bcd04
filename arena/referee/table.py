"""Plays one game between two seated bots."""

from collections.abc import Mapping

from arena.formats.record import GameRecord
from arena.game import Side
from arena.referee.conductor import Conductor, Fixture
from arena.referee.faults import BotError
from arena.referee.launch import Terms
from arena.referee.seat import Seat


def play_game(
    fixture: Fixture, seats: Mapping[Side, Seat], terms: Mapping[Side, Terms]
) -> GameRecord:
    conductor = Conductor(fixture, terms, lambda side: seats[side].kill())
    conversation = conductor.conduct()
    try:
        request = next(conversation)
        while True:
            try:
                reply = seats[request.side].ask(request.message, request.limit_ms)
            except BotError as error:
                request = conversation.throw(error)
            else:
                request = conversation.send(reply)
    except StopIteration:
        pass
    for side, seat in seats.items():
        if output := seat.take_output():
            conductor.record.output[side] = output
    return conductor.record
