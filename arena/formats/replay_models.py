"""What a replay file may hold. It imports pydantic, so import it late."""

import re
from collections.abc import Sequence
from functools import reduce
from typing import Annotated, Any, cast

import msgspec
from pydantic import Field, ValidationError, ValidatorFunctionWrapHandler, WrapValidator

from arena.errors import SetupError
from arena.formats import wire
from arena.formats.record import Fault, FaultKind, GameRecord, Player, Stage, load_setup
from arena.formats.replay_json import FEW, load_json, too_many
from arena.formats.text import one_line, quote
from arena.game import Attacked, Dice, Moved, Outcome, RulesError, Side, apply
from arena.game.board import SIDES
from arena.game.outcome import Reason, Winner
from arena.game.play import opening
from arena_protocol.base import Model, Square
from arena_protocol.from_referee import Count, Event, Rules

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


def _plain(value: Any) -> Any:
    return msgspec.to_builtins(value) if isinstance(value, msgspec.Struct) else value


def _load_event(value: Any, check: ValidatorFunctionWrapHandler) -> object:
    """Each model is dropped at once: a long game's would take twenty times the size of its file."""
    hits = value.get("hits") if isinstance(value, dict) else getattr(value, "hits", None)
    if isinstance(hits, list) and len(hits) > FEW:
        raise too_many("events")
    check(fields := _plain(value))
    return wire.load_events([fields])[0]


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
        raise SetupError(f"not valid JSON: {error}") from None
    _check_format(data, newest)
    try:
        file = _File.model_validate(data)
    except ValidationError as error:
        if not cut or error.errors()[0]["type"] != "too_long":  # its count would be of the start
            raise SetupError(_explain(data, error)) from None
    if cut:
        raise too_many(cut[0])
    del data
    try:
        record = _build(file)
    except RulesError as error:
        raise SetupError(one_line(str(error), 400)) from None
    bots = {side: Player(**getattr(file.bots, side).model_dump()) for side in SIDES}
    return bots, record, bytes.fromhex(file.digest) if file.digest else None


def _check_format(data: object, newest: int) -> None:
    if not isinstance(data, dict) or "format" not in data:
        raise SetupError("not a replay, which is a JSON object with the key 'format'")
    found = data["format"]
    if type(found) is not int or found < 1:
        raise SetupError(f"format is {quote(found)}, but must be a whole number from 1")
    if found > newest:
        raise SetupError(
            f"the replay has format {quote(found)}, and this arena reads up to {newest}. "
            "Upgrade atb-arena."
        )


def _build(file: _File) -> GameRecord:
    record = GameRecord(
        wire.load_rules(file.rules.model_dump()),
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
    record.setup.check(record.rules)
    if record.events:
        state = opening(record.rules, record.setup, Dice(record.seed))
        _check_events(record, len(state.units))
        record.turns = reduce(apply, record.events, state).turn
    return record


def _check_events(record: GameRecord, units: int) -> None:
    width, height = record.rules.width, record.rules.height
    for number, event in enumerate(record.events):
        hits = event.hits if isinstance(event, Attacked) else ()
        if (unit := max([event.unit, *(hit.unit for hit in hits)])) >= units:
            raise SetupError(f"events[{number}] names unit {unit}; the units are 0 to {units - 1}")
        if isinstance(event, Moved | Attacked) and not (event.x < width and event.y < height):
            raise SetupError(
                f"events[{number}] names [{event.x}, {event.y}], off the {width}×{height} board"
            )


def _explain(data: object, error: ValidationError) -> str:
    first = error.errors(include_url=False)[0]
    kind, keys = first["type"], first["loc"]
    if kind == "missing":
        return f"{_place(data, keys[:-1]) or 'the replay'} lacks the key {keys[-1]!r}"
    why = {
        "model_type": "input should be an object",
        "model_attributes_type": "input should be an object",
        "union_tag_invalid": "its type should be began, moved, attacked, ended or waited",
        "union_tag_not_found": "it lacks the key 'type'",
    }.get(kind) or first["msg"][:1].lower() + first["msg"][1:]
    verb = "has the key" if keys[-1:] == ("[key]",) else "is"
    place = _place(data, keys if verb == "is" else keys[:-2])
    return f"{place} {verb} {quote(first['input'])}: {why}"


def _place(data: Any, keys: Sequence[str | int]) -> str:
    """`events[3].hits[0].damage`, without pydantic's labels for the branches of a union."""
    place = ""
    for key in keys:
        data = _plain(data)
        if isinstance(data, list) and isinstance(key, int):
            place, data = f"{place}[{key}]", data[key]
        elif isinstance(data, dict) and key in data:
            plain = re.fullmatch(r"\w{1,80}", str(key))
            place, data = f"{place}.{key if plain else quote(key)}", data[key]
    return place.removeprefix(".")
