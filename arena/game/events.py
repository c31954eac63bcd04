"""What happens in a game, and how it changes the state. `type` is an event's name on the wire."""

from typing import ClassVar, assert_never

from arena.game.abilities import Ability
from arena.game.board import Square
from arena.game.state import State
from arena.game.unit import Unit
from arena.game.value import Value


class _Event(Value, frozen=True, tag=str.lower):
    """msgspec writes the tag under the key `type`, so the two must agree."""


class Began(_Event, frozen=True):
    """A unit's turn began, after so many ticks."""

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
        """Return `x` and `y`, or None if fog hid them."""
        return None if self.x is None or self.y is None else (self.x, self.y)


class Moved(_Event, _OnASquare, frozen=True):
    """The actor moved to a square."""

    type: ClassVar = "moved"
    unit: int
    x: int | None = None
    y: int | None = None


class Hit(Value, frozen=True):
    """What an attack or a cast did to one unit."""

    unit: int
    damage: int
    critical: bool = False


class Attacked(_Event, _OnASquare, frozen=True):
    """The actor attacked a square."""

    type: ClassVar = "attacked"
    unit: int
    x: int | None = None
    y: int | None = None
    hits: tuple[Hit, ...] = ()


class Casted(_Event, _OnASquare, frozen=True, tag="cast"):
    """The actor cast an ability. Each target has a hit, even if it took no damage."""

    type: ClassVar = "cast"
    unit: int
    ability: str
    x: int | None = None
    y: int | None = None
    hits: tuple[Hit, ...] = ()


class Ended(_Event, frozen=True):
    """The actor's turn ended, and its bar was set anew."""

    type: ClassVar = "ended"
    unit: int
    bar: int


class Waited(_Event, frozen=True):
    """Ticks passed while a person thought about the turn of `unit`."""

    type: ClassVar = "waited"
    unit: int
    ticks: int


class Sighted(_Event, frozen=True):
    """A hidden enemy is now seen. Only a view has this event."""

    type: ClassVar = "sighted"
    unit: int
    x: int
    y: int


class Lost(_Event, frozen=True):
    """An enemy is seen no longer. Only a view has this event."""

    type: ClassVar = "lost"
    unit: int


Event = Began | Moved | Attacked | Casted | Ended | Waited | Sighted | Lost


def apply(state: State, event: Event) -> State:
    """Return the state after `event`. An event is a fact, so nothing is rolled or checked."""
    match event:
        case Began():
            units, tick = _after_ticks(state, event.ticks), state.tick + event.ticks
            return state.replace(
                units=units, tick=tick, active=event.unit, moved=False, attacked=False
            )
        case Ended():
            units = state.units_with(_after_turn(state.actor, event.bar))
            inactive = 0 if state.attacked else state.inactive_turns + 1
            return state.replace(units=units, turn=state.turn + 1, inactive_turns=inactive)
        case Moved():
            if event.x is None or event.y is None:
                return state.replace(moved=True)
            units = state.units_with(state.actor.replace(x=event.x, y=event.y))
            return state.replace(units=units, moved=True)
        case Attacked() | Casted():
            state = state.replace(units=_after_hits(state, event), attacked=True)
            if len({unit.side for unit in state.units if unit.hp}) == 1:  # no `Ended` follows
                return state.replace(turn=state.turn + 1, inactive_turns=0)
            return state
        case Waited():
            units, tick = _after_ticks(state, event.ticks), state.tick + event.ticks
            return state.replace(units=units, tick=tick)
        case Sighted():
            enemy = state.units[event.unit].replace(x=event.x, y=event.y, hidden=False)
            return state.replace(units=state.units_with(enemy))
        case Lost():
            enemy = state.units[event.unit].replace(hidden=True)
            return state.replace(units=state.units_with(enemy))
        case _:
            assert_never(event)


def _after_ticks(state: State, ticks: int) -> tuple[Unit, ...]:
    if not ticks:
        return state.units
    speed = state.speed_of
    return tuple(
        [
            unit.replace(bar=unit.bar + ticks * speed(unit)) if unit.hp else unit
            for unit in state.units
        ]
    )


def _after_turn(actor: Unit, bar: int) -> Unit:
    if not actor.effects:
        return actor.replace(bar=bar)
    effects = {name: turns - 1 for name, turns in actor.effects.items() if turns > 1}
    return actor.replace(bar=bar, effects=effects)


def _after_hits(state: State, event: Attacked | Casted) -> tuple[Unit, ...]:
    units, ability = list(state.units), None
    if isinstance(event, Casted):
        ability = state.rules.abilities[event.ability]
        units[state.active] = state.actor.replace(mp=state.actor.mp - ability.cost)
    for hit in event.hits:
        unit = units[hit.unit]
        if hit.damage < unit.hp:
            unit = unit.replace(hp=unit.hp - hit.damage)
            units[hit.unit] = _affected(unit, ability) if ability else unit
        else:
            units[hit.unit] = unit.replace(hp=0, bar=0, effects={}, hidden=False)
    return tuple(units)


def _affected(unit: Unit, ability: Ability) -> Unit:
    effects = {**unit.effects, ability.name: ability.turns} if ability.turns else unit.effects
    return unit.replace(
        hp=min(unit.kind.hp, unit.hp + ability.heal),
        bar=max(0, unit.bar + ability.bar),
        effects=dict(sorted(effects.items())),
    )
