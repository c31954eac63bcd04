"""`arena balance`"""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from arena.cli.command import group
from arena.cli.file_guard import OutputFile, check_beside
from arena.cli.flags import F, json_flag, require_extra, stacked
from arena.cli.output import say, say_json, say_table
from arena.errors import Invalid, require
from arena.game import Rules
from arena.settings.shared import draw_seed
from arena.setups.suite import Scenario, Suite, find_rules
from arena.text import quote

if TYPE_CHECKING:
    from arena.balance import Effort

_SPAN = re.compile(r"\s*(-?\d{1,12})\s*(?::\s*(-?\d{1,12})\s*)?")
_VARIABLE = ("hp", "attack", "defense", "speed", "luck")
_USUAL = ("hp", "attack", "speed")


def _shared(games: int, generations: int) -> Callable[[F], F]:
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
@_shared(games=2000, generations=30)
def classes(path: Path, tolerance: int, vary: tuple[str, ...], **flags: Any) -> None:
    """Find small changes that make the classes equally strong.

    A class's strength is the score of a team with it, against the same team with another class in
    its place, when both sides play as `offensive`. Exits with 1 if the target is not reached.
    """
    require("--tolerance", tolerance, 1, 49)
    rules, effort = _prepare(flags, path)
    from arena.balance.classes import balance_classes
    from arena.setups.writing import write_rules

    lucky = any(kind.luck for kind in rules.classes.values())
    chosen = vary or ((*_USUAL, "luck") if lucky else _USUAL)
    stats = [stat for stat in _VARIABLE if stat in chosen]
    found, report = balance_classes(rules, stats, tolerance / 100, effort, "luck" in vary)
    write_rules(found, f"Classes balanced from seed {effort.seed}", path, flags["force"])
    if not flags["as_json"]:
        _say_classes(report)
    target = f"every strength from {50 - tolerance}% to {50 + tolerance}%"
    _finish({**report, "output": str(path)}, rules, target, effort, flags["as_json"])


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
@_shared(games=1000, generations=50)
def encounter(
    path: Path, party: str, monster: str, bound: tuple[str, ...], wins: int, **flags: Any
) -> None:
    """Find a monster that a party beats with as little HP left as possible.

    Both sides play as `offensive`. Beside FILE goes a suite that plays the encounter. Exits with 1
    if the target is not reached.
    """
    from arena.setups.rule_tables import plain_name
    from arena.setups.writing import write_suite

    require("--wins", wins, 1, 100)
    turns, bounds = _span("--turns", flags["turns"]), _bounds(bound)
    suite_path = path.parent / f"{path.stem}-suite.toml"
    check_beside(suite_path)
    rules, effort = _prepare(flags, path, suite_path)
    from arena.balance.encounter import Encounter, balance_encounter
    from arena.setups.writing import write_rules

    lineup = tuple(plain_name(name) for name in party.split(",") if name.strip())
    wanted = Encounter(rules, lineup, plain_name(monster), flags["count"], turns, wins / 100)
    found, report = balance_encounter(wanted, bounds, effort)
    about = f"{', '.join(lineup)} against {wanted.monster}, from seed {effort.seed}"
    write_rules(found, about, path, flags["force"])
    suite = Suite(suite_path.stem, found, (Scenario(found, wanted.setup),), description=about)
    write_suite(suite, suite_path, overwrite=flags["force"])
    if not flags["as_json"]:
        _say_encounter(report)
    target = f"the party wins in {turns[0]} to {turns[1]} turns in {wins}% of games"
    report |= {"output": str(path), "suite": str(suite_path)}
    _finish(report, rules, target, effort, flags["as_json"])


def _span(flag: str, text: str) -> tuple[int, int]:
    if match := _SPAN.fullmatch(text):
        low, high = int(match[1]), int(match[2] or match[1])
        if low <= high:
            return low, high
    raise Invalid(f"{flag} is {quote(text)}, but must be a number or LOW:HIGH, such as 40:80")


def _bounds(typed: tuple[str, ...]) -> dict[str, tuple[int, int]]:
    bounds = {}
    for one in typed:
        name, _, span = one.partition("=")
        if (stat := name.strip().lower()) in bounds:
            raise Invalid(f"--bound names {quote(stat)} twice")
        bounds[stat] = _span(f"--bound {quote(stat)}", span)
    return bounds


def _prepare(flags: dict[str, Any], *paths: Path) -> tuple[Rules, "Effort"]:
    """The rules and the effort, once it is clear that the result can be found and saved."""
    from arena.setups.writing import require_free

    require_extra("arena balance", "balance", "pymoo")
    for path in paths:
        if path.suffix.lower() != ".toml":
            raise Invalid(f"{path}: the name of a rule file must end in .toml")
        require_free(path, flags["force"])
    rules = find_rules(flags["rules"])
    from arena.balance import Effort

    seed = draw_seed() if flags["seed"] is None else flags["seed"]
    return rules, Effort(seed, flags["games"], flags["generations"])


def _say_classes(report: dict[str, Any]) -> None:
    rows = []
    for row in report["classes"]:
        changes = (f"{k} {v['before']} → {v['after']}" for k, v in row["changes"].items())
        rows.append(
            [row["class"], f"{row['before']:.1%}", f"{row['after']:.1%}", ", ".join(changes)]
        )
    say_table(["Class", ">Before", ">After", "Changes"], rows)
    say(
        f"\nStrengths are good to ±{100 * report['margin']:.1f} points (95%). "
        f"The changes add up to {report['change']:.0%}."
    )


def _say_encounter(report: dict[str, Any]) -> None:
    both = report["before"], report["after"]
    rows = [
        [stat, *(one["stats"][stat] for one in both), f"{low}:{high}"]
        for stat, (low, high) in report["bounds"].items()
    ]
    for title, key, form in (
        ("Party wins", "wins", ".1%"),
        ("Wins within the turns", "wins_in_range", ".1%"),
        ("HP left after a win", "hp_left", ".1%"),
        ("Mean turns", "turns", ".1f"),
    ):
        rows.append([title, *("-" if one[key] is None else f"{one[key]:{form}}" for one in both)])
    say_table(["Monster", ">Before", ">After", ">Bounds"], rows)
    say()


def _finish(
    report: dict[str, Any], rules: Rules, target: str, effort: "Effort", as_json: bool
) -> None:
    if as_json:
        say_json({**report, "seed": effort.seed, "games": effort.check.games})
    else:
        say(f"Checked on {effort.check.games:,} fresh games, with `offensive` on both sides.")
        if rules.abilities:
            say("It casts, but plans no cast ahead: abilities may be worth more in better hands.")
        if rules.fog:
            say("It keeps to the rules of fog, but knows where to look: scouting counts for less.")
        say(f"Target {'reached' if report['reached'] else 'NOT reached'}: {target}.")
        files = " and ".join(report[key] for key in ("output", "suite") if key in report)
        nearest = "" if report["reached"] else "the nearest found to "
        say(f"Wrote {nearest}{files}, from seed {effort.seed}.")
    if not report["reached"]:
        raise click.exceptions.Exit(1)
