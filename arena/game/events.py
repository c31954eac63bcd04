"""What happens in a game, and how each event changes the state."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from arena.game.state import State, Unit, new_state, new_unit


@dataclass(frozen=True, slots=True)
class Began:
    unit: int
    ticks: int


@dataclass(frozen=True, slots=True)
class Moved:
    unit: int
    x: int
    y: int


@dataclass(frozen=True, slots=True)
class Hit:
    unit: int
    damage: int


@dataclass(frozen=True, slots=True)
class Attacked:
    unit: int
    x: int
    y: int
    hits: tuple[Hit, ...]


@dataclass(frozen=True, slots=True)
class Ended:
    unit: int
    bar: int


@dataclass(frozen=True, slots=True)
class Waited:
    """Ticks that passed while a person thought about the turn of `unit`."""

    unit: int
    ticks: int


Event = Began | Moved | Attacked | Ended | Waited


def apply(state: State, event: Event) -> State:
    """The state after `event`. No dice and no checks: an event is a fact."""
    return _APPLIERS[type(event)](state, event)


def _after_began(state: State, event: Began) -> State:
    rules, units, turn, tick, _, _, _, inactive = state
    ticks = event.ticks
    units = _fill_bars(units, ticks)
    return new_state((rules, units, turn, tick + ticks, event.unit, False, False, inactive))


def _after_attacked(state: State, event: Attacked) -> State:
    rules, units, turn, tick, active, moved, _, inactive = state
    changed, fell = [*units], False
    for hit in event.hits:
        number, side, kind, hp, x, y, bar = changed[hit.unit]
        hp -= hit.damage
        if hp <= 0:
            hp, bar, fell = 0, 0, True
        changed[number] = new_unit((number, side, kind, hp, x, y, bar))
    if fell and not any(unit.hp and unit.side != units[active].side for unit in changed):
        turn, inactive = turn + 1, 0  # no `Ended` follows an annihilation
    return new_state((rules, tuple(changed), turn, tick, active, moved, True, inactive))


def _after_ended(state: State, event: Ended) -> State:
    rules, units, turn, tick, active, moved, attacked, inactive = state
    changed = [*units]
    changed[active] = new_unit((*units[active][:-1], event.bar))
    inactive = 0 if attacked else inactive + 1
    return new_state((rules, tuple(changed), turn + 1, tick, active, moved, attacked, inactive))


def _after_moved(state: State, event: Moved) -> State:
    return state.after_move((event.x, event.y))


def _after_waited(state: State, event: Waited) -> State:
    return state._replace(units=_fill_bars(state.units, event.ticks), tick=state.tick + event.ticks)


_APPLIERS: dict[type, Callable[[State, Any], State]] = {
    Began: _after_began,
    Moved: _after_moved,
    Attacked: _after_attacked,
    Ended: _after_ended,
    Waited: _after_waited,
}


def _fill_bars(units: tuple[Unit, ...], ticks: int) -> tuple[Unit, ...]:
    if not ticks:
        return units
    return tuple(
        [
            new_unit((number, side, kind, hp, x, y, bar + ticks * kind.speed if hp else 0))
            for number, side, kind, hp, x, y, bar in units
        ]
    )
