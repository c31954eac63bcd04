"""Game values to and from msgpack and JSON, all derived from the classes of `arena.game`.

A field that has a default is left out while it has that value, so a new one changes no old bytes.
The pydantic models of `arena_protocol` say the same independently, and tests hold the two equal.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import MISSING, Field, fields, is_dataclass
from functools import lru_cache, reduce
from operator import attrgetter, index, or_
from types import GenericAlias
from typing import Any, cast, get_args, get_type_hints

import msgspec
from msgspec import NODEFAULT
from msgspec.structs import asdict, astuple

from arena.game import Action, Event, Hit, Rules, Setup, State, Unit
from arena.game.state import make_state
from arena.game.unit import FURTHER, make_unit

Map = dict[str, Any]

ACTIONS: dict[str, type[Action]] = {kind.type: kind for kind in get_args(Action)}
EVENTS: dict[str, type[Event]] = {kind.type: kind for kind in get_args(Event)}


def struct_of(kind: Any, types: Mapping[Any, Any], **config: Any) -> Any:
    """A struct with the fields of a dataclass, which msgspec packs at half the cost of a map.

    `types` replaces the types of fields.
    """
    members: list[Any] = []
    for one in fields(kind):
        default = NODEFAULT if one.default is MISSING else one.default
        members.append((one.name, types.get(one.type, one.type), default))
    config = {"tag": getattr(kind, "type", None), "omit_defaults": True, "gc": False, **config}
    return msgspec.defstruct(kind.__name__, members, **config)


def union_of(structs: Iterable[Any]) -> Any:
    return reduce(or_, structs)


_HITS = {tuple[Hit, ...]: GenericAlias(list, struct_of(Hit, {}))}
EventStruct = union_of(struct_of(kind, _HITS) for kind in EVENTS.values())
_Events: Any = msgspec.defstruct("Events", [("events", GenericAlias(list, EventStruct))])
_VALUES = get_type_hints(Unit) | {"kind": str, "effects": dict[str, int]}
_UnitStruct: Any = msgspec.defstruct(
    "Unit",
    [(name, kind, kind()) if name in FURTHER else (name, kind) for name, kind in _VALUES.items()],
    rename={"kind": "class"},
    omit_defaults=True,
    gc=False,
)
_values, _further = attrgetter(*Unit._fields), attrgetter(*FURTHER)
_PROGRESS = [*State.__annotations__.items()][2:]  # all but the rules and the units
StateStruct: Any = msgspec.defstruct(
    "State", [*_PROGRESS, ("units", GenericAlias(list, _UnitStruct))], gc=False
)


def event_structs(events: Sequence[Event]) -> list[object]:
    return list(msgspec.convert({"events": events}, _Events, from_attributes=True).events)


def dump_events(events: Iterable[Event]) -> list[Map]:
    return list(msgspec.to_builtins(event_structs(list(events))))


def load_event(data: Map) -> Event:
    return cast(Event, msgspec.convert(data, _kind(EVENTS, data)))


def state_struct(state: State) -> object:
    units = [_UnitStruct(*unit, **unit.__dict__) for unit in state.units]
    for unit in units:
        unit.kind = unit.kind.name
    return StateStruct(*state[2:], units)


def state_of(rules: Rules, struct: Any) -> State:
    """Uses the struct up."""
    *progress, units = astuple(struct)
    for unit in units:
        unit.kind = rules.classes[unit.kind]
    units = [
        Unit(**asdict(one)) if any(_further(one)) else make_unit(_values(one)) for one in units
    ]
    return make_state((rules, tuple(units), *progress))


def dump_state(state: State) -> Map:
    return dict(msgspec.to_builtins(state_struct(state)))


def load_state(rules: Rules, data: Map) -> State:
    return state_of(rules, msgspec.convert(data, StateStruct))


def dump_action(action: Action) -> Map:
    if not isinstance(action, Action):
        raise TypeError(f"an action is one of {', '.join(_SPELT)}, not {action!r}")
    dumped: Map = {"type": action.type}
    for name, check in _ARGUMENTS[action.type]:
        dumped[name] = check(getattr(action, name))
    return dumped


# `index` takes NumPy's integers and refuses floats.
_ARGUMENTS: dict[str, list[tuple[str, Any]]] = {
    name: [(one.name, index if one.type is int else one.type) for one in fields(kind)]
    for name, kind in ACTIONS.items()
}
_SPELT = [f"{kind.__name__}({', '.join(kind.__match_args__)})" for kind in ACTIONS.values()]


def load_action(data: Map) -> Action:
    return cast(Action, msgspec.convert(data, _kind(ACTIONS, data)))


def _kind(table: Mapping[str, Any], data: Map) -> Any:
    if data["type"] not in table:
        raise ValueError(f"the type {data['type']!r} is not one of {', '.join(table)}")
    return table[data["type"]]


_NAMED = "classes", "abilities"  # tables in which a value's name is its key


def dump_rules(rules: Rules) -> Map:
    return dict(msgspec.msgpack.decode(_packed_rules(rules, (*rules.classes, *rules.abilities))))


@lru_cache(maxsize=16)
def _packed_rules(rules: Rules, _order: tuple[str, ...]) -> bytes:
    """Each game needs them four times. Packed, so that every caller gets a copy."""
    dumped: Map = _plain(rules)
    for table in _NAMED:
        for values in dumped.get(table, {}).values():
            del values["name"]
    for name, stats in dumped["classes"].items() if rules.fog else ():
        stats["sight"] = rules.classes[name].sight  # so that no bot needs to know the default
    return msgspec.msgpack.encode(dumped)


def load_rules(data: Map) -> Rules:
    named = {
        table: {name: {**values, "name": name} for name, values in data.get(table, {}).items()}
        for table in _NAMED
    }
    try:
        return msgspec.convert({**data, **named}, Rules)
    except msgspec.ValidationError as error:
        raise error.__cause__ or error from None  # a `RulesError`, if the game refused it


def _default(field: Field[Any]) -> object:
    return field.default if field.default_factory is MISSING else field.default_factory()


def _plain(value: Any) -> Any:
    if isinstance(value, int | str):
        return value
    if is_dataclass(value):
        members = ((one, getattr(value, one.name)) for one in fields(value) if one.compare)
        return {one.name: _plain(member) for one, member in members if member != _default(one)}
    if isinstance(value, Mapping):
        return {key: _plain(member) for key, member in value.items()}
    return [*map(_plain, value)] if isinstance(value, tuple | list) else value


def dump_setup(setup: Setup) -> Map:
    """Every key is written, even at its default: digests and stored games have them all."""
    dumped: Map = msgspec.json.decode(msgspec.json.encode(setup))
    return {"name": setup.name, **dumped}


def load_setup(data: Map) -> Setup:
    return msgspec.convert(data, Setup)
