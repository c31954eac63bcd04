"""The state of a game, and the questions that a bot asks of it."""

from collections.abc import Callable
from types import MethodType
from typing import NamedTuple

from arena.game.board import Side, Square, squares_within
from arena.game.rules import Rules, UnitClass


# Named tuples, as several are built on every turn and frozen dataclasses cost four times as much.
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
        actor = self.units[self.active]
        return self._enemies_near(actor.side, actor.x, actor.y, actor.kind.range)

    def hit_by(self, square: Square) -> list[Unit]:
        """The enemies that the actor's attack on `square` would hit, whatever its range."""
        actor = self.units[self.active]
        return self._enemies_near(actor.side, square[0], square[1], actor.kind.area)

    def _enemies_near(self, side: Side, x: int, y: int, reach: int) -> list[Unit]:
        near = []
        for unit in self.units:  # a comprehension would cost a call, several times a turn
            if unit.side != side and unit.hp and abs(unit.x - x) + abs(unit.y - y) <= reach:
                near.append(unit)
        return near

    def legal_moves(self) -> list[Square]:
        """By column and then row. Empty once the actor has moved."""
        if self.moved:
            return []
        taken = {(unit.x, unit.y) for unit in self.units if unit.hp}
        return [square for square in self._within(self.actor.kind.move) if square not in taken]

    def legal_attacks(self) -> list[Square]:
        """By column and then row. Empty once the actor has attacked."""
        if self.attacked:
            return []
        rules, kind = self.rules, self.actor.kind
        hits: set[Square] = set()
        for enemy in self.enemies:
            hits.update(squares_within(rules.width, rules.height, enemy.square, kind.area))
        return [square for square in self._within(kind.range) if square in hits]

    def after_move(self, square: Square) -> "State":
        """The state with the actor on `square`, to plan the rest of a turn. Checks nothing."""
        rules, units, turn, tick, active, _, attacked, inactive = self
        _, side, kind, hp, _, _, bar = units[active]
        changed = [*units]
        changed[active] = new_unit((active, side, kind, hp, square[0], square[1], bar))
        return new_state((rules, tuple(changed), turn, tick, active, True, attacked, inactive))

    def _within(self, reach: int) -> tuple[Square, ...]:
        rules, actor = self.rules, self.units[self.active]
        return squares_within(rules.width, rules.height, (actor.x, actor.y), reach)


# From a tuple of all the fields: these skip the Python call that the constructors make.
new_unit: Callable[[tuple[object, ...]], Unit] = MethodType(tuple.__new__, Unit)
new_state: Callable[[tuple[object, ...]], State] = MethodType(tuple.__new__, State)
