"""The tables of a suite file. It imports pydantic, so import it late."""

from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from pydantic import Discriminator, Field, Tag

from arena.errors import Invalid, SetupError, suggest
from arena.game import Rules, RulesError, Setup, Side, Team
from arena.game.dice import SEED_LIMIT
from arena.game.limits import MAX_TEAM
from arena.game.rules import with_map
from arena.setups.rule_tables import MapRows, RulesTable, TwoNumbers, plain_name
from arena.setups.suite import MAX_SETUP_NAME, Scenario, Suite, rule_finder
from arena.text import quote
from arena.toml_file import FileModel, read_toml

Lineup = Annotated[list[str], Field(min_length=1, max_length=MAX_TEAM)]
# Told apart by type, so that an error speaks only of the form that the user meant.
RulesChoice = Annotated[
    Annotated[str, Tag("(name)")] | Annotated[RulesTable, Tag("(table)")],
    Discriminator(lambda value: "(table)" if isinstance(value, dict) else "(name)"),
]


class TeamTable(FileModel):
    """What a setup says of one side."""

    lineup: Lineup | None = None
    squares: list[TwoNumbers] | None = None
    bars: list[int] | None = None


class SetupTable(FileModel):
    """One `[[setup]]` table."""

    name: str | None = None
    rules: RulesChoice | None = None
    map: MapRows | None = None
    lineup: Lineup | None = None
    left: TeamTable = TeamTable()
    right: TeamTable = TeamTable()

    def build(self, name: str, rules: Rules) -> Setup:
        """Make the setup. Raises `RulesError` unless it can be played under `rules`."""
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
        lineup = tuple(map(plain_name, typed))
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
    """A whole suite file."""

    description: str = ""
    seed: Annotated[int, Field(ge=0, lt=SEED_LIMIT)] | None = None
    rules: RulesChoice = "classic"
    setup: list[SetupTable] = Field(default_factory=list)


def read_suite(path: Path, override: Rules | None) -> Suite:
    """Read a suite file, with `override` in place of its rules. Raises `Invalid` at a flaw."""
    table = read_toml(path, SuiteTable)
    if not table.setup:
        raise Invalid(f"{path}: a suite needs at least one [[setup]] table")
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
            rules = with_map(rules, entry.map) if entry.map else rules
            scenarios[name] = Scenario(rules, entry.build(name, rules))
    return Suite(path.stem, shared, tuple(scenarios.values()), table.seed, table.description)


def require_new_name(what: str, name: str, earlier: Container[str]) -> None:
    """Raise `Invalid` unless the name is printable, short and not among the `earlier`."""
    if not (0 < len(name) <= MAX_SETUP_NAME and name.isprintable()):
        raise Invalid(f"a name must be 1 to {MAX_SETUP_NAME} printable characters")
    if name in earlier:
        raise Invalid(f"an earlier {what} is named {name!r} too")


def chosen_rules(choice: str | RulesTable, find: Callable[[str], Rules]) -> Rules:
    """Return the rule set that a `rules` key names or spells out."""
    with at_place("rules"):
        return find(choice) if isinstance(choice, str) else choice.build()


@contextmanager
def at_place(place: str) -> Iterator[None]:
    """Put `place` before the message of any error in the user's input, and raise `Invalid`."""
    try:
        yield
    except (RulesError, SetupError) as error:
        raise Invalid(f"{place}: {error}") from None
