"""Kinds of ground, and maps of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from arena.game.limits import MAX_NAME, MAX_STAT, MAX_STEP_COST, RulesError, require


@dataclass(frozen=True, slots=True)
class Terrain:
    """A kind of ground, and what it does to paths, hits and lines."""

    name: str
    cost: int | None  # of entering; None if it is impassable
    defense: int
    opaque: bool
    goal: bool

    def __post_init__(self) -> None:
        require("the length of a terrain's name", len(self.name), 1, MAX_NAME)
        if self.cost is not None:
            require(f"terrain.{self.name}.cost", self.cost, 1, MAX_STEP_COST)
        require(f"terrain.{self.name}.defense", self.defense, -MAX_STAT, MAX_STAT)


PLAIN = Terrain("plain", 1, 0, opaque=False, goal=False)
BUILT_IN = {
    ".": PLAIN,
    "T": Terrain("forest", 2, 20, opaque=True, goal=False),
    "~": Terrain("water", None, 0, opaque=False, goal=False),
    "#": Terrain("wall", None, 0, opaque=True, goal=False),
    "*": Terrain("flag", 1, 0, opaque=False, goal=True),
}


def is_symbol(text: str) -> bool:
    """Tell whether a text can stand for a terrain on a map."""
    return len(text) == 1 and text.isprintable() and not text.isspace()


def terrain_on(rows: Sequence[str], legend: Mapping[str, Terrain]) -> dict[str, Terrain]:
    """Return the terrain of each symbol on a map. Raises `RulesError` if the map is unsound."""
    for y, row in enumerate(rows):
        place = f"map: row {y + 1} (y = {y})"
        for x, symbol in enumerate(row):
            if symbol not in legend or not is_symbol(symbol):
                known = ", ".join(f"{key!r} {kind.name}" for key, kind in legend.items())
                raise RulesError(
                    f"{place} has the unknown symbol {symbol!r} at x = {x}. The symbols are {known}"
                )
        if len(row) != len(rows[0]):
            raise RulesError(f"{place} has {len(row)} squares, but the first has {len(rows[0])}")
    return {symbol: legend[symbol] for symbol in sorted(set("".join(rows)))}
