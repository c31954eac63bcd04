"""A person as a player: clicks become answers for the referee, and only legal ones do."""

import re
from typing import Literal, assert_never

from pydantic import BaseModel

from arena import codec
from arena.game import Action, Attack, Cast, End, Game, IllegalActionError, Move, Side, State, Unit
from arena.game.board import Square
from arena.referee.messages import Answer, Placement, act_of
from arena.referee.protocol import Referee
from arena.replay.narration import unit_tag
from arena.service.play.clock import Clock
from arena.service.play.previews import attack_preview, bars_preview, cast_preview


class WrongClickError(Exception):
    """An order that cannot be carried out. The person is told why, and the game is as it was."""


class Order(BaseModel):
    """What a page asks for. `shown` says that it has caught up, so no animation costs time."""

    type: Literal["place", "move", "attack", "cast", "end", "pause", "resume", "shown", "leave"]
    game: int | None = None  # the one that the page shows
    prompt: int = 0
    x: int = 0
    y: int = 0
    ability: str = ""


def with_tags(text: str, game: Game | None) -> str:
    """Return the text with the board's tags, such as L0, where the rules say "unit 0" of one."""
    tags = {f"unit {unit.id}": unit_tag(unit) for unit in game.state.units} if game else {}
    return re.sub(r"\bunit \d+(?= \(| stands)", lambda name: tags.get(name[0], name[0]), text)


class Person:
    """The person's side of one game."""

    def __init__(self, referee: Referee, side: Side, clock: Clock) -> None:
        self._referee, self.side, self._clock = referee, side, clock
        self._placed: list[Square] = []

    @property
    def turn(self) -> int | None:
        """Return the number of the game's turn, or None while the units are being placed."""
        return game.state.turn if (game := self._referee.game) else None

    def obey(self, order: Order) -> tuple[Answer, float] | None:
        """Return the answer and its seconds, if the order completes one."""
        game = self._referee.game
        if game is None:
            return self._place(order)
        match order.type:
            case "shown":
                self._clock.shown = True
                return None
            case "move":
                return self._act(game, Move(order.x, order.y))
            case "attack":
                return self._act(game, Attack(order.x, order.y))
            case "cast":
                return self._act(game, Cast(order.ability, order.x, order.y))
            case "end":
                return self._act(game, End())
            case "place" | "leave" | "pause" | "resume":  # `LiveGame` takes the last three itself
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
        if self._clock.paused:
            raise WrongClickError("The game is paused.")
        try:
            Game.from_state(game.state, 0).play(action)  # a copy, so the real dice stay unrolled
        except IllegalActionError as error:
            raise WrongClickError(f"{with_tags(str(error), game)}.") from None
        if ticks := self._clock.ticks:
            game.wait(ticks)
        return act_of([action]), self._clock.reset()

    def choices(self) -> codec.Map:
        """Return what the page may offer now."""
        game, rules = self._referee.game, self._referee.record.rules
        if game is None:
            return {"phase": "place", "deploy": rules.deploy_squares(self.side), **self._placing()}
        view = game.view(self.side)
        return {
            "phase": "turn",
            "moves": view.legal_moves(),
            "attacks": [attack_preview(view, square) for square in view.legal_attacks()],
            "casts": _casts(view, self._clock.ticks),
            "bars": bars_preview(view, self._clock.ticks),
            "running": self._clock.running,
            "ticks": self._clock.ticks,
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


def _casts(view: State, ticks: int) -> list[codec.Map]:
    return [
        {"ability": name, "aims": [cast_preview(view, name, aim, ticks) for aim in squares]}
        for name, squares in view.legal_casts().items()
    ]
