"""The referee's messages, as the SDK reads them. Unknown keys are skipped."""

from typing import Any

import msgspec
from msgspec import Raw, Struct

from arena.game import Rules, Side, Square, State
from arena.game.state import new_state, new_unit


class _Unit(Struct, gc=False, rename={"kind": "class"}):
    id: int
    side: Side
    kind: str
    hp: int
    x: int
    y: int
    bar: int


class _State(Struct, gc=False):
    turn: int
    tick: int
    active: int
    moved: bool
    attacked: bool
    inactive_turns: int
    units: list[_Unit]

    def load(self, rules: Rules) -> State:
        kinds = rules.classes
        units = [new_unit((u.id, u.side, kinds[u.kind], u.hp, u.x, u.y, u.bar)) for u in self.units]
        clock = self.turn, self.tick, self.active, self.moved, self.attacked, self.inactive_turns
        return new_state((rules, tuple(units), *clock))


class _Message(Struct, tag=str.lower, gc=False):
    id: int


class Start(_Message):
    game: int
    side: Side
    seed: int
    rules: dict[str, Any]
    lineups: dict[Side, list[str]]
    options: dict[str, Any]


class Place(_Message):
    game: int
    squares: list[Square]


class Turn(_Message):
    game: int
    state: _State
    events: Raw  # left packed, as most bots never look
    time_ms: int | None = None


class Result(_Message):
    game: int
    winner: Any
    reason: Any
    events: Raw


OfAGame = Start | Place | Turn | Result


class Batch(_Message):
    messages: list[OfAGame]


class Quit(_Message):
    pass


_decoder: msgspec.msgpack.Decoder[OfAGame | Batch | Quit]
_decoder = msgspec.msgpack.Decoder(OfAGame | Batch | Quit)
read_message = _decoder.decode
