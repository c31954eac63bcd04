"""A unit as it stands in a state."""

from collections.abc import Callable, Iterable, Mapping
from types import MappingProxyType, MethodType
from typing import Any, NamedTuple, Self

from arena.game.board import Side, Square
from arena.game.rules import UnitClass


class _Values(NamedTuple):
    id: int
    side: Side
    kind: UnitClass
    hp: int
    x: int
    y: int
    bar: int


class Unit(_Values):
    """Bots unpack it into seven values, so any further field is an attribute beside them."""

    mp: int = 0
    effects: Mapping[str, int] = MappingProxyType({})  # turns left, by ability
    hidden: bool = False  # in a view: `x` and `y` are where it was last seen

    def __new__(
        cls,
        id: int,
        side: Side,
        kind: UnitClass,
        hp: int,
        x: int,
        y: int,
        bar: int,
        *,
        mp: int = mp,
        effects: Mapping[str, int] = effects,
        hidden: bool = hidden,
    ) -> Self:
        further = {"mp": mp, "effects": effects, "hidden": hidden}
        unit = super().__new__(cls, id, side, kind, hp, x, y, bar)
        vars(unit).update((name, value) for name, value in further.items() if value)
        return unit

    def _replace(self, /, **changes: Any) -> Self:
        further = vars(self) | {name: changes.pop(name) for name in FURTHER if name in changes}
        unit = super()._replace(**changes)
        vars(unit).update((name, value) for name, value in further.items() if value)
        return unit

    __replace__ = _replace  # for `copy.replace`

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a unit cannot change: use _replace({name}=...)")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, tuple):
            return NotImplemented
        return tuple.__eq__(self, other) and vars(self) == getattr(other, "__dict__", {})

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = tuple.__hash__

    def __repr__(self) -> str:
        fields = self._asdict() | vars(self)
        return f"Unit({', '.join(f'{name}={value!r}' for name, value in fields.items())})"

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
        unit = make_unit((number, side, kind, hp, x, y, bar))
        return _with_further(unit, self) if self.__dict__ else unit

    def with_hp(self, hp: int) -> "Unit":
        number, side, kind, _, x, y, bar = self
        unit = make_unit((number, side, kind, hp, x, y, bar))
        return _with_further(unit, self) if self.__dict__ else unit

    def on(self, x: int, y: int) -> "Unit":
        number, side, kind, hp, _, _, bar = self
        unit = make_unit((number, side, kind, hp, x, y, bar))
        return _with_further(unit, self) if self.__dict__ else unit


FURTHER = tuple(Unit.__annotations__)
# As `_make`, at half its cost and a tenth of `_replace`'s. A turn makes a dozen.
make_unit: Callable[[Iterable[object]], Unit] = MethodType(tuple.__new__, Unit)


def _with_further(new: Unit, old: Unit) -> Unit:
    vars(new).update(vars(old))
    return new
