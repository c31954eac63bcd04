"""Puts one recorded turn to a bot, after the game's earlier messages so that it has its memory."""

from dataclasses import dataclass, field

from arena.game import Action, End, Waited
from arena.game.board import opponent
from arena.game.play import steps_of, take_step
from arena.game.setup import with_squares
from arena.referee.client import Client
from arena.referee.driver import drive
from arena.referee.messages import READY, Act, Answer, Placement, act_of, game_actions
from arena.referee.protocol import GameSpec, Referee, Request
from arena.replay.narration import PlayedTurn, find_turn, narrate
from arena.replay.record import Player, Replay


@dataclass(slots=True)
class TurnResult:
    """A turn as it was recorded, and as the bot played it now."""

    recorded: PlayedTurn
    played: PlayedTurn | None = None
    fault: str | None = None
    output: str = ""
    overruled: list[int] = field(default_factory=list)  # earlier turns that it played differently


class Debugger:
    """Plays a replay up to turn `number` with a bot that follows it, and then lets the bot act."""

    def __init__(self, replay: Replay, number: int, client: Client, player: Player) -> None:
        self._replay, self._number, self._client = replay, number, client
        self._result = TurnResult(find_turn(replay, number))
        self._side = self._result.recorded.before.actor.side
        self._script = [list(steps_of(turn.events)) for turn in narrate(replay)[:number]]
        record = replay.record
        placed = self._side in record.placed  # then it is asked again, as that may roll its dice
        setup = with_squares(record.setup, self._side, None) if placed else record.setup
        players = {self._side: player, opponent(self._side): Player()}
        spec = GameSpec(0, record.rules, setup, record.seed, None, players=players)
        self._referee = Referee(spec, lambda _: client.kill())

    def run(self) -> TurnResult:
        """Play, and return what the bot did."""
        result, record = self._result, self._referee.record

        def over() -> bool:
            return record.turns > self._number or bool(record.faults or record.outcome)

        drive(self._referee, self._answer, until=over)
        for fault in record.faults:
            result.fault = f"{fault.kind} in turn {fault.turn}: {fault.detail}"
        played = narrate(Replay(self._replay.bots, record))
        result.played = played[self._number] if len(played) > self._number else None
        result.output = self._client.take_output()
        return result

    def _answer(self, request: Request) -> tuple[Answer, float]:
        message, own = request.message, request.side == self._side
        if message["type"] == "start":
            return self._client.ask(message, None) if own else (READY, 0)
        if message["type"] == "place":
            self._client.ask(message, None)
            squares = self._replay.record.setup.team(self._side).squares or ()
            return Placement(0, squares), 0
        turn = message["state"]["turn"]
        if turn == self._number:
            if not (message["state"]["moved"] or message["state"]["attacked"]):
                self._client.take_output()  # show only what it prints in this turn
            return self._client.ask(message, None)
        steps = self._script[turn]
        script = [step for step in steps if not isinstance(step, Waited)]
        actions = list(script)
        if own:
            chosen = _actions(self._client.ask(message, None)[0])
            # Where it repeats the record, its own way of splitting the turn is kept too.
            if chosen == script[: len(chosen)] or chosen == [*script, End()]:
                actions = chosen
            else:
                self._result.overruled.append(turn)
        while isinstance(steps[0], Waited):
            assert self._referee.game is not None
            take_step(self._referee.game, steps.pop(0))
        waits = [place for place, step in enumerate(steps) if isinstance(step, Waited)]
        if waits:  # a person thought again in the middle of the turn
            actions = actions[: waits[0]]
        del steps[: len(actions)]
        return act_of(actions), 0


def _actions(answer: Answer) -> list[Action]:
    assert isinstance(answer, Act)
    return list(game_actions(answer.actions))
