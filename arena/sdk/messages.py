"""The referee's messages, as the SDK reads them. Unknown keys are skipped."""

from typing import Any

import msgspec
from msgspec import Raw, Struct

from arena.formats.shapes import StateShape
from arena.game import Side, Square


class _Message(Struct, tag=str.lower, gc=False):
    id: int


class Start(_Message):
    game: int
    side: Side
    seed: int
    rules: dict[str, Any]
    lineups: Any
    options: dict[str, Any]


class Place(_Message):
    game: int
    squares: list[Square]


class Turn(_Message):
    game: int
    state: StateShape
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
