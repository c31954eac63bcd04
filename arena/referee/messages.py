"""From a bot's bytes to its message, or to its fault."""

import sys
from collections.abc import Iterable
from functools import lru_cache
from typing import Annotated, Any, Literal

import msgpack
import msgspec
from msgspec import Meta, Struct

from arena import codec
from arena.codec import Map
from arena.game import Action
from arena.game.rules import MECHANICS
from arena.replay.record import FaultKind
from arena.text import quote
from arena_protocol import MAX_BOT_MESSAGE, MAX_NAME, VERSION


class BotError(Exception):
    def __init__(self, kind: FaultKind, detail: str) -> None:
        super().__init__(kind, detail)
        self.kind = kind
        self.detail = detail
        self.received: bytes | None = None  # the frame that was refused


def bad_message(detail: str) -> BotError:
    return BotError("bad_message", detail)


_Integer = Annotated[int, Meta(ge=-(2**53), le=2**53)]
_Name = Annotated[str, Meta(max_length=MAX_NAME)]
_Finite = Annotated[float, Meta(ge=-sys.float_info.max, le=sys.float_info.max)]
# Every array has a bound, which msgspec checks before it allocates what a header claims.
_FITS_A_FRAME = Meta(max_length=MAX_BOT_MESSAGE)


Value = bool | int | float | str

FEATURES = ("legal", "batch", *MECHANICS)


class _Plain(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, gc=False):
    """Only the plainest form of a message, which decodes at a tenth of the models' cost."""


class Option(_Plain, frozen=True):
    type: Literal["int", "float", "bool", "string"]
    default: bool | _Integer | _Finite | str
    min: _Integer | _Finite | None = None
    max: _Integer | _Finite | None = None
    help: str | None = None


class Hello(_Plain, frozen=True):
    type: Literal["hello"]
    protocol: Annotated[int, Meta(ge=VERSION, le=VERSION)]
    token: str
    name: str
    version: str | None = None
    features: list[str] = msgspec.field(default_factory=list)
    options: dict[str, Option] = msgspec.field(default_factory=dict)


_Action: Any = codec.union_of(
    codec.struct_of(kind, {int: _Integer, str: _Name}, bases=(_Plain,), frozen=True)
    for kind in codec.ACTIONS.values()
)
_Actions = tuple[_Action, ...]


class Ready(_Plain, frozen=True, tag="ready"):
    id: _Integer


class Placement(_Plain, frozen=True, tag="placement"):
    id: _Integer
    squares: Annotated[tuple[tuple[_Integer, _Integer], ...], _FITS_A_FRAME]


class Act(_Plain, frozen=True, tag="act"):
    id: _Integer
    actions: Annotated[_Actions, Meta(min_length=1, max_length=3)]
    note: str | None = None


class Answers(_Plain, frozen=True, tag="answers"):
    id: _Integer
    answers: Annotated[tuple[Ready | Placement | Act, ...], _FITS_A_FRAME]


Answer = Ready | Placement | Act | Answers

ANSWER_TO: dict[str, type[Answer]] = {
    "start": Ready,
    "place": Placement,
    "turn": Act,
    "result": Ready,
    "batch": Answers,
}

READY = Ready(0)


def act_of(actions: Iterable[Action], note: str | None = None) -> Act:
    """For a player that has no connection: a person, or a script."""
    return Act(0, msgspec.convert(list(map(codec.dump_action, actions)), _Actions), note)


@lru_cache(maxsize=8192)
def game_actions(actions: _Actions) -> tuple[Action, ...]:
    return tuple(map(codec.load_action, msgspec.to_builtins(actions)))


_decode_answer = msgspec.msgpack.Decoder(Answer).decode


# `validation` is imported only when needed: pydantic would add a third to a worker's start-up.
def read_hello(message: Map) -> Hello:
    try:
        return msgspec.convert(message, Hello)
    except ValueError:
        from arena.referee.validation import validate_hello

        return validate_hello(message)


def read_frame(frame: bytes, request: Map) -> Answer:
    """The answer to `request`."""
    try:
        answer: Answer = _decode_answer(frame)
        if _belongs(answer, request):
            return answer
    except (ValueError, RecursionError):
        pass
    from arena.referee.validation import validate_answer

    return validate_answer(unpack(frame), request)


def _belongs(answer: Answer, request: Map) -> bool:
    if answer.id != request["id"] or type(answer) is not ANSWER_TO[request["type"]]:
        return False
    if type(answer) is not Answers:
        return True
    answers, requests = answer.answers, request["messages"]
    return len(answers) == len(requests) and all(map(_belongs, answers, requests))


def unpack(payload: bytes) -> dict[str, Any]:
    try:
        # msgpack allocates what a header claims. Skipping allocates nothing, and shows that
        # every array is as long as it claims to be.
        skipper = msgpack.Unpacker(max_buffer_size=MAX_BOT_MESSAGE)
        skipper.feed(payload)
        skipper.skip()
        message = msgpack.unpackb(
            payload, strict_map_key=False, object_pairs_hook=_map, ext_hook=_extension
        )
    except (ValueError, OverflowError, msgpack.UnpackException) as error:
        why = _UNREADABLE.get(type(error)) or str(error)
        frame = f"{len(payload)} bytes, starting {payload[:16].hex(' ')}" if payload else "empty"
        raise bad_message(f"its frame ({frame}) is not one msgpack map: {why}") from None
    if not isinstance(message, dict):
        raise bad_message(f"it sent {quote(message)}, but a message must be a map")
    if bytes in map(type, message):
        raise bad_message(
            f"the keys of a message must be strings, not binary: {quote(list(message))}"
        )
    return message


def _map(pairs: Iterable[tuple[Any, Any]]) -> dict[Any, Any]:
    """An unknown key may hold any map at all, even one whose keys Python cannot hash."""
    return {quote(key) if isinstance(key, list | dict) else key: value for key, value in pairs}


def _extension(code: int, data: bytes) -> object:
    """msgpackr writes JavaScript's `undefined` so."""
    return None if (code, data) == (0, b"\0") else msgpack.ExtType(code, data)


_UNREADABLE: dict[type[Exception], str] = {
    msgpack.OutOfData: "it is cut off",
    msgpack.ExtraData: "more bytes follow the first value",
    msgpack.FormatError: "it holds a byte that msgpack does not use",
    msgpack.StackError: "it is nested too deeply",
}
