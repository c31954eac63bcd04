"""`arena setups`"""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from arena.cli.command import group
from arena.cli.context import with_context
from arena.cli.drawing import say_scenario
from arena.cli.file_guard import OutputFile
from arena.cli.flags import json_flag
from arena.cli.output import say, say_json, say_table
from arena.cli.settings_flags import settings_flags
from arena.codec import dump_rules, dump_setup
from arena.errors import Invalid, NotFound, SetupError, suggest
from arena.execution.context import Context
from arena.settings.shared import Settings, draw_seed
from arena.setups.choice import find_suite
from arena.setups.generating import find_duplicates, find_fixed_suite, generate_suite
from arena.setups.maps import cut_off
from arena.setups.suite import Suite, find_rules, shipped
from arena.setups.writing import require_free, write_suite
from arena.text import count, one_line, quote

if TYPE_CHECKING:
    from arena.balance.analysis import Analysis

_FILE = OutputFile("asking")
_force = click.option("--force", is_flag=True, help="Replace the file if it exists.")
_rules = click.option("--rules", metavar="NAME|FILE", help="Replaces the suite's rules.")


@group(example="arena setups show smoke")
def setups() -> None:
    """List, draw, make and test suites of setups."""


@setups.command("list", example="arena setups list")
@json_flag
def list_suites(as_json: bool) -> None:
    """List the shipped suites."""
    rows = [_describe(find_suite(name)) for name in shipped("suites")]
    if as_json:
        say_json({"suites": rows})
    else:
        keys = "suite", "count", "description"
        say_table(["Suite", ">Setups", ""], [[row[key] for key in keys] for row in rows])


@setups.command(example="arena setups show smoke raiders")
@click.argument("source", metavar="SUITE")
@click.argument("names", nargs=-1, metavar="[SETUP]...")
@_rules
@json_flag
def show(source: str, names: tuple[str, ...], rules: str | None, as_json: bool) -> None:
    """Draw a suite's setups, or only the named ones."""
    suite = find_fixed_suite(source, rules)
    known = {scenario.setup.name: scenario for scenario in suite.scenarios}
    for name in names:
        if name not in known:
            raise NotFound(f"{source} has no setup {quote(name)}. {suggest(name[:80], known)}")
    shown = [known[name] for name in names or known]
    if as_json:
        rows = [
            {"rules": dump_rules(scenario.rules), "setup": dump_setup(scenario.setup)}
            for scenario in shown
        ]
        say_json({**_describe(suite), "setups": rows})
        return
    seed = "" if suite.seed is None else f", seed {suite.seed}"
    say(f"{suite.name}: {count(len(known), 'setup')}{seed}. {one_line(suite.description)}".strip())
    for scenario in shown:
        say_scenario(scenario)


@setups.command(example="arena setups generate mine.toml --count 40 --maps 4")
@click.argument("path", metavar="FILE", type=_FILE)
@click.option("--count", type=int, help="Setups.  [default: 20, or one for each lineup]")
@click.option("--team-size", default=3, show_default=True, help="Units on each side.")
@click.option("--all-lineups", is_flag=True, help="Every lineup in turn, not random ones.")
@click.option("--squares/--no-squares", default=True, help="Fix squares, or leave them to bots.")
@click.option("--maps", type=int, help="Spread the setups over this many new maps.")
@click.option("--size", metavar="WxH", help="Of those maps.  [default: that of the rules]")
@click.option("--rules", default="classic", show_default=True, metavar="NAME|FILE")
@click.option("--seed", type=int, help="Makes the same suite again.  [default: drawn, and printed]")
@_force
@json_flag
def generate(
    path: Path, rules: str, seed: int | None, force: bool, as_json: bool, **shape: Any
) -> None:
    """Write a suite of random setups, no two alike."""
    require_free(path, force)
    seed = draw_seed() if seed is None else seed
    shape["size"] = None if shape["size"] is None else _size(shape["size"])
    suite = generate_suite(path.stem, find_rules(rules), seed, **shape)
    write_suite(suite, path, overwrite=force)
    if as_json:
        say_json({**_describe(suite), "output": str(path)})
    else:
        maps = f" on {count(shape['maps'], 'map')}" if shape["maps"] else ""
        say(f"Wrote {count(len(suite.scenarios), 'setup')}{maps} to {path}, from seed {seed}.")


def _size(text: str) -> tuple[int, int]:
    if match := re.fullmatch(r"\s*(\d{1,9})\s*[xX×]\s*(\d{1,9})\s*", text):
        return int(match[1]), int(match[2])
    raise Invalid(f"--size is {quote(text)}, but must be a width and a height, such as 12x8")


@setups.command(example="arena setups check mine.toml")
@click.argument("sources", nargs=-1, required=True, metavar="SUITE...")
@_rules
@json_flag
def check(sources: tuple[str, ...], rules: str | None, as_json: bool) -> None:
    """Check that suites can be played, and warn of setups that repeat or keep the sides apart."""
    rows = []
    for source in sources:
        row: dict[str, Any] = {"suite": source, "count": None, "error": None, "duplicates": []}
        rows.append(row)
        try:
            suite = find_fixed_suite(source, rules)
        except SetupError as error:
            row["error"] = str(error)
            say(f"Error: {error}", err=True)
            continue
        row["count"] = len(suite.scenarios)
        for name, earlier in find_duplicates(suite):
            row["duplicates"].append({"setup": name, "repeats": earlier})
            say(f"Warning: {source}: setup {name!r} repeats {earlier!r}", err=True)
        for scenario in suite.scenarios:
            if why := cut_off(scenario):
                row.setdefault("cut_off", []).append({"setup": scenario.setup.name, "why": why})
                say(f"Warning: {source}: in setup {scenario.setup.name!r}, {why}", err=True)
        if not as_json:
            say(f"{source} is valid: {count(row['count'], 'setup')}.")
    if as_json:
        say_json({"suites": rows})
    if any(row["error"] for row in rows):
        raise click.exceptions.Exit(1)


@setups.command(example="arena setups analyse mine.toml --output fair.toml")
@click.argument("source", metavar="SUITE")
@click.argument("bots", nargs=-1, metavar="[BOT]...")
@click.option("--rounds", type=int, help="Pairs of each setup, for each pairing.  [default: 30]")
@click.option("--output", "-o", type=_FILE, help="Write the suite without those setups.")
@_force
@settings_flags(Settings, hidden=["setups"])
@json_flag
@with_context
def analyse(
    context: Context,
    source: str,
    bots: tuple[str, ...],
    output: Path | None,
    force: bool,
    rounds: int | None,
    settings: Settings,
    as_json: bool,
) -> None:
    """Find the setups that the side decides rather than the bot.

    The bots play a league on SUITE. One bot plays itself; with none, offensive plays ninja.
    """
    from arena.balance.analysis import analyse_suite, without_decided

    if "setups" in settings.typed:
        raise click.UsageError("the suite is the first argument: leave out --setups")
    if output:
        require_free(output, force)
    suite, analysis = analyse_suite(context, source, bots, settings, rounds)
    if as_json:
        say_json(analysis)
    else:
        _say_analysis(analysis)
    if output:
        kept = without_decided(suite, analysis)
        write_suite(kept, output, overwrite=force)
        say(f"Wrote {count(len(kept.scenarios), 'setup')} to {output}.", err=as_json)


def _describe(suite: Suite) -> dict[str, Any]:
    return {
        "suite": suite.name,
        "description": suite.description,
        "seed": suite.seed,
        "count": len(suite.scenarios),
    }


def _say_analysis(analysis: "Analysis") -> None:
    decided = len(analysis.decided)
    verdicts = {"left": "left decides", "right": "right decides", "untested": "too few pairs"}
    say_table(
        ["Setup", ">Pairs", ">Left won both", ">Right won both", ">Forfeited", ">p", ""],
        [
            [
                row.setup,
                row.pairs,
                row.left,
                row.right,
                row.forfeited,
                f"{row.p:.2g}",
                verdicts.get(row.verdict, ""),
            ]
            for row in analysis.setups
        ],
    )
    say(
        f"\nThe side was found to decide {decided:,} of {count(len(analysis.setups), 'setup')}, "
        f"for {one_line(', '.join(analysis.bots))}."
    )
    say(f"Run {analysis.name}: {count(analysis.games, 'game')}, seed {analysis.seed}.")
