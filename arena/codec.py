"""Game values to and from msgpack and JSON, all derived from the classes of `arena.game`.

A field that has a default is left out while it has that value, so a new one changes no old bytes.
The pydantic models of `arena_protocol` say the same independently, and tests hold the two equal.
"""

from collections.abc import Iterable, Mapping
from dataclasses import MISSING, Field, fields, is_dataclass
from functools import lru_cache, reduce
from operator import index, or_
from typing import Any, cast, get_args

import msgspec
from msgspec import Struct
from msgspec.structs import astuple

from arena.game import Action, Event, Rules, Setup, Side, State, Unit

Map = dict[str, Any]

ACTIONS: dict[str, type[Action]] = {kind.type: kind for kind in get_args(Action)}
EVENTS: dict[str, type[Event]] = {kind.type: kind for kind in get_args(Event)}


def struct_of(kind: Any, types: Mapping[Any, Any], **config: Any) -> Any:
    """Return a struct with the fields of an action. `types` replaces the types of fields."""
    members = [(field.name, types.get(field.type, field.type)) for field in fields(kind)]
    return msgspec.defstruct(kind.__name__, members, tag=kind.type, **config)


def union_of(structs: Iterable[Any]) -> Any:
    """Return the type that is any of these."""
    return reduce(or_, structs)


class _UnitStruct(Struct, omit_defaults=True, gc=False):
    id: int
    side: Side
    kind: str = msgspec.field(name="class")
    hp: int
    x: int
    y: int
    bar: int
    mp: int = 0
    effects: Mapping[str, int] = {}
    hidden: bool = False


class StateStruct(Struct, gc=False):
    """A state as a message has it: without the rules, and with each unit's class by name."""

    turn: int
    tick: int
    active: int
    moved: bool
    attacked: bool
    inactive_turns: int
    units: list[_UnitStruct]


def state_struct(state: State) -> StateStruct:
    """Return a state in the form that msgspec packs for a message."""
    units = [
        _UnitStruct(u.id, u.side, u.kind.name, u.hp, u.x, u.y, u.bar, u.mp, u.effects, u.hidden)
        for u in state.units
    ]
    return StateStruct(
        state.turn,
        state.tick,
        state.active,
        state.moved,
        state.attacked,
        state.inactive_turns,
        units,
    )


def state_of(rules: Rules, struct: StateStruct) -> State:
    """Return the state that a message gives under these rules."""
    units = [
        Unit(u.id, u.side, rules.classes[u.kind], u.hp, u.x, u.y, u.bar, u.mp, u.effects, u.hidden)
        for u in struct.units
    ]
    return State(rules, tuple(units), *astuple(struct)[:-1])


def dump_state(state: State) -> Map:
    """Return a state as plain values, without its rules."""
    return dict(msgspec.to_builtins(state_struct(state)))


def load_state(rules: Rules, data: Map) -> State:
    """Undo `dump_state`. Raises `ValueError` if a value has the wrong type."""
    return state_of(rules, msgspec.convert(data, StateStruct))


def dump_events(events: Iterable[Event]) -> list[Map]:
    """Return events as plain values, with lists for their tuples."""
    return list(msgspec.msgpack.decode(msgspec.msgpack.encode(list(events))))


def load_event(data: Map) -> Event:
    """Return the event that plain values give. Raises `ValueError` if they give none."""
    return cast(Event, msgspec.convert(data, _kind(EVENTS, data)))


def dump_action(action: Action) -> Map:
    """Return an action as plain values. Raises `TypeError` for anything else."""
    if not isinstance(action, Action):
        raise TypeError(f"an action is one of {', '.join(_SPELT)}, not {action!r}")
    dumped: Map = {"type": action.type}
    for name, check in _ARGUMENTS[action.type]:
        dumped[name] = check(getattr(action, name))
    return dumped


# `index` takes NumPy's integers and refuses floats.
_ARGUMENTS: dict[str, list[tuple[str, Any]]] = {
    name: [(field.name, index if field.type is int else field.type) for field in fields(kind)]
    for name, kind in ACTIONS.items()
}
_SPELT = [f"{kind.__name__}({', '.join(kind.__match_args__)})" for kind in ACTIONS.values()]


def load_action(data: Map) -> Action:
    """Undo `dump_action`. Raises `ValueError` if the values give no action."""
    return cast(Action, msgspec.convert(data, _kind(ACTIONS, data)))


def _kind(table: Mapping[str, Any], data: Map) -> Any:
    if data["type"] not in table:
        raise ValueError(f"the type {data['type']!r} is not one of {', '.join(table)}")
    return table[data["type"]]


_NAMED = "classes", "abilities"  # tables in which a value's name is its key


def dump_rules(rules: Rules) -> Map:
    """Return a rule set as plain values, which the caller may change."""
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
    """Undo `dump_rules`. Raises `ValueError` if the values give no rule set."""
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
        return {
            field.name: _plain(member)
            for field in fields(value)
            if field.compare and (member := getattr(value, field.name)) != _default(field)
        }
    if isinstance(value, Mapping):
        return {key: _plain(member) for key, member in value.items()}
    return [*map(_plain, value)] if isinstance(value, tuple | list) else value


def dump_setup(setup: Setup) -> Map:
    """Return a setup with every key, even at its default, as digests and stored games have it."""
    dumped: Map = msgspec.json.decode(msgspec.json.encode(setup))
    return {"name": setup.name, **dumped}


def load_setup(data: Map) -> Setup:
    """Undo `dump_setup`. Raises `ValueError` if a value has the wrong type."""
    return msgspec.convert(data, Setup)
