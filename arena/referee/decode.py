"""From a bot's bytes to a validated message, or a sentence that says what is wrong with them."""

from typing import Any, TypeVar

import msgpack
import msgspec
from pydantic import ValidationError

from arena.formats.text import one_line, quote
from arena.formats.wire import Map
from arena.referee.answers import Act, Answer, Answers, Placement, Ready
from arena.referee.faults import BotError
from arena_protocol import MAX_BOT_MESSAGE, VERSION, from_bot
from arena_protocol.base import Integer, Model

M = TypeVar("M", bound=Model)


class _Envelope(Model):
    """`answers`, unopened: each answer is then read against its own request."""

    id: Integer
    answers: list[dict[str, Any]]


_ANSWERS: dict[str, tuple[type[Answer], type[Model]]] = {
    "start": (Ready, from_bot.Ready),
    "place": (Placement, from_bot.Placement),
    "turn": (Act, from_bot.Act),
    "result": (Ready, from_bot.Ready),
    "batch": (Answers, _Envelope),
}

_decode_plain = msgspec.msgpack.Decoder(Answer).decode


def read_frame(frame: bytes, request: Map) -> Answer:
    """The answer to `request`. The protocol's models judge whatever is not plainly right."""
    try:
        answer: Answer = _decode_plain(frame)
        if _belongs(answer, request):
            return answer
    except (ValueError, RecursionError):
        pass
    return read_answer(unpack(frame), request)


def _belongs(answer: Answer, request: Map) -> bool:
    if answer.id != request["id"] or type(answer) is not _ANSWERS[request["type"]][0]:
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


def read_hello(message: dict[str, Any]) -> from_bot.Hello:
    if message.get("type") == "error":
        reason = message.get("message")
        raise _gave_up(reason if isinstance(reason, str) else quote(reason))
    if message.get("type") == "hello" and message.get("protocol", VERSION) != VERSION:
        spoken = quote(message["protocol"])
        raise _bad(f"it speaks protocol {spoken}, and this arena speaks protocol {VERSION}")
    return _validate(from_bot.Hello, message, "hello")


def read_answer(message: Map, request: Map) -> Answer:
    form, model = _ANSWERS[asked := request["type"]]
    expected = str(form.__struct_config__.tag)
    kind, answered, wanted = message.get("type"), message.get("id"), request["id"]
    if kind == "error":
        raise _gave_up(_validate(from_bot.Error, message, "error").message)
    if type(answered) is int and answered != wanted:
        raise _bad(f"its answer has id {answered}, but must repeat the request's id, {wanted}")
    if kind != expected:
        raise _bad(f"it answered `{asked}` with the type {quote(kind)}, not {expected!r}")
    valid = _validate(model, message, expected)
    if not isinstance(valid, _Envelope):
        return msgspec.convert(valid.model_dump(), form)
    answers, requests = valid.answers, request["messages"]
    if len(answers) != len(requests):
        raise _bad(f"it sent {len(answers)} answers to a batch of {len(requests)} messages")
    return Answers(valid.id, tuple(map(read_answer, answers, requests)))  # type: ignore[arg-type]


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
