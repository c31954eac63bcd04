"""A unit as it stands in a state."""

from collections.abc import Mapping

from arena.game.board import Side, Square
from arena.game.rules import UnitClass
from arena.game.value import Value


class Unit(Value, frozen=True):
    """One member of a team. Its `id` is its place in `State.units`."""

    id: int
    side: Side
    kind: UnitClass
    hp: int
    x: int
    y: int
    bar: int
    mp: int = 0
    effects: Mapping[str, int] = {}  # turns left, by ability
    hidden: bool = False  # in a view: `x` and `y` are where it was last seen

    def __hash__(self) -> int:
        return hash((self.id, self.hp, self.x, self.y, self.bar))  # `effects` has no hash

    @property
    def square(self) -> Square:
        """Return its `x` and `y`."""
        return self.x, self.y

    @property
    def standing(self) -> bool:
        """Tell whether it has not been knocked out."""
        return self.hp > 0

    def distance_to(self, square: Square) -> int:
        """Return the Manhattan distance from its square to another."""
        return abs(self.x - square[0]) + abs(self.y - square[1])
