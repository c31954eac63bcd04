"""From a bot's bytes to a validated message, or a sentence that says what is wrong with them."""

from collections.abc import Sequence
from typing import Any, TypeVar

import msgpack
from pydantic import ValidationError

from arena.formats.text import one_line, quote
from arena.referee.faults import BotError
from arena_protocol import MAX_BOT_MESSAGE, VERSION
from arena_protocol.base import Integer, Model
from arena_protocol.from_bot import Act, Error, Hello, Placement, Ready

M = TypeVar("M", bound=Model)


class Envelope(Model):
    """`answers`, unopened: each answer is then read against its own request."""

    id: Integer
    answers: list[dict[str, Any]]


Answer = Ready | Placement | Act | Envelope

_ANSWERS: dict[str, tuple[str, type[Answer]]] = {
    "start": ("ready", Ready),
    "place": ("placement", Placement),
    "turn": ("act", Act),
    "result": ("ready", Ready),
    "batch": ("answers", Envelope),
}


def unpack(payload: bytes) -> dict[str, Any]:
    try:
        # msgpack allocates what a header claims. Skipping allocates nothing, and shows that
        # every array is as long as it claims to be.
        skipper = msgpack.Unpacker(max_buffer_size=MAX_BOT_MESSAGE)
        skipper.feed(payload)
        skipper.skip()
        message = msgpack.unpackb(payload)
    except (ValueError, OverflowError, msgpack.UnpackException) as error:
        why = _UNREADABLE.get(type(error)) or str(error)
        frame = f"{len(payload)} bytes, starting {payload[:16].hex(' ')}" if payload else "empty"
        raise _bad(f"its frame ({frame}) is not one msgpack map: {why}") from None
    if not isinstance(message, dict):
        raise _bad(f"it sent {quote(message)}, but a message must be a map")
    if bytes in map(type, message):
        raise _bad(f"the keys of a message must be strings, not binary: {quote(list(message))}")
    return message


_UNREADABLE: dict[type[Exception], str] = {
    msgpack.OutOfData: "it is cut off",
    msgpack.ExtraData: "more bytes follow the first value",
    msgpack.FormatError: "it holds a byte that msgpack does not use",
    msgpack.StackError: "it is nested too deeply",
}


def read_hello(message: dict[str, Any]) -> Hello:
    if message.get("type") == "error":
        reason = message.get("message")
        raise _gave_up(reason if isinstance(reason, str) else quote(reason))
    if message.get("type") == "hello" and message.get("protocol", VERSION) != VERSION:
        spoken = quote(message["protocol"])
        raise _bad(f"it speaks protocol {spoken}, and this arena speaks protocol {VERSION}")
    return _validate(Hello, message, "hello")


def read_answer(message: dict[str, Any], request: str, request_id: int) -> Answer:
    """The answer to the referee's message of type `request`."""
    expected, model = _ANSWERS[request]
    kind, answered = message.get("type"), message.get("id")
    if kind == "error":
        raise _gave_up(_validate(Error, message, "error").message)
    if type(answered) is int and answered != request_id:
        raise _bad(f"its answer has id {answered}, but must repeat the request's id, {request_id}")
    if kind != expected:
        raise _bad(f"it answered `{request}` with the type {quote(kind)}, not {expected!r}")
    return _validate(model, message, expected)


def read_batch(batch: Answer, requests: Sequence[dict[str, Any]]) -> list[Answer]:
    assert isinstance(batch, Envelope)
    if len(batch.answers) != len(requests):
        raise _bad(f"it sent {len(batch.answers)} answers to a batch of {len(requests)} messages")
    return [
        read_answer(answer, request["type"], request["id"])
        for answer, request in zip(batch.answers, requests, strict=True)
    ]


def _validate(model: type[M], message: dict[str, Any], kind: str) -> M:
    try:
        return model.model_validate(message)
    except ValidationError as invalid:
        error = invalid.errors(include_url=False)[0]
    field = one_line(".".join(str(part) for part in error["loc"]), 80)
    if error["type"] == "missing":
        raise _bad(f"its `{kind}` lacks the field {field}")
    rule = "it should be a map" if error["type"] == "model_type" else error["msg"]
    raise _bad(f"in its `{kind}`, {field} is {quote(error['input'])}: {one_line(rule)}")


def _bad(detail: str) -> BotError:
    return BotError("bad_message", detail)


def _gave_up(reason: str) -> BotError:
    return BotError("crash", f"it gave up: {one_line(reason, 500)}")
