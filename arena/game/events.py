"""What happens in a game, and how each event changes the state."""

from dataclasses import dataclass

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
    rules, units, turn, tick, active, moved, attacked, inactive = state
    if isinstance(event, Began):
        units, tick = _fill_bars(units, event.ticks), tick + event.ticks
        active, moved, attacked = event.unit, False, False
    elif isinstance(event, Ended):
        _, side, kind, hp, x, y, _ = units[active]
        units = _with(units, new_unit((active, side, kind, hp, x, y, event.bar)))
        turn, inactive = turn + 1, 0 if attacked else inactive + 1
    elif isinstance(event, Moved):
        return state.after_move((event.x, event.y))
    elif isinstance(event, Attacked):
        attacked, fell = True, False
        for hit in event.hits:
            units = _with(units, _wounded(units[hit.unit], hit.damage))
            fell = fell or not units[hit.unit].hp
        side = units[active].side
        if fell and not any(unit.hp and unit.side != side for unit in units):
            turn, inactive = turn + 1, 0  # no `Ended` follows an annihilation
    else:
        units, tick = _fill_bars(units, event.ticks), tick + event.ticks
    return new_state((rules, units, turn, tick, active, moved, attacked, inactive))


def _fill_bars(units: tuple[Unit, ...], ticks: int) -> tuple[Unit, ...]:
    if not ticks:
        return units
    return tuple(
        [
            new_unit((number, side, kind, hp, x, y, bar + ticks * kind.speed if hp else 0))
            for number, side, kind, hp, x, y, bar in units
        ]
    )


def _wounded(unit: Unit, damage: int) -> Unit:
    number, side, kind, hp, x, y, bar = unit
    hp = max(0, hp - damage)
    return new_unit((number, side, kind, hp, x, y, bar if hp else 0))


def _with(units: tuple[Unit, ...], unit: Unit) -> tuple[Unit, ...]:
    return (*units[: unit.id], unit, *units[unit.id + 1 :])
