"""States and events in the protocol's shape, as structs: half the cost of maps to make and pack."""

from collections.abc import Iterable
from typing import Self

from msgspec import Struct

from arena.game import Attacked, Began, Ended, Event, Moved, Rules, Side, State, Waited
from arena.game.state import new_state, new_unit


class _Unit(Struct, gc=False, rename={"kind": "class"}):
    id: int
    side: Side
    kind: str
    hp: int
    x: int
    y: int
    bar: int


class StateShape(Struct, gc=False):
    turn: int
    tick: int
    active: int
    moved: bool
    attacked: bool
    inactive_turns: int
    units: list[_Unit]

    @classmethod
    def of(cls, state: State) -> Self:
        units = [
            _Unit(n, side, kind.name, hp, x, y, bar) for n, side, kind, hp, x, y, bar in state.units
        ]
        return cls(*state[2:], units)

    def load(self, rules: Rules) -> State:
        kinds = rules.classes
        units = [new_unit((u.id, u.side, kinds[u.kind], u.hp, u.x, u.y, u.bar)) for u in self.units]
        clock = self.turn, self.tick, self.active, self.moved, self.attacked, self.inactive_turns
        return new_state((rules, tuple(units), *clock))


class EventShape(Struct, gc=False):
    unit: int


class _Began(EventShape, tag="began"):
    ticks: int


class _Moved(EventShape, tag="moved"):
    x: int
    y: int


class _Hit(Struct, gc=False):
    unit: int
    damage: int


class _Attacked(EventShape, tag="attacked"):
    x: int
    y: int
    hits: list[_Hit]


class _Ended(EventShape, tag="ended"):
    bar: int


class _Waited(EventShape, tag="waited"):
    ticks: int


AnyEvent = _Began | _Moved | _Attacked | _Ended | _Waited


def event_shapes(events: Iterable[Event]) -> list[EventShape]:
    shapes: list[EventShape] = []
    for event in events:
        if type(event) is Began:
            shapes.append(_Began(event.unit, event.ticks))
        elif type(event) is Ended:
            shapes.append(_Ended(event.unit, event.bar))
        elif type(event) is Moved:
            shapes.append(_Moved(event.unit, event.x, event.y))
        elif type(event) is Attacked:
            hits = [_Hit(hit.unit, hit.damage) for hit in event.hits]
            shapes.append(_Attacked(event.unit, event.x, event.y, hits))
        elif type(event) is Waited:
            shapes.append(_Waited(event.unit, event.ticks))
    return shapes
