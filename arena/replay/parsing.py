"""What a replay file may hold.

It is decoded straight into its types and unknown keys are skipped, so that whatever it holds, it
takes time and memory in proportion to its size.
"""

import re
from functools import reduce
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Raw, Struct

from arena import codec
from arena.errors import Invalid
from arena.game import (
    Attacked,
    Casted,
    Dice,
    Event,
    Lost,
    Moved,
    Outcome,
    Rules,
    RulesError,
    Setup,
    Side,
    Sighted,
    Waited,
    apply,
)
from arena.game.limits import MAX_TURNS
from arena.game.play import opening
from arena.game.rules import has_only_classic_mechanics
from arena.replay.record import Fault, FaultKind, GameRecord, Player, Replay, SavedReplay, Stage
from arena.text import one_line, quote, split_error

_LARGEST = 2**53
_RULES_BYTES = 500_000  # many times those of the largest rule set

_Count = Annotated[int, Meta(ge=0, le=_LARGEST)]
_TurnKey = Annotated[str, Meta(pattern=r"^(0|[1-9][0-9]{0,8})\Z")]
_FOR_EACH_TURN = Meta(max_length=MAX_TURNS + 1)


class _Player(Struct):
    bot: str
    name: str
    version: str | None = None
    options: dict[str, bool | int | float | str] = {}


class _Bots(Struct):
    left: _Player
    right: _Player


class _Fault(Struct):
    side: Side
    kind: FaultKind
    stage: Stage
    turn: _Count
    detail: str = ""
    output: str = ""


class _Head(Struct):
    format: Annotated[int, Meta(ge=1)]


class _File(_Head):
    rules: Raw
    setup: Setup
    seed: _Count
    bots: _Bots
    events: list[Event]
    outcome: Outcome | None
    faults: list[_Fault] = []
    notes: Annotated[dict[_TurnKey, str], _FOR_EACH_TURN] = {}
    placed: Annotated[list[Side], Meta(max_length=2)] = []
    micros: Annotated[list[_Count], _FOR_EACH_TURN] = []
    output: dict[Side, str] = {}
    digest: Annotated[str, Meta(pattern=r"^[0-9a-fA-F]{64}\Z")] | None = None


class _RuleTables(Struct):
    """What `codec.load_rules` takes for granted."""

    classes: dict[str, dict[str, Any]]
    abilities: dict[str, dict[str, Any]] = {}


def parse_replay(content: bytes, newest: int) -> Replay:
    """Read a file's bytes. Raises `Invalid` unless they are a replay of a format up to `newest`."""
    try:
        if (version := msgspec.json.decode(content, type=_Head).format) > newest:
            raise Invalid(
                f"the replay has format {quote(version)}, and this arena reads up to {newest}. "
                "Upgrade atb-arena."
            )
        file = msgspec.json.decode(content, type=_File)
        record = _record(file)
    except msgspec.ValidationError as error:
        place, problem = split_error(error)
        raise Invalid(f"{place or 'not a replay'}: {problem}") from None
    except msgspec.DecodeError as error:
        offset = re.search(r" \(byte (\d+)\)$", str(error))
        line = 1 + content.count(b"\n", 0, int(offset[1]) if offset else None)
        raise Invalid(f"not valid JSON in line {line}: {error}") from None
    except RecursionError:
        raise Invalid("a value is nested too deeply") from None
    except RulesError as error:
        raise Invalid(one_line(str(error), 400)) from None
    bots: dict[Side, Player] = {
        "left": Player(*msgspec.structs.astuple(file.bots.left)),
        "right": Player(*msgspec.structs.astuple(file.bots.right)),
    }
    if file.digest is None:
        return Replay(bots, record)
    return SavedReplay(bots, record, bytes.fromhex(file.digest))


def _rules(content: Raw) -> Rules:
    if len(content) > _RULES_BYTES:
        raise Invalid("rules holds far more values than any game has")
    try:
        msgspec.json.decode(content, type=_RuleTables)
        written = msgspec.json.decode(content)
        written.pop("legend", None)  # a field of `Rules`, but no key of the format
        return codec.load_rules(written)
    except msgspec.ValidationError as error:
        place, problem = split_error(error)
        raise Invalid(f"rules.{place}: {problem}" if place else f"rules: {problem}") from None


def _record(file: _File) -> GameRecord:
    record = GameRecord(
        _rules(file.rules),
        file.setup,
        file.seed,
        file.events,
        file.outcome,
        faults=[Fault(*msgspec.structs.astuple(fault)) for fault in file.faults],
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
        for number, event in enumerate(record.events):
            if flaw := _flaw_in(event, record.rules, len(state.units), file.format):
                raise Invalid(f"events[{number}] {flaw}")
        record.turns = reduce(apply, record.events, state).turn
    return record


def _flaw_in(event: Event, rules: Rules, units: int, version: int) -> str | None:
    """Say why an event cannot be shown, if it cannot."""
    if isinstance(event, Sighted | Lost):
        return f"is `{event.type}`, but a replay holds no side's view"
    for part in event, *getattr(event, "hits", ()):
        for key, value in msgspec.structs.asdict(part).items():
            if isinstance(value, int) and not 0 <= value <= _LARGEST:
                return f"has the {key} {quote(value)}, which must be from 0 to 2^53"
        if part.unit >= units:
            return f"names unit {part.unit}; the units are 0 to {units - 1}"
    if isinstance(event, Waited) and not event.ticks:
        return "waits 0 ticks, but a wait is at least 1"
    if isinstance(event, Moved | Attacked | Casted):
        if not (square := event.square):
            return f"lacks the key {'x' if event.x is None else 'y'!r}"
        if square[0] >= rules.width or square[1] >= rules.height:
            return f"names {list(square)}, off the {rules.width}×{rules.height} board"
    return _flaw_in_hits(event, rules, version) if isinstance(event, Attacked | Casted) else None


def _flaw_in_hits(event: Attacked | Casted, rules: Rules, version: int) -> str | None:
    if not event.hits:
        return "has no hits"
    if isinstance(event, Attacked) and not all(hit.damage for hit in event.hits):
        return "has a hit of 0, but an attack's damage is at least 1"
    if version == 1 and any(hit.critical for hit in event.hits):
        return "has a critical hit, which needs format 2"
    if isinstance(event, Casted) and event.ability not in rules.abilities:
        return f"names the unknown ability {quote(event.ability)}"
    return None
