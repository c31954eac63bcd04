"""The tables of rule files and suite files. It imports pydantic, so import it late."""

import re
import unicodedata
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import Discriminator, Field, Tag, create_model

from arena.errors import SetupError, suggest
from arena.game import CLASSIC, Rules, RulesError, Setup, Side, Team, UnitClass
from arena.game.dice import SEED_LIMIT
from arena.game.rules import MAX_CLASS_NAME, MAX_TEAM, REQUIRED_STATS, STATS
from arena.setups.suite import MAX_NAME, Scenario, Suite, rule_finder
from arena.text import quote
from arena.toml_file import FileModel, read_toml

TwoNumbers = Annotated[list[int], Field(min_length=2, max_length=2)]


def class_name(typed: str) -> str:
    """`Black Belt` and `black-belt` are `black_belt`."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", typed).strip().lower())


def _optional(*keys: str) -> Any:
    """A table of whole numbers, none of which need be given."""
    members: dict[str, Any] = dict.fromkeys(keys, (int | None, None))
    return create_model("Numbers", __base__=FileModel, **members)


_Stats: Any = _optional(*STATS)
_Numbers: Any = _optional(*(one.name for one in fields(Rules) if one.type is int))


class ClassTable(_Stats):  # type: ignore[misc]
    def build(self, name: str) -> UnitClass:
        stats = self.model_dump(exclude_none=True)
        if name in CLASSIC.classes:
            return replace(CLASSIC.classes[name], **stats)
        if missing := [stat for stat in REQUIRED_STATS if stat not in stats]:
            raise RulesError(
                f"classes.{name} is a new class, so it also needs {', '.join(missing)}. "
                f"Or is it meant to change a classic one? {suggest(name, CLASSIC.classes)}"
            )
        return UnitClass(name, **stats)


class RulesTable(_Numbers):  # type: ignore[misc]
    description: str = ""
    start_bar: TwoNumbers | None = None
    refill: Annotated[list[TwoNumbers], Field(min_length=3, max_length=3)] | None = None
    classic_classes: bool = True
    classes: dict[str, ClassTable] = Field(default_factory=dict)

    def build(self) -> Rules:
        """Raises `RulesError` for a value beyond the game's limits."""
        changes = self.model_dump(exclude={"description", "classic_classes"}, exclude_none=True)
        if self.start_bar:
            changes["start_bar"] = tuple(self.start_bar)
        if self.refill:
            changes["refill"] = tuple(map(tuple, self.refill))
        inherited = CLASSIC.classes if self.classic_classes else {}
        changes["classes"] = {**inherited, **self._own_classes()}
        return replace(CLASSIC, **changes)

    def _own_classes(self) -> dict[str, UnitClass]:
        own: dict[str, UnitClass] = {}
        for typed, table in self.classes.items():
            name = class_name(typed)
            if not (0 < len(name) <= MAX_CLASS_NAME and name.isprintable()):
                raise RulesError(
                    f"classes: the name {quote(typed)} must be "
                    f"1 to {MAX_CLASS_NAME} printable characters"
                )
            if name in own:
                raise RulesError(f"classes: {quote(typed)} defines {name} a second time")
            own[name] = table.build(name)
        return own


Lineup = Annotated[list[str], Field(min_length=1, max_length=MAX_TEAM)]
# Told apart by type, so that an error speaks only of the form that the user meant.
RulesChoice = Annotated[
    Annotated[str, Tag("(name)")] | Annotated[RulesTable, Tag("(table)")],
    Discriminator(lambda value: "(table)" if isinstance(value, dict) else "(name)"),
]


class TeamTable(FileModel):
    lineup: Lineup | None = None
    squares: list[TwoNumbers] | None = None
    bars: list[int] | None = None


class SetupTable(FileModel):
    name: str | None = None
    rules: RulesChoice | None = None
    lineup: Lineup | None = None
    left: TeamTable = TeamTable()
    right: TeamTable = TeamTable()

    def build(self, name: str, rules: Rules) -> Setup:
        setup = Setup(self._team("left", rules), self._team("right", rules), name)
        setup.check(rules)
        return setup

    def _team(self, side: Side, rules: Rules) -> Team:
        team = self.left if side == "left" else self.right
        typed = team.lineup or self.lineup
        if not typed or (team.lineup and self.lineup):
            raise RulesError(
                f"{side} has {'two lineups' if typed else 'no lineup'}: "
                "give either lineup, or both left.lineup and right.lineup"
            )
        lineup = tuple(map(class_name, typed))
        for word, name in zip(typed, lineup, strict=True):
            if name not in rules.classes:
                hint = suggest(name, rules.classes)
                raise RulesError(f"{side} has the unknown class {quote(word)}. {hint}")
        return Team(
            lineup,
            None if team.squares is None else tuple((x, y) for x, y in team.squares),
            None if team.bars is None else tuple(team.bars),
        )


class SuiteTable(FileModel):
    description: str = ""
    seed: Annotated[int, Field(ge=0, lt=SEED_LIMIT)] | None = None
    rules: RulesChoice = "classic"
    setup: list[SetupTable] = Field(default_factory=list)


def read_suite(path: Path, override: Rules | None) -> Suite:
    table = read_toml(path, SuiteTable)
    if not table.setup:
        raise SetupError(f"{path}: a suite needs at least one [[setup]] table")
    find = rule_finder(path.parent)
    with at_place(str(path)):
        shared = override or chosen_rules(table.rules, find)
    scenarios: dict[str, Scenario] = {}
    for number, entry in enumerate(table.setup, 1):
        name = str(number) if entry.name is None else entry.name.strip()
        place = f"{path}: setup {number if entry.name is None else quote(name)}"
        with at_place(place + (" (under --rules)" if override else "")):
            require_new_name("setup", name, scenarios)
            rules = shared if override or entry.rules is None else chosen_rules(entry.rules, find)
            scenarios[name] = Scenario(rules, entry.build(name, rules))
    return Suite(path.stem, shared, tuple(scenarios.values()), table.seed, table.description)


def require_new_name(what: str, name: str, earlier: Container[str]) -> None:
    if not (0 < len(name) <= MAX_NAME and name.isprintable()):
        raise SetupError(f"a name must be 1 to {MAX_NAME} printable characters")
    if name in earlier:
        raise SetupError(f"an earlier {what} is named {name!r} too")


def chosen_rules(choice: str | RulesTable, find: Callable[[str], Rules]) -> Rules:
    with at_place("rules"):
        return find(choice) if isinstance(choice, str) else choice.build()


@contextmanager
def at_place(place: str) -> Iterator[None]:
    try:
        yield
    except (RulesError, SetupError) as error:
        raise SetupError(f"{place}: {error}") from None
