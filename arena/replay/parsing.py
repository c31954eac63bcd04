"""What a replay file may hold. It imports pydantic, so import it late."""

import re
from contextlib import suppress
from functools import reduce
from itertools import islice
from typing import Annotated, Any, cast, get_args

import msgspec
from pydantic import BaseModel, Field, ValidationError, ValidatorFunctionWrapHandler, WrapValidator
from pydantic_core import from_json

from arena import codec
from arena.codec import load_setup
from arena.errors import Invalid, SetupError
from arena.game import (
    Attacked,
    Casted,
    Dice,
    Lost,
    Moved,
    Outcome,
    RulesError,
    Side,
    Sighted,
    apply,
)
from arena.game import Event as GameEvent
from arena.game.board import SIDES
from arena.game.limits import MAX_TURNS
from arena.game.outcome import Reason, Winner
from arena.game.play import opening
from arena.game.rules import has_only_classic_mechanics
from arena.replay.record import Fault, FaultKind, GameRecord, Player, Stage
from arena.text import complaint, one_line, place_in, quote
from arena_protocol.base import Model, Square
from arena_protocol.from_referee import Count, Event, Rules

FEW = 20_000  # strings, brackets and commas: several times those of the largest rule set
_SMALL_BYTES, _START_BYTES = 1_000_000, 20_000
_LONG: dict[str, Any] = {"events": list[GameEvent], "notes": dict[str, str]}
_TOKEN = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|[\[{,]')


def too_many(place: str) -> SetupError:
    return Invalid(f"{place or 'the file'} holds far more values than any game has")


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


_FIRST_ERROR = Field(fail_fast=True)
_TurnKey = Annotated[str, Field(pattern=r"^(0|[1-9][0-9]{0,8})$")]


class _Team(Model):
    lineup: Annotated[list[str], _FIRST_ERROR]
    squares: Annotated[list[Square], _FIRST_ERROR] | None = None
    bars: Annotated[list[Count], _FIRST_ERROR] | None = None


class _Setup(Model):
    name: str = ""
    left: _Team
    right: _Team


class _Player(Model):
    bot: str
    name: str
    version: str | None = None
    options: dict[str, bool | int | float | str] = Field(default_factory=dict)


class _Bots(Model):
    left: _Player
    right: _Player


class _Outcome(Model):
    winner: Winner
    reason: Reason


class _Fault(Model):
    side: Side
    kind: FaultKind
    stage: Stage
    turn: Count
    detail: str = ""
    output: str = ""


def _load_event(value: Any, check: ValidatorFunctionWrapHandler) -> object:
    """Each model is dropped at once: a long game's would take twenty times the size of its file."""
    hits = value.get("hits") if isinstance(value, dict) else getattr(value, "hits", None)
    if isinstance(hits, list | tuple) and len(hits) > FEW:
        raise too_many("events")
    fields = codec.dump_events([value])[0] if isinstance(value, msgspec.Struct) else value
    check(fields)
    return codec.load_event(fields)


class _File(Model):
    format: int
    rules: Rules
    setup: _Setup
    seed: Count
    bots: _Bots
    events: Annotated[list[Annotated[Event, WrapValidator(_load_event)]], _FIRST_ERROR]
    outcome: _Outcome | None
    faults: Annotated[list[_Fault], _FIRST_ERROR] = Field(default_factory=list)
    notes: dict[_TurnKey, str] = Field(default_factory=dict)
    placed: Annotated[list[Side], Field(max_length=2)] = Field(default_factory=list)
    micros: Annotated[list[Count], _FIRST_ERROR] = Field(default_factory=list)
    output: dict[Side, str] = Field(default_factory=dict)
    digest: Annotated[str, Field(pattern=r"^[0-9a-fA-F]{64}$")] | None = None


def parse_replay(
    content: bytes, newest: int
) -> tuple[dict[Side, Player], GameRecord, bytes | None]:
    """The players, the game and the digest, if the file has one."""
    try:
        data, cut = load_json(content, _File)
    except ValueError as error:
        raise Invalid(f"not valid JSON: {error}") from None
    _check_format(data, newest)
    try:
        file = _File.model_validate(data)
    except ValidationError as error:
        if not cut or error.errors()[0]["type"] != "too_long":  # its count would be of the start
            raise Invalid(_explain(data, error)) from None
    if cut:
        raise too_many(cut[0])
    del data
    try:
        record = _build(file)
    except RulesError as error:
        raise Invalid(one_line(str(error), 400)) from None
    bots = {side: Player(*getattr(file.bots, side).model_dump().values()) for side in SIDES}
    return bots, record, bytes.fromhex(file.digest) if file.digest else None


def _check_format(data: object, newest: int) -> None:
    if not isinstance(data, dict) or "format" not in data:
        raise Invalid("not a replay, which is a JSON object with the key 'format'")
    found = data["format"]
    if type(found) is not int or found < 1:
        raise Invalid(f"format is {quote(found)}, but must be a whole number from 1")
    if found > newest:
        raise Invalid(
            f"the replay has format {quote(found)}, and this arena reads up to {newest}. "
            "Upgrade atb-arena."
        )


def _build(file: _File) -> GameRecord:
    record = GameRecord(
        codec.load_rules(file.rules.model_dump(exclude_defaults=True)),
        load_setup(file.setup.model_dump()),
        file.seed,
        cast("list[Any]", file.events),
        None if file.outcome is None else Outcome(file.outcome.winner, file.outcome.reason),
        faults=[Fault(**fault.model_dump()) for fault in file.faults],
        notes={int(turn): note for turn, note in file.notes.items()},
        micros=file.micros,
        placed=file.placed,
        output=file.output,
    )
    if file.format == 1 and not has_only_classic_mechanics(record.rules):
        raise Invalid("format is 1, but rules with a map, luck, MP, abilities or fog need 2")
    record.setup.check(record.rules)
    if record.events:
        state = opening(record.rules, record.setup, Dice(record.seed))
        _check_events(record, len(state.units), file.format)
        record.turns = reduce(apply, record.events, state).turn
    return record


def _check_events(record: GameRecord, units: int, version: int) -> None:
    width, height = record.rules.width, record.rules.height
    for number, event in enumerate(record.events):
        place = f"events[{number}]"
        hits = event.hits if isinstance(event, Attacked | Casted) else ()
        if (unit := max([event.unit, *(hit.unit for hit in hits)])) >= units:
            raise Invalid(f"{place} names unit {unit}; the units are 0 to {units - 1}")
        if isinstance(event, Attacked) and not all(hit.damage for hit in hits):
            raise Invalid(f"{place} has a hit of 0, but an attack's damage is at least 1")
        if version == 1 and any(hit.critical for hit in hits):
            raise Invalid(f"{place} has a critical hit, which needs format 2")
        if isinstance(event, Sighted | Lost):
            raise Invalid(f"{place} is `{event.type}`, but a replay holds no side's view")
        if isinstance(event, Casted) and event.ability not in record.rules.abilities:
            raise Invalid(f"{place} names the unknown ability {quote(event.ability)}")
        if isinstance(event, Moved | Attacked | Casted):
            if not (square := event.square):
                raise Invalid(f"{place} lacks the key {'x' if event.x is None else 'y'!r}")
            if square[0] >= width or square[1] >= height:
                raise Invalid(f"{place} names {list(square)}, off the {width}×{height} board")


def _explain(data: object, error: ValidationError) -> str:
    first = error.errors(include_url=False)[0]
    kind, keys = first["type"], first["loc"]
    if kind == "missing":
        return (
            f"{place_in(data, keys[:-1], tables=False) or 'the replay'} lacks the key {keys[-1]!r}"
        )
    why = {
        "model_type": "input should be an object",
        "model_attributes_type": "input should be an object",
        "union_tag_invalid": f"its type should be one of {', '.join(codec.EVENTS)}",
        "union_tag_not_found": "it lacks the key 'type'",
    }.get(kind) or complaint(first["msg"])
    verb = "has the key" if keys[-1:] == ("[key]",) else "is"
    place = place_in(data, keys if verb == "is" else keys[:-2], tables=False)
    return f"{place} {verb} {quote(first['input'])}: {why}"
