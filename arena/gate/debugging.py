"""Puts one recorded turn to a bot, after the game's earlier messages so that it has its memory."""

from dataclasses import dataclass, field

from arena.formats.narration import Turn, find_turn, narrate
from arena.formats.packed import steps_of, take_step
from arena.formats.record import Replay
from arena.game import Action, End, Waited
from arena.game.board import SIDES
from arena.game.setup import with_squares
from arena.referee.answers import READY, Act, Answer, Placement, act_of, game_actions
from arena.referee.conductor import Conductor, Fixture, Request
from arena.referee.faults import BotError
from arena.referee.launch import Terms
from arena.referee.seat import Seat


@dataclass(slots=True)
class Finding:
    recorded: Turn
    played: Turn | None = None
    fault: str | None = None
    output: str = ""
    overruled: list[int] = field(default_factory=list)  # earlier turns that it played differently


class Debugger:
    def __init__(self, replay: Replay, number: int, seat: Seat, terms: Terms) -> None:
        self._replay, self._number, self._seat = replay, number, seat
        self._finding = Finding(find_turn(replay, number))
        self._side = self._finding.recorded.before.actor.side
        self._script = [list(steps_of(turn.events)) for turn in narrate(replay)[:number]]
        record = replay.record
        placed = self._side in record.placed  # then it is asked again, as that may roll its dice
        setup = with_squares(record.setup, self._side, None) if placed else record.setup
        fixture = Fixture(0, record.rules, setup, record.seed, None)
        both = {side: terms if side == self._side else Terms() for side in SIDES}
        self._conductor = Conductor(fixture, both, lambda _: seat.kill())

    def run(self) -> Finding:
        finding, record = self._finding, self._conductor.record
        conversation = self._conductor.conduct()
        request = next(conversation)
        while record.turns <= self._number and not (record.faults or record.outcome):
            try:
                reply = self._answer(request)
            except BotError as error:
                request = conversation.throw(error)
            else:
                request = conversation.send(reply)
        for fault in record.faults:
            finding.fault = f"{fault.kind} in turn {fault.turn}: {fault.detail}"
        played = narrate(Replay(self._replay.bots, record))
        finding.played = played[self._number] if len(played) > self._number else None
        finding.output = self._seat.take_output()
        return finding

    def _answer(self, request: Request) -> tuple[Answer, float]:
        message, own = request.message, request.side == self._side
        if message["type"] == "start":
            return self._seat.ask(message, None) if own else (READY, 0)
        if message["type"] == "place":
            self._seat.ask(message, None)
            squares = self._replay.record.setup.team(self._side).squares or ()
            return Placement(0, squares), 0
        turn = message["state"]["turn"]
        if turn == self._number:
            if not (message["state"]["moved"] or message["state"]["attacked"]):
                self._seat.take_output()  # show only what it prints in this turn
            return self._seat.ask(message, None)
        steps = self._script[turn]
        script = [step for step in steps if not isinstance(step, Waited)]
        actions = list(script)
        if own:
            chosen = _actions(self._seat.ask(message, None)[0])
            # Where it repeats the record, its own way of splitting the turn is kept too.
            if chosen == script[: len(chosen)] or chosen == [*script, End()]:
                actions = chosen
            else:
                self._finding.overruled.append(turn)
        while isinstance(steps[0], Waited):
            assert self._conductor.game is not None
            take_step(self._conductor.game, steps.pop(0))
        waits = [place for place, step in enumerate(steps) if isinstance(step, Waited)]
        if waits:  # a person thought again in the middle of the turn
            actions = actions[: waits[0]]
        del steps[: len(actions)]
        return act_of(actions), 0


def _actions(answer: Answer) -> list[Action]:
    assert isinstance(answer, Act)
    return list(game_actions(answer.actions))
