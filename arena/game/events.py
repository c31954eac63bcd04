"""What happens in a game, and how it changes the state. `type` is an event's name on the wire."""

from dataclasses import dataclass
from typing import Any, ClassVar, assert_never

from arena.game.abilities import Ability
from arena.game.board import Square
from arena.game.state import State, make_state
from arena.game.unit import Unit


@dataclass(frozen=True, slots=True)
class Began:
    type: ClassVar = "began"
    unit: int
    ticks: int


class _OnASquare:
    """In a view, an enemy's event has no `x` and `y` unless the side saw that square."""

    __slots__ = ()
    x: int | None
    y: int | None

    @property
    def square(self) -> Square | None:
        return None if self.x is None or self.y is None else (self.x, self.y)


@dataclass(frozen=True, slots=True)
class Moved(_OnASquare):
    type: ClassVar = "moved"
    unit: int
    x: int | None = None
    y: int | None = None


@dataclass(frozen=True, slots=True)
class Hit:
    unit: int
    damage: int
    critical: bool = False

    def __setstate__(self, values: list[Any]) -> None:
        Hit.__init__(self, *values)  # an older pickle has fewer


@dataclass(frozen=True, slots=True)
class Attacked(_OnASquare):
    type: ClassVar = "attacked"
    unit: int
    x: int | None = None
    y: int | None = None
    hits: tuple[Hit, ...] = ()


@dataclass(frozen=True, slots=True)
class Casted(_OnASquare):
    """It has a hit for each target, even if it does no damage."""

    type: ClassVar = "cast"
    unit: int
    ability: str
    x: int | None = None
    y: int | None = None
    hits: tuple[Hit, ...] = ()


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


@dataclass(frozen=True, slots=True)
class Sighted:
    """Only in a view: a hidden enemy is now seen."""

    type: ClassVar = "sighted"
    unit: int
    x: int
    y: int


@dataclass(frozen=True, slots=True)
class Lost:
    """Only in a view: an enemy is seen no longer."""

    type: ClassVar = "lost"
    unit: int


Event = Began | Moved | Attacked | Casted | Ended | Waited | Sighted | Lost


def apply(state: State, event: Event) -> State:
    """The state after `event`. No dice and no checks: an event is a fact."""
    rules, units, turn, tick, active, moved, attacked, inactive = state
    match event:
        case Began():
            units, tick = _after_ticks(state, event.ticks), tick + event.ticks
            active, moved, attacked = event.unit, False, False
        case Ended():
            units = state.units_with(_after_turn(units[active], event.bar))
            turn, inactive = turn + 1, 0 if attacked else inactive + 1
        case Moved():
            if event.x is not None and event.y is not None:
                units = state.units_with(units[active].on(event.x, event.y))
            moved = True
        case Attacked() | Casted():
            units, attacked = _after_hits(state, event), True
            if len({unit.side for unit in units if unit.hp}) == 1:  # no `Ended` follows
                turn, inactive = turn + 1, 0
        case Waited():
            units, tick = _after_ticks(state, event.ticks), tick + event.ticks
        case Sighted():
            units = state.units_with(units[event.unit]._replace(x=event.x, y=event.y, hidden=False))
        case Lost():
            units = state.units_with(units[event.unit]._replace(hidden=True))
        case _:
            assert_never(event)
    return make_state((rules, units, turn, tick, active, moved, attacked, inactive))


def _after_ticks(state: State, ticks: int) -> tuple[Unit, ...]:
    if not ticks:
        return state.units
    speed = state.speed_of
    return tuple(
        [one.with_bar(one.bar + ticks * speed(one)) if one.hp else one for one in state.units]
    )


def _after_turn(actor: Unit, bar: int) -> Unit:
    if not actor.effects:
        return actor.with_bar(bar)
    effects = {name: turns - 1 for name, turns in actor.effects.items() if turns > 1}
    return actor._replace(bar=bar, effects=effects)


def _after_hits(state: State, event: Attacked | Casted) -> tuple[Unit, ...]:
    units, ability = list(state.units), None
    if isinstance(event, Casted):
        ability = state.rules.abilities[event.ability]
        units[state.active] = state.actor._replace(mp=state.actor.mp - ability.cost)
    for hit in event.hits:
        unit = units[hit.unit]
        if hit.damage < unit.hp:
            unit = unit.with_hp(unit.hp - hit.damage)
            units[hit.unit] = _affected(unit, ability) if ability else unit
        else:
            units[hit.unit] = unit._replace(hp=0, bar=0, effects={}, hidden=False)
    return tuple(units)


def _affected(unit: Unit, ability: Ability) -> Unit:
    effects = {**unit.effects, ability.name: ability.turns} if ability.turns else unit.effects
    return unit._replace(
        hp=min(unit.kind.hp, unit.hp + ability.heal),
        bar=max(0, unit.bar + ability.bar),
        effects=dict(sorted(effects.items())),
    )
