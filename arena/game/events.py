"""What happens in a game, and how it changes the state. `type` is an event's name on the wire."""

from dataclasses import dataclass
from typing import ClassVar, assert_never

from arena.game.state import State, Unit, make_state


@dataclass(frozen=True, slots=True)
class Began:
    type: ClassVar = "began"
    unit: int
    ticks: int


@dataclass(frozen=True, slots=True)
class Moved:
    type: ClassVar = "moved"
    unit: int
    x: int
    y: int


@dataclass(frozen=True, slots=True)
class Hit:
    unit: int
    damage: int


@dataclass(frozen=True, slots=True)
class Attacked:
    type: ClassVar = "attacked"
    unit: int
    x: int
    y: int
    hits: tuple[Hit, ...]


@dataclass(frozen=True, slots=True)
class Ended:
    type: ClassVar = "ended"
    unit: int
    bar: int


@dataclass(frozen=True, slots=True)
class Waited:
    """Ticks that passed while a person thought about the turn of `unit`."""

    type: ClassVar = "waited"
    unit: int
    ticks: int


Event = Began | Moved | Attacked | Ended | Waited


def apply(state: State, event: Event) -> State:
    """The state after `event`. No dice and no checks: an event is a fact."""
    rules, units, turn, tick, active, moved, attacked, inactive = state
    match event:
        case Began():
            units, tick = _after_ticks(units, event.ticks), tick + event.ticks
            active, moved, attacked = event.unit, False, False
        case Ended():
            units = state.units_with(units[active].with_bar(event.bar))
            turn, inactive = turn + 1, 0 if attacked else inactive + 1
        case Moved():
            units, moved = state.units_with(units[active].on(event.x, event.y)), True
        case Attacked():
            units, attacked = _after_hits(units, event.hits), True
            if len({unit.side for unit in units if unit.hp}) == 1:  # no `Ended` follows
                turn, inactive = turn + 1, 0
        case Waited():
            units, tick = _after_ticks(units, event.ticks), tick + event.ticks
        case _:
            assert_never(event)
    return make_state((rules, units, turn, tick, active, moved, attacked, inactive))


def _after_ticks(units: tuple[Unit, ...], ticks: int) -> tuple[Unit, ...]:
    return tuple([u.with_bar(u.bar + ticks * u.kind.speed) if u.hp and ticks else u for u in units])


def _after_hits(before: tuple[Unit, ...], hits: tuple[Hit, ...]) -> tuple[Unit, ...]:
    units = list(before)
    for hit in hits:
        unit = units[hit.unit]
        hp = max(0, unit.hp - hit.damage)
        units[hit.unit] = unit._replace(hp=hp, bar=unit.bar if hp else 0)
    return tuple(units)
