"""`arena balance`"""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from arena.balance.effort import Effort
from arena.cli.command import group
from arena.cli.file_guard import OutputFile, check_beside
from arena.cli.flags import F, json_flag, require_extra, stacked
from arena.cli.output import say, say_json, say_table
from arena.errors import Invalid, require
from arena.game import Rules
from arena.settings.shared import draw_seed
from arena.setups.rule_tables import plain_name
from arena.setups.suite import Scenario, Suite, find_rules
from arena.setups.writing import require_free, write_rules, write_suite
from arena.text import quote

if TYPE_CHECKING:
    from arena.balance.classes import ClassesReport
    from arena.balance.encounter import EncounterReport

_SPAN = re.compile(r"\s*(-?\d{1,12})\s*(?::\s*(-?\d{1,12})\s*)?")
_VARIABLE = ("hp", "attack", "defense", "speed", "luck")
_USUAL = ("hp", "attack", "speed")


def _search_flags(games: int, generations: int) -> Callable[[F], F]:
    return stacked(
        click.argument("path", metavar="FILE", type=OutputFile("asking")),
        click.option("--rules", default="classic", metavar="NAME|FILE", help="Start from these."),
        click.option("--games", default=games, help="Games that judge each candidate."),
        click.option("--generations", default=generations, help="Of the genetic algorithm."),
        click.option("--seed", type=int, help="Repeats a search.  [default: drawn, and printed]"),
        click.option("--force", is_flag=True, help="Replace files that exist."),
        json_flag,
    )


@group(example="arena balance classes fair.toml", context_settings={"show_default": True})
def balance() -> None:
    """Search for fair stats, and write them as a rule file."""


@balance.command(example="arena balance classes fair.toml --rules tactics --vary hp --vary speed")
@click.option("--tolerance", default=5, help="Points that a strength may be from 50%.")
@click.option(
    "--vary",
    multiple=True,
    type=click.Choice(_VARIABLE, case_sensitive=False),
    help="A stat that may change. Repeat for more.  "
    "[default: hp, attack, speed, and the luck of classes that have some]",
)
@_search_flags(games=2000, generations=30)
def classes(
    path: Path, tolerance: int, vary: tuple[str, ...], force: bool, as_json: bool, **search: Any
) -> None:
    """Find small changes that make the classes equally strong.

    A class's strength is the score of a team with it, against the same team with another class in
    its place, when both sides play as `offensive`. Exits with 1 if the target is not reached.
    """
    require("--tolerance", tolerance, 1, 49)
    rules, effort = _prepare([path], force, **search)
    from arena.balance.classes import balance_classes

    lucky = any(kind.luck for kind in rules.classes.values())
    chosen = vary or ((*_USUAL, "luck") if lucky else _USUAL)
    stats = [stat for stat in _VARIABLE if stat in chosen]
    found, report = balance_classes(rules, stats, tolerance / 100, effort, "luck" in vary)
    write_rules(found, f"Classes balanced from seed {effort.seed}", path, force)
    if as_json:
        _say_json(report, effort, output=str(path))
    else:
        _say_classes(report)
        target = f"every strength from {50 - tolerance}% to {50 + tolerance}%"
        _say_verdict(report.reached, target, rules, effort, str(path))
    click.get_current_context().exit(0 if report.reached else 1)


@balance.command(example="arena balance encounter ogre.toml --monster ogre --bound hp=300:900")
@click.option("--party", default="fighter,black_belt,archer", help="Classes, with commas between.")
@click.option("--monster", default="monster", help="A new class, or one of the rules to change.")
@click.option("--count", default=1, help="Monsters.")
@click.option(
    "--bound",
    multiple=True,
    metavar="STAT=LOW:HIGH",
    help="Or STAT=VALUE, to fix it. May be repeated.",
)
@click.option("--turns", default="40:80", metavar="LOW:HIGH", help="Turns of all units together.")
@click.option("--wins", default=90, help="Percent of games to win within those turns.")
@_search_flags(games=1000, generations=50)
def encounter(
    path: Path,
    party: str,
    monster: str,
    count: int,
    bound: tuple[str, ...],
    turns: str,
    wins: int,
    force: bool,
    as_json: bool,
    **search: Any,
) -> None:
    """Find a monster that a party beats with as little HP left as possible.

    Both sides play as `offensive`. Beside FILE goes a suite that plays the encounter. Exits with 1
    if the target is not reached.
    """
    require("--wins", wins, 1, 100)
    span, bounds = _span("--turns", turns), _bounds(bound)
    suite_path = path.parent / f"{path.stem}-suite.toml"
    check_beside(suite_path)
    rules, effort = _prepare([path, suite_path], force, **search)
    from arena.balance.encounter import Encounter, balance_encounter

    lineup = tuple(plain_name(name) for name in party.split(",") if name.strip())
    wanted = Encounter(rules, lineup, plain_name(monster), count, span, wins / 100)
    found, report = balance_encounter(wanted, bounds, effort)
    about = f"{', '.join(lineup)} against {wanted.monster}, from seed {effort.seed}"
    write_rules(found, about, path, force)
    suite = Suite(suite_path.stem, found, (Scenario(found, wanted.setup),), description=about)
    write_suite(suite, suite_path, overwrite=force)
    if as_json:
        _say_json(report, effort, output=str(path), suite=str(suite_path))
    else:
        _say_encounter(report)
        target = f"the party wins in {span[0]} to {span[1]} turns in {wins}% of games"
        _say_verdict(report.reached, target, rules, effort, f"{path} and {suite_path}")
    click.get_current_context().exit(0 if report.reached else 1)


def _span(flag: str, text: str) -> tuple[int, int]:
    if match := _SPAN.fullmatch(text):
        low, high = int(match[1]), int(match[2] or match[1])
        if low <= high:
            return low, high
    raise Invalid(f"{flag} is {quote(text)}, but must be a number or LOW:HIGH, such as 40:80")


def _bounds(texts: tuple[str, ...]) -> dict[str, tuple[int, int]]:
    bounds = {}
    for text in texts:
        name, _, span = text.partition("=")
        if (stat := name.strip().lower()) in bounds:
            raise Invalid(f"--bound names {quote(stat)} twice")
        bounds[stat] = _span(f"--bound {quote(stat)}", span)
    return bounds


def _prepare(
    paths: list[Path], force: bool, rules: str, seed: int | None, games: int, generations: int
) -> tuple[Rules, Effort]:
    """Return the rules and the effort, once it is clear that a result can be found and saved."""
    require_extra("arena balance", "balance", "pymoo")
    for path in paths:
        if path.suffix.lower() != ".toml":
            raise Invalid(f"{path}: the name of a rule file must end in .toml")
        require_free(path, force)
    return find_rules(rules), Effort(draw_seed() if seed is None else seed, games, generations)


def _say_json(report: "ClassesReport | EncounterReport", effort: Effort, **files: str) -> None:
    say_json({**vars(report), **files, "seed": effort.seed, "games": effort.check.games})


def _say_classes(report: "ClassesReport") -> None:
    rows = []
    for row in report.classes:
        changes = (f"{stat} {by.before} → {by.after}" for stat, by in row.changes.items())
        rows.append([row.name, f"{row.before:.1%}", f"{row.after:.1%}", ", ".join(changes)])
    say_table(["Class", ">Before", ">After", "Changes"], rows)
    say(
        f"\nStrengths are good to ±{100 * report.margin:.1f} points (95%). "
        f"The changes add up to {report.change:.0%}."
    )


def _say_encounter(report: "EncounterReport") -> None:
    before, after = report.before, report.after
    rows = [
        [stat, before.stats[stat], after.stats[stat], f"{low}:{high}"]
        for stat, (low, high) in report.bounds.items()
    ]
    for title, figures, form in (
        ("Party wins", (before.wins, after.wins), ".1%"),
        ("Wins within the turns", (before.wins_in_range, after.wins_in_range), ".1%"),
        ("HP left after a win", (before.hp_left, after.hp_left), ".1%"),
        ("Mean turns", (before.turns, after.turns), ".1f"),
    ):
        cells = ("-" if figure is None else f"{figure:{form}}" for figure in figures)
        rows.append([title, *cells, ""])
    say_table(["Monster", ">Before", ">After", ">Bounds"], rows)
    say()


def _say_verdict(reached: bool, target: str, rules: Rules, effort: Effort, files: str) -> None:
    say(f"Checked on {effort.check.games:,} fresh games, with `offensive` on both sides.")
    if rules.abilities:
        say("It casts, but plans no cast ahead: abilities may be worth more in better hands.")
    if rules.fog:
        say("It keeps to the rules of fog, but knows where to look: scouting counts for less.")
    say(f"Target {'reached' if reached else 'NOT reached'}: {target}.")
    say(f"Wrote {'' if reached else 'the nearest found to '}{files}, from seed {effort.seed}.")
