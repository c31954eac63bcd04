"""A replay file's JSON as Python values, in memory proportionate to the file.

A parser spends 25 bytes on each byte of `[[],[],…]`. So whatever holds many values is taken apart
by its keys, or decoded as the one type that it may have. Failing that, only its start is read.
"""

import re
from contextlib import suppress
from itertools import islice
from typing import Any, get_args

import msgspec
from pydantic import BaseModel
from pydantic_core import from_json

from arena.errors import SetupError
from arena.formats.shapes import AnyEvent
from arena.game.rules import MAX_TURNS

FEW = 20_000  # strings, brackets and commas: several times those of the largest rule set
_SMALL_BYTES, _START_BYTES = 1_000_000, 20_000
_LONG: dict[str, Any] = {"events": list[AnyEvent], "notes": dict[str, str]}
_TOKEN = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|[\[{,]')


def too_many(place: str) -> SetupError:
    return SetupError(f"{place or 'the file'} holds far more values than any game has")


def load_json(content: bytes, model: type[BaseModel]) -> tuple[Any, list[str]]:
    """The value, and the places that were cut short. Raises `ValueError` unless it is JSON."""
    if _few(content):
        return _parse(content), []
    try:
        whole = msgspec.json.decode(content, type=msgspec.Raw)
    except (msgspec.DecodeError, RecursionError) as error:
        _parse(content, whole=_affordable(content))  # whose error has the line
        raise ValueError(error) from None
    cut: list[str] = []
    return _load(whole, model, "", cut), cut


def _load(raw: msgspec.Raw, kind: Any, place: str, cut: list[str]) -> Any:
    with suppress(msgspec.ValidationError):
        if place in _LONG:
            value = msgspec.json.decode(raw, type=_LONG[place])
            if place == "events" or len(value) <= MAX_TURNS + 1:
                return value
            del value
        for model in get_args(kind) if type(None) in get_args(kind) else (kind,):
            if fields := getattr(model, "model_fields", None):
                known = msgspec.defstruct("Known", [(key, msgspec.Raw, None) for key in fields])
                parts = msgspec.structs.asdict(msgspec.json.decode(raw, type=known))
                return {
                    key: _load(part, fields[key].annotation, f"{place}.{key}".lstrip("."), cut)
                    for key, part in parts.items()
                    if part is not None
                }
    content = bytes(raw)
    if _few(content) or (place in ("events", "micros") and _affordable(content)):
        return _parse(content)
    cut.append(place)
    start = _parse(content, whole=False)
    if len(start) < 2:
        raise too_many(place)
    # The last item may be only a part of itself.
    return start[:-1] if isinstance(start, list) else dict([*start.items()][:-1])


def _few(content: bytes) -> bool:
    return not any(islice(_TOKEN.finditer(content), FEW, None))


def _affordable(content: bytes) -> bool:
    """Small, or with no more values for its length than events have."""
    needed = max(24 * sum(map(content.count, b"[{")), 8 * content.count(b","))
    return len(content) <= _SMALL_BYTES or needed <= len(content)


def _parse(content: bytes, *, whole: bool = True) -> Any:
    """Unlike `json`, it bounds the nesting."""
    wanted = content if whole else content[:_START_BYTES]
    return from_json(wanted, allow_inf_nan=False, allow_partial=not whole)
