"""Holds a message to the protocol's models, and says in a sentence what is wrong with it."""

from typing import Any, TypeVar

import msgspec
from pydantic import ValidationError

from arena.codec import Map
from arena.referee.messages import (
    ANSWER_TO,
    Act,
    Answer,
    Answers,
    BotError,
    Hello,
    Placement,
    Ready,
    bad_message,
)
from arena.text import complaint, one_line, quote
from arena_protocol import VERSION, from_bot
from arena_protocol.base import Integer, Model

M = TypeVar("M", bound=Model)


class _Envelope(Model):
    """`answers`, unopened: each answer is then read against its own request."""

    id: Integer
    answers: list[dict[str, Any]]


_MODELS: dict[type[Answer], type[Model]] = {
    Ready: from_bot.Ready,
    Placement: from_bot.Placement,
    Act: from_bot.Act,
    Answers: _Envelope,
}


def validate_hello(message: dict[str, Any]) -> Hello:
    if message.get("type") == "error":
        reason = message.get("message")
        raise _gave_up(reason if isinstance(reason, str) else quote(reason))
    if message.get("type") == "hello" and message.get("protocol", VERSION) != VERSION:
        spoken = quote(message["protocol"])
        raise bad_message(f"it speaks protocol {spoken}, and this arena speaks protocol {VERSION}")
    # Lua and PHP cannot tell an empty array from an empty map.
    mistaken: dict[str, object] = {"features": {}, "options": []}
    message = message | {key: None for key, empty in mistaken.items() if message.get(key) == empty}
    return msgspec.convert(
        _validate(from_bot.Hello, message, "hello").model_dump(exclude_none=True), Hello
    )


def validate_answer(message: Map, request: Map) -> Answer:
    form = ANSWER_TO[asked := request["type"]]
    expected = str(form.__struct_config__.tag)
    kind, answered, wanted = message.get("type"), message.get("id"), request["id"]
    if kind == "error":
        raise _gave_up(_validate(from_bot.Error, message, "error").message)
    if type(answered) is int and answered != wanted:
        raise bad_message(
            f"its answer has id {answered}, but must repeat the request's id, {wanted}"
        )
    if kind != expected:
        raise bad_message(f"it answered `{asked}` with the type {quote(kind)}, not {expected!r}")
    valid = _validate(_MODELS[form], message, expected)
    if not isinstance(valid, _Envelope):
        return msgspec.convert(valid.model_dump(), form)
    answers, requests = valid.answers, request["messages"]
    if len(answers) != len(requests):
        raise bad_message(f"it sent {len(answers)} answers to a batch of {len(requests)} messages")
    return Answers(valid.id, tuple(map(validate_answer, answers, requests)))  # type: ignore[arg-type]


def _validate(model: type[M], message: dict[str, Any], kind: str) -> M:
    try:
        return model.model_validate(message)
    except ValidationError as invalid:
        error = invalid.errors(include_url=False)[0]
    field = one_line(".".join(str(part) for part in error["loc"]), 80)
    if error["type"] == "missing":
        raise bad_message(f"its `{kind}` lacks the field {field}")
    rule = "it should be a map" if error["type"] == "model_type" else complaint(error["msg"])
    raise bad_message(f"in its `{kind}`, {field} is {quote(error['input'])}: {one_line(rule)}")


def _gave_up(reason: str) -> BotError:
    return BotError("crash", f"it gave up: {one_line(reason, 500)}")
