"""A person as a player: clicks become answers for the referee, and only legal ones do."""

from time import monotonic
from typing import Literal, assert_never

from pydantic import BaseModel

from arena import codec
from arena.game import Action, Attack, Cast, End, Game, IllegalActionError, Move, Side, State, Unit
from arena.game.board import Square
from arena.referee.messages import Answer, Placement, act_of
from arena.referee.protocol import Referee
from arena.web.play.previews import attack_preview, cast_preview

TICKS_A_SECOND = 50


class WrongClickError(Exception):
    """Explained to the person. The game is as it was."""


class Order(BaseModel):
    """`shown` says that the page has caught up, so that no animation costs the person time."""

    type: Literal["place", "move", "attack", "cast", "end", "pause", "resume", "shown", "leave"]
    prompt: int = 0
    x: int = 0
    y: int = 0
    ability: str = ""


class Stopwatch:
    def __init__(self) -> None:
        self._before = 0.0
        self._since: float | None = None

    @property
    def running(self) -> bool:
        return self._since is not None

    @property
    def seconds(self) -> float:
        return self._before + (0 if self._since is None else monotonic() - self._since)

    def run(self, running: bool) -> None:
        self._before, self._since = self.seconds, monotonic() if running else None


class Person:
    def __init__(self, referee: Referee, side: Side, active_clock: bool) -> None:
        self._referee, self.side, self._active_clock = referee, side, active_clock
        self._placed: list[Square] = []
        self._paused = False
        self._watch = Stopwatch()

    @property
    def _ticks(self) -> int:
        return int(self._watch.seconds * TICKS_A_SECOND) if self._active_clock else 0

    def obey(self, order: Order) -> tuple[Answer, float] | None:
        """The answer and its seconds, once the order completes one."""
        game = self._referee.game
        if game is None:
            return self._place(order)
        match order.type:
            case "pause" | "resume" | "shown":
                if order.type != "shown":
                    self._paused = order.type == "pause"
                self._watch.run(not self._paused)
                return None
            case "move":
                return self._act(game, Move(order.x, order.y))
            case "attack":
                return self._act(game, Attack(order.x, order.y))
            case "cast":
                return self._act(game, Cast(order.ability, order.x, order.y))
            case "end":
                return self._act(game, End())
            case "place" | "leave":  # `LiveGame` takes a "leave" itself
                raise WrongClickError("Your units are already placed.")
            case _:
                assert_never(order.type)

    def _place(self, order: Order) -> tuple[Answer, float] | None:
        record, square = self._referee.record, (order.x, order.y)
        rules = record.rules
        missing = len(record.setup.team(self.side).lineup) - len(self._placed)
        if order.type == "end" and not missing:
            return Placement(0, tuple(self._placed)), 0
        if order.type != "place":
            raise WrongClickError("Place all your units first.")
        if square in self._placed:
            del self._placed[self._placed.index(square) :]
        elif square in rules.within(0, square) and not rules.board.passable(square):
            raise WrongClickError(f"That is impassable {rules.board.terrain(square).name}.")
        elif square not in rules.deploy_squares(self.side):
            raise WrongClickError(f"Your units start on the marked squares, on the {self.side}.")
        elif not missing:
            raise WrongClickError("All your units are placed. Click one to take it back.")
        else:
            self._placed.append(square)
        return None

    def _act(self, game: Game, action: Action) -> tuple[Answer, float]:
        if self._paused:
            raise WrongClickError("The game is paused.")
        try:
            Game.from_state(game.state, 0).play(action)  # a copy, so the real dice stay unrolled
        except IllegalActionError as error:
            raise WrongClickError(f"U{str(error)[1:]}.") from None
        if ticks := self._ticks:
            game.wait(ticks)
        seconds, self._watch = self._watch.seconds, Stopwatch()
        return act_of([action]), seconds

    def choices(self) -> codec.Map:
        """What the page may offer now."""
        game, rules = self._referee.game, self._referee.record.rules
        if game is None:
            return {"phase": "place", "deploy": rules.deploy_squares(self.side), **self._placing()}
        view = game.view(self.side)
        return {
            "phase": "turn",
            "moves": view.legal_moves(),
            "attacks": [attack_preview(view, square) for square in view.legal_attacks()],
            **(_casting(view) if rules.abilities else {}),
            "paused": self._paused,
            "running": self._watch.running,
            "ticks": self._ticks,
        }

    def _placing(self) -> codec.Map:
        record = self._referee.record
        lineup = record.setup.team(self.side).lineup
        first = 0 if self.side == "left" else len(record.setup.left.lineup)
        units = tuple(
            Unit(first + slot, self.side, kind, kind.hp, x, y, 0, mp=kind.mp)
            for slot, (x, y) in enumerate(self._placed)
            for kind in [record.rules.classes[lineup[slot]]]
        )
        state = codec.dump_state(State(record.rules, units, active=-1))
        return {"state": state, "unplaced": lineup[len(units) :]}


def _casting(view: State) -> codec.Map:
    casts = [
        {"ability": name, "aims": [cast_preview(view, name, square) for square in squares]}
        for name, squares in view.legal_casts().items()
    ]
    return {"casts": casts, "speeds": [view.speed_of(unit) for unit in view.units]}
