"""What happens in a game, and how it changes the state. `type` is an event's name on the wire."""

from dataclasses import dataclass
from typing import ClassVar, assert_never

from arena.game.state import State, changed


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
    match event:
        case Began():
            return _after_ticks(state, event.ticks, active=event.unit, moved=False, attacked=False)
        case Ended():
            inactive = 0 if state.attacked else state.inactive_turns + 1
            units = state.units_with(changed(state.actor, bar=event.bar))
            return changed(state, units=units, turn=state.turn + 1, inactive_turns=inactive)
        case Moved():
            return state.after_move((event.x, event.y))
        case Attacked():
            return _after_hits(state, event.hits)
        case Waited():
            return _after_ticks(state, event.ticks)
        case _:
            assert_never(event)


def _after_ticks(state: State, ticks: int, **others: int) -> State:
    units = [
        changed(unit, bar=unit.bar + ticks * unit.kind.speed) if unit.hp and ticks else unit
        for unit in state.units
    ]
    return changed(state, units=tuple(units), tick=state.tick + ticks, **others)


def _after_hits(state: State, hits: tuple[Hit, ...]) -> State:
    units, fell = list(state.units), False
    for hit in hits:
        unit = units[hit.unit]
        if hit.damage < unit.hp:
            units[hit.unit] = changed(unit, hp=unit.hp - hit.damage)
        else:
            units[hit.unit], fell = changed(unit, hp=0, bar=0), True
    state = changed(state, units=tuple(units), attacked=True)
    if fell and not state.enemies:  # no `Ended` follows an annihilation
        return changed(state, turn=state.turn + 1, inactive_turns=0)
    return state
