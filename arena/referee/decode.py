"""From a bot's bytes to its message.

A frame that is plainly right is taken as it is. Any other goes to `validation`, which is imported
only then: pydantic would add a third to a worker's start-up.
"""

from collections.abc import Iterable
from typing import Any

import msgpack
import msgspec

from arena.formats.text import quote
from arena.formats.wire import Map
from arena.referee.answers import ANSWER_TO, Answer, Answers, Hello
from arena.referee.faults import bad_message
from arena_protocol import MAX_BOT_MESSAGE

_decode_answer = msgspec.msgpack.Decoder(Answer).decode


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
