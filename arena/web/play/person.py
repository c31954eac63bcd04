"""A person as a player: clicks become answers for the referee, and only legal ones do."""

from time import monotonic
from typing import Literal

from pydantic import BaseModel

from arena import codec
from arena.game import Attack, End, Game, IllegalActionError, Move, Side, State, Unit
from arena.game.board import Square
from arena.game.rules import damage
from arena.referee.messages import Answer, Placement, act_of
from arena.referee.protocol import Referee

TICKS_A_SECOND = 50


class WrongClickError(Exception):
    """Explained to the person. The game is as it was."""


class Order(BaseModel):
    """`shown` says that the page has caught up, so that no animation costs the person time."""

    type: Literal["place", "move", "attack", "end", "pause", "resume", "shown", "leave"]
    prompt: int = 0
    x: int = 0
    y: int = 0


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
        if order.type in ("pause", "resume", "shown"):
            if order.type != "shown":
                self._paused = order.type == "pause"
            self._watch.run(not self._paused)
            return None
        return self._act(game, order)

    def _place(self, order: Order) -> tuple[Answer, float] | None:
        record, square = self._referee.record, (order.x, order.y)
        missing = len(record.setup.team(self.side).lineup) - len(self._placed)
        if order.type == "end" and not missing:
            return Placement(0, tuple(self._placed)), 0
        if order.type != "place":
            raise WrongClickError("Place all your units first.")
        if square in self._placed:
            del self._placed[self._placed.index(square) :]
        elif square not in record.rules.deploy_squares(self.side):
            raise WrongClickError(f"Your units start on the marked squares, on the {self.side}.")
        elif not missing:
            raise WrongClickError("All your units are placed. Click one to take it back.")
        else:
            self._placed.append(square)
        return None

    def _act(self, game: Game, order: Order) -> tuple[Answer, float]:
        if self._paused:
            raise WrongClickError("The game is paused.")
        if order.type == "place":
            raise WrongClickError("Your units are already placed.")
        aimed = Move if order.type == "move" else Attack
        action = End() if order.type == "end" else aimed(order.x, order.y)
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
        return {
            "phase": "turn",
            "moves": game.state.legal_moves(),
            "attacks": [_preview(game.state, square) for square in game.state.legal_attacks()],
            "paused": self._paused,
            "running": self._watch.running,
            "ticks": self._ticks,
        }

    def _placing(self) -> codec.Map:
        record = self._referee.record
        lineup = record.setup.team(self.side).lineup
        first = 0 if self.side == "left" else len(record.setup.left.lineup)
        units = tuple(
            Unit(first + slot, self.side, kind, kind.hp, x, y, 0)
            for slot, (x, y) in enumerate(self._placed)
            for kind in [record.rules.classes[lineup[slot]]]
        )
        state = codec.dump_state(State(record.rules, units, active=-1))
        return {"state": state, "unplaced": lineup[len(units) :]}


def _preview(state: State, square: Square) -> codec.Map:
    rules, kind = state.rules, state.actor.kind
    weakest, strongest = kind.attack - rules.attack_jitter, kind.attack + rules.attack_jitter
    return {
        "square": square,
        "area": rules.within(kind.area, square),
        "hits": [
            {
                "unit": enemy.id,
                "low": damage(weakest, enemy.kind.defense),
                "high": damage(strongest, enemy.kind.defense),
            }
            for enemy in state.hit_by(square)
        ],
    }
