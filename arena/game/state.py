"""The state of a game, and the questions that a bot asks of it."""

from collections.abc import Callable, Iterable
from types import MethodType
from typing import NamedTuple

from arena.game.board import Side, Square
from arena.game.rules import Rules, UnitClass


# Frozen bots unpack a `Unit` into seven values and a `State` into eight, so neither can gain one.
class Unit(NamedTuple):
    id: int
    side: Side
    kind: UnitClass
    hp: int
    x: int
    y: int
    bar: int

    @property
    def square(self) -> Square:
        return self.x, self.y

    @property
    def standing(self) -> bool:
        return self.hp > 0

    def distance_to(self, square: Square) -> int:
        return abs(self.x - square[0]) + abs(self.y - square[1])

    def with_bar(self, bar: int) -> "Unit":
        number, side, kind, hp, x, y, _ = self
        return make_unit((number, side, kind, hp, x, y, bar))

    def on(self, x: int, y: int) -> "Unit":
        number, side, kind, hp, _, _, bar = self
        return make_unit((number, side, kind, hp, x, y, bar))


class State(NamedTuple):
    """A whole position. `friends`, `enemies` and what is legal are those of the `actor`."""

    rules: Rules
    units: tuple[Unit, ...]
    turn: int = 0
    tick: int = 0
    active: int = 0
    moved: bool = False
    attacked: bool = False
    inactive_turns: int = 0

    @property
    def actor(self) -> Unit:
        """The unit whose turn it is."""
        return self.units[self.active]

    @property
    def friends(self) -> list[Unit]:
        """The actor's standing teammates, without itself."""
        return [unit for unit in self.standing(self.actor.side) if unit.id != self.active]

    @property
    def enemies(self) -> list[Unit]:
        """The other side's standing units."""
        side = self.units[self.active].side
        return [unit for unit in self.units if unit.hp and unit.side != side]

    def standing(self, side: Side) -> list[Unit]:
        return [unit for unit in self.units if unit.hp and unit.side == side]

    def enemies_in_range(self) -> list[Unit]:
        actor = self.actor
        return self._enemies_within(actor.kind.range, actor.square)

    def hit_by(self, square: Square) -> list[Unit]:
        """The enemies that the actor's attack on `square` would hit, whatever its range."""
        return self._enemies_within(self.actor.kind.area, square)

    def _enemies_within(self, reach: int, centre: Square) -> list[Unit]:
        side = self.units[self.active].side
        return [u for u in self.units if u.side != side and u.hp and u.distance_to(centre) <= reach]

    def legal_moves(self) -> list[Square]:
        """By column and then row. Empty once the actor has moved."""
        if self.moved:
            return []
        actor, taken = self.actor, {(unit.x, unit.y) for unit in self.units if unit.hp}
        return [one for one in self.rules.within(actor.kind.move, actor.square) if one not in taken]

    def legal_attacks(self) -> list[Square]:
        """By column and then row. Empty once the actor has attacked."""
        if self.attacked:
            return []
        actor, within = self.actor, self.rules.within
        hits = {one for enemy in self.enemies for one in within(actor.kind.area, enemy.square)}
        return [one for one in within(actor.kind.range, actor.square) if one in hits]

    def after_move(self, square: Square) -> "State":
        """The state with the actor on `square`, to plan the rest of a turn. Checks nothing."""
        rules, units, turn, tick, active, _, attacked, inactive = self
        units = self.units_with(units[active].on(*square))
        return make_state((rules, units, turn, tick, active, True, attacked, inactive))

    def units_with(self, unit: Unit) -> tuple[Unit, ...]:
        """The units, with this one in place of its former self."""
        units = list(self.units)
        units[unit.id] = unit
        return tuple(units)


# As `_make`, at half its cost and a quarter of `_replace`'s. A turn makes a dozen.
make_unit: Callable[[Iterable[object]], Unit] = MethodType(tuple.__new__, Unit)
make_state: Callable[[Iterable[object]], State] = MethodType(tuple.__new__, State)
