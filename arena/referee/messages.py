"""From a bot's bytes to its message, or to its fault.

These structs give the verdict. Tests hold it to that of the models in `arena_protocol`.
"""

import re
import sys
from collections.abc import Iterable
from functools import lru_cache
from typing import Annotated, Any, Literal, TypeVar

import msgpack
import msgspec
from msgspec import Meta, Struct

from arena import codec
from arena.codec import Map
from arena.game import Action
from arena.game.rules import MECHANICS
from arena.replay.record import FaultKind
from arena.text import one_line, quote, split_error
from arena_protocol import MAX_BOT_MESSAGE, MAX_NAME, VERSION


class BotError(Exception):
    """A bot's fault. `detail` is one line that says what it did."""

    def __init__(self, kind: FaultKind, detail: str) -> None:
        super().__init__(kind, detail)
        self.kind = kind
        self.detail = detail
        self.received: bytes | None = None  # the frame that was refused


class CannotRunError(BotError):
    """The bot's command never began, so the bot itself has done nothing."""


def bad_message(detail: str) -> BotError:
    """Return the fault for a message that breaks the protocol."""
    return BotError("bad_message", detail)


T = TypeVar("T")

_LARGEST = 2**53
_Integer = Annotated[int, Meta(ge=-_LARGEST, le=_LARGEST)]
_Name = Annotated[str, Meta(max_length=MAX_NAME)]
_Finite = Annotated[float, Meta(ge=-sys.float_info.max, le=sys.float_info.max)]
# Every array has a bound, which msgspec checks before it allocates what a header claims.
_FITS_A_FRAME = Meta(max_length=MAX_BOT_MESSAGE)


Value = bool | int | float | str

FEATURES = ("legal", "batch", *MECHANICS)


class _Message(Struct, frozen=True, omit_defaults=True, gc=False):
    """A map that a bot sends. Unknown keys are ignored."""


class Option(_Message, frozen=True):
    """A setting that the bot's user may change."""

    type: Literal["int", "float", "bool", "string"]
    default: bool | _Integer | _Finite | str
    min: _Integer | _Finite | None = None
    max: _Integer | _Finite | None = None
    help: str | None = None


class Hello(_Message, frozen=True):
    """The first message of a connection."""

    type: Literal["hello"]
    protocol: Annotated[int, Meta(ge=VERSION, le=VERSION)]
    token: str
    name: str
    version: str | None = None
    features: list[str] = msgspec.field(default_factory=list)
    options: dict[str, Option] = msgspec.field(default_factory=dict)


_Action: Any = codec.union_of(
    codec.struct_of(kind, {int: _Integer, str: _Name}, bases=(_Message,), frozen=True)
    for kind in codec.ACTIONS.values()
)
_Actions = tuple[_Action, ...]


class Ready(_Message, frozen=True, tag="ready"):
    """The answer to `start` and to `result`."""

    id: _Integer


class Placement(_Message, frozen=True, tag="placement"):
    """The answer to `place`."""

    id: _Integer
    squares: Annotated[tuple[tuple[_Integer, _Integer], ...], _FITS_A_FRAME]


class Act(_Message, frozen=True, tag="act"):
    """The answer to `turn`."""

    id: _Integer
    actions: Annotated[_Actions, Meta(min_length=1, max_length=3)]
    note: str | None = None


class Answers(_Message, frozen=True, tag="answers"):
    """The answer to `batch`."""

    id: _Integer
    answers: Annotated[tuple[Ready | Placement | Act, ...], _FITS_A_FRAME]


class _Error(_Message, frozen=True):
    id: _Integer
    message: str


class _Unopened(_Message, frozen=True):
    """A batch's answers, each of which is then read against its own request."""

    id: _Integer
    answers: list[dict[Any, Any]]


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
    """Make the answer of a player that has no connection, such as a person or a script."""
    return Act(0, msgspec.convert(list(map(codec.dump_action, actions)), _Actions), note)


@lru_cache(maxsize=8192)
def game_actions(actions: _Actions) -> tuple[Action, ...]:
    """Turn the actions of an `Act` into the game's."""
    return tuple(map(codec.load_action, msgspec.to_builtins(actions)))


_decode_answer = msgspec.msgpack.Decoder(Answer).decode


def read_hello(message: Map) -> Hello:
    """Return a bot's first message as a `Hello`. Raises `BotError` if it is none."""
    if message.get("type") == "error":
        reason = message.get("message")
        raise _gave_up(reason if isinstance(reason, str) else quote(reason))
    if message.get("type") == "hello" and message.get("protocol", VERSION) != VERSION:
        spoken = quote(message["protocol"])
        raise bad_message(f"it speaks protocol {spoken}, and this arena speaks protocol {VERSION}")
    message = dict(message)
    for key in "features", "options":
        if message.get(key) in (None, [], {}):  # Lua and PHP cannot tell those two apart
            message.pop(key, None)
    if isinstance(options := message.get("options"), dict):
        message["options"] = {name: _read_option(name, options[name]) for name in options}
    return _convert(message, Hello, "hello")


def _read_option(name: object, fields: object) -> Option:
    if isinstance(fields, dict):  # any number will do, so one too large for an integer is a float
        fields = {
            key: float(value) if type(value) is int and abs(value) > _LARGEST else value
            for key, value in fields.items()
        }
    return _convert(fields, Option, "hello", f"options.{one_line(str(name), 60)}")


def read_frame(frame: bytes, request: Map) -> Answer:
    """Return the answer to `request`. Raises `BotError` if the frame is none."""
    try:
        answer: Answer = _decode_answer(frame)
        if _belongs(answer, request):
            return answer
    except (ValueError, RecursionError):
        pass
    # By way of plain values, which mends what some libraries write and can quote what is wrong.
    return _read_answer(unpack(frame), request)


def _read_answer(message: Map, request: Map) -> Answer:
    form = ANSWER_TO[asked := request["type"]]
    expected = str(form.__struct_config__.tag)
    kind, answered, wanted = message.get("type"), message.get("id"), request["id"]
    if kind == "error":
        raise _gave_up(_convert(message, _Error, kind).message)
    if type(answered) is int and answered != wanted:
        raise bad_message(
            f"its answer has id {answered}, but must repeat the request's id, {wanted}"
        )
    if kind != expected:
        raise bad_message(f"it answered `{asked}` with the type {quote(kind)}, not {expected!r}")
    if form is not Answers:
        return _convert(message, form, expected)
    answers, requests = _convert(message, _Unopened, expected).answers, request["messages"]
    if len(answers) != len(requests):
        raise bad_message(f"it sent {len(answers)} answers to a batch of {len(requests)} messages")
    return Answers(wanted, tuple(map(_read_answer, answers, requests)))  # type: ignore[arg-type]


def _convert(value: Any, form: type[T], kind: str, within: str = "") -> T:
    """Return `value` as a `form`, or raise the fault that names its wrong field."""
    try:
        return msgspec.convert(value, form)
    except msgspec.ValidationError as error:
        place, problem = split_error(error)
    field = ".".join(filter(None, (within, place)))
    if missing := re.fullmatch(r"it lacks the key `(\w+)`", problem):
        raise bad_message(f"its `{kind}` lacks the field {f'{field}.{missing[1]}'.lstrip('.')}")
    for key in re.findall(r"\w+", place):
        value = value[int(key) if key.isdigit() else key]
    if re.fullmatch(r"actions\[\d\](\.type)?", place):
        problem = f"an action is a map whose type is one of {', '.join(codec.ACTIONS)}"
    problem = problem.replace("`object`", "`map`")
    raise bad_message(f"in its `{kind}`, {field or 'the map'} is {quote(value)}: {problem}")


def _gave_up(reason: str) -> BotError:
    return BotError("crash", f"it gave up: {one_line(reason, 500)}")


def _belongs(answer: Answer, request: Map) -> bool:
    if answer.id != request["id"] or type(answer) is not ANSWER_TO[request["type"]]:
        return False
    if type(answer) is not Answers:
        return True
    answers, requests = answer.answers, request["messages"]
    return len(answers) == len(requests) and all(map(_belongs, answers, requests))


def unpack(payload: bytes) -> dict[str, Any]:
    """Return a frame as plain values. Raises `BotError` unless it is one msgpack map."""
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
    if quote(b"type") in message:
        raise bad_message("the keys of a message must be strings, not binary")
    return message


def _map(pairs: Iterable[tuple[Any, Any]]) -> dict[Any, Any]:
    """Make keys text, as an unknown key may be anything, even what Python cannot hash."""
    return {key if isinstance(key, str) else quote(key): value for key, value in pairs}


def _extension(code: int, data: bytes) -> object:
    """msgpackr writes JavaScript's `undefined` so."""
    return None if (code, data) == (0, b"\0") else msgpack.ExtType(code, data)


_UNREADABLE: dict[type[Exception], str] = {
    msgpack.OutOfData: "it is cut off",
    msgpack.ExtraData: "more bytes follow the first value",
    msgpack.FormatError: "it holds a byte that msgpack does not use",
    msgpack.StackError: "it is nested too deeply",
}
