"""The tables of a rule file. It imports pydantic, so import it late."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import fields, replace
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BeforeValidator, Field, create_model

from arena.errors import suggest
from arena.game import CLASSIC, Ability, Rules, RulesError, Terrain, UnitClass
from arena.game.limits import MAX_BOARD, MAX_NAME, MAX_TERRAINS, require
from arena.game.rules import REQUIRED_STATS, STATS
from arena.game.terrain import BUILT_IN, PLAIN, is_symbol
from arena.text import composed, quote
from arena.toml_file import FileModel

T = TypeVar("T")
TwoNumbers = Annotated[list[int], Field(min_length=2, max_length=2)]


def plain_name(typed: str) -> str:
    """Spell a name in the one way: `Black Belt` and `black-belt` become `black_belt`."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", typed).strip().lower())


def _named(key: str, tables: Mapping[str, T]) -> Iterator[tuple[str, T]]:
    names = set()
    for typed, table in tables.items():
        name = plain_name(typed)
        if not (0 < len(name) <= MAX_NAME and name.isprintable()):
            raise RulesError(
                f"{key}: the name {quote(typed)} must be 1 to {MAX_NAME} printable characters"
            )
        if name in names:
            raise RulesError(f"{key}: {quote(typed)} defines {name} a second time")
        names.add(name)
        yield name, table


def _rows(typed: object) -> object:
    """Indentation, blank lines around a map and spaces between its symbols mean nothing."""
    lines = typed.strip().splitlines() if isinstance(typed, str) else typed
    if not (isinstance(lines, list) and all(isinstance(line, str) for line in lines)):
        raise ValueError("must be text in triple quotes, or a list of rows in quotes")
    rows = "\n".join("".join(composed(line).split()) for line in lines).strip().splitlines()
    if not 1 <= len(rows) <= MAX_BOARD:
        raise ValueError(f"has {len(rows)} rows, but must have 1 to {MAX_BOARD}")
    for y, row in enumerate(rows):
        if len(row) > MAX_BOARD:
            raise ValueError(f"row {y + 1} has {len(row)} squares, and the most is {MAX_BOARD}")
    if max(map(len, rows)) < 2:
        raise ValueError("is 1 square wide, but must be 2 or more. Each item or line is a row")
    return rows


MapRows = Annotated[list[str], BeforeValidator(_rows)]


def _optional(*keys: str) -> Any:
    """A table of whole numbers, none of which need be given."""
    members: dict[str, Any] = dict.fromkeys(keys, (int | None, None))
    return create_model("Numbers", __base__=FileModel, **members)


_Stats: Any = _optional(*STATS)
_Numbers: Any = _optional(*(field.name for field in fields(Rules) if field.type is int))
_Results: Any = _optional(*(field.name for field in fields(Ability) if field.default == 0))


class ClassTable(_Stats):  # type: ignore[misc]
    """A new class, or the changes to a classic one."""

    abilities: list[str] = Field(default_factory=list)

    def build(self, name: str, known: Mapping[str, Ability]) -> UnitClass:
        """Make the class. Raises `RulesError` if it lacks a stat or has an unknown ability."""
        stats = self.model_dump(exclude_none=True)
        stats["abilities"] = tuple(map(plain_name, self.abilities))
        for ability in stats["abilities"]:
            if ability not in known:
                raise RulesError(
                    f"classes.{name} has the ability {quote(ability)}, which no [abilities] table "
                    f"defines. {suggest(ability[:80], known)}"
                )
        if name in CLASSIC.classes:
            return replace(CLASSIC.classes[name], **stats)
        if missing := [stat for stat in REQUIRED_STATS if stat not in stats]:
            raise RulesError(
                f"classes.{name} is a new class, so it also needs {', '.join(missing)}. "
                f"Or is it meant to change a classic one? {suggest(name, CLASSIC.classes)}"
            )
        return UnitClass(name, **stats)


class AbilityTable(_Results):  # type: ignore[misc]
    """An ability, with any of its results."""

    cost: int
    range: int
    area: int
    on: Literal["enemies", "friends"]


class TerrainTable(FileModel):
    """A new terrain, or the changes to a built-in one."""

    symbol: str | None = None
    cost: int | None = None
    defense: int | None = None
    passable: bool | None = None
    opaque: bool | None = None
    goal: bool | None = None

    def build(self, name: str) -> tuple[str, Terrain]:
        """Return the symbol and the terrain. Raises `RulesError` if the table is unsound."""
        built_in = ((key, known) for key, known in BUILT_IN.items() if known.name == name)
        symbol, base = next(built_in, ("", PLAIN))
        symbol = symbol if self.symbol is None else composed(self.symbol)
        if not is_symbol(symbol):
            raise RulesError(f"terrain.{name} needs a symbol: one character, and not a space")
        passable = base.cost is not None if self.passable is None else self.passable
        if self.cost is not None and not passable:
            raise RulesError(f"terrain.{name} has a cost, so it needs passable = true")
        stated = self.model_dump(exclude={"symbol", "passable"}, exclude_none=True)
        cost = (base.cost or 1) if passable else None
        return symbol, replace(base, **{"name": name, "cost": cost, **stated})


class RulesTable(_Numbers):  # type: ignore[misc]
    """What differs from the classic rules."""

    description: str = ""
    start_bar: TwoNumbers | None = None
    refill: Annotated[list[TwoNumbers], Field(min_length=3, max_length=3)] | None = None
    classic_classes: bool = True
    classes: dict[str, ClassTable] = Field(default_factory=dict)
    map: MapRows | None = None
    terrain: dict[str, TerrainTable] = Field(default_factory=dict)
    fog: bool = False
    abilities: dict[str, AbilityTable] = Field(default_factory=dict)

    def build(self) -> Rules:
        """Make the rule set. Raises `RulesError` for a value beyond the game's limits."""
        changes = self.model_dump(include={*_Numbers.model_fields, "fog"}, exclude_none=True)
        if self.start_bar:
            changes["start_bar"] = tuple(self.start_bar)
        if self.refill:
            changes["refill"] = tuple(map(tuple, self.refill))
        if self.map:
            changes["map"] = self.map
            changes.setdefault("width", len(self.map[0]))
            changes.setdefault("height", len(self.map))
        abilities = {
            name: Ability(name, **table.model_dump(exclude_none=True))
            for name, table in _named("abilities", self.abilities)
        }
        own = {
            name: table.build(name, abilities) for name, table in _named("classes", self.classes)
        }
        classes = {**CLASSIC.classes, **own} if self.classic_classes else own
        return replace(
            CLASSIC, **changes, classes=classes, abilities=abilities, legend=self._legend()
        )

    def _legend(self) -> dict[str, Terrain]:
        require("the number of terrains", len(self.terrain), 0, MAX_TERRAINS)
        own = dict(_named("terrain", self.terrain))
        legend = {symbol: known for symbol, known in BUILT_IN.items() if known.name not in own}
        for name, table in own.items():
            symbol, terrain = table.build(name)
            if symbol in legend:
                other = legend[symbol].name
                raise RulesError(f"terrain.{name} has the symbol {symbol!r}, and so has {other}")
            legend[symbol] = terrain
        return legend
