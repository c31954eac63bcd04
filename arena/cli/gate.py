"""`arena regress`, `arena release`, `arena releases` and `arena withdraw`"""

from pathlib import Path
from typing import Any

import click

from arena.cli.file_guard import OutputFile
from arena.cli.flags import json_flag, mlflow_flag, name_flag, playing_flags, stacked, track
from arena.cli.output import TerminalObserver, say, say_json, say_table
from arena.cli.results import say_result
from arena.competitions.gate.result import ReleaseResult
from arena.errors import suggest
from arena.output_files import write_file
from arena.reports.junit import junit_xml
from arena.reports.markdown import markdown_summary
from arena.settings.shared import POLICIES, given
from arena.store.database import open_store

_STATUS = {"pass": 0, "fail": 1, "inconclusive": 3}


_gate_flags = stacked(
    click.argument("bot"),
    click.option(
        "--baseline",
        metavar="BOT|git:REV",
        help="The version to compare with.  [default: the bot's highest release]",
    ),
    click.option(
        "--policy",
        type=click.Choice(POLICIES),
        help="beat: stronger than every opponent. ratchet: stronger than the baseline, and no "
        "worse than it against each reference. keep: no worse against any. strict: win every "
        "game.  [default: beat]",
    ),
    click.option(
        "--bounds",
        type=float,
        nargs=2,
        metavar="ELO0 ELO1",
        help="The lead that should fail, and the lead that should pass.  "
        "[default: 0 20; under keep, -60 0]",
    ),
    click.option(
        "--max-games",
        type=int,
        help="For each opponent.  [default: 4000; under ratchet and keep, 20000]",
    ),
    click.option("--fail-fast", is_flag=True, help="Stop at the first opponent that it fails."),
    click.option(
        "--opponent",
        "opponents",
        multiple=True,
        metavar="BOT",
        help="In place of the six references. May be repeated.",
    ),
    click.option(
        "--positions",
        metavar="NAME|FILE",
        help="Also fail on a test position that only the baseline solves.",
    ),
    click.option("--config", metavar="FILE", help="A TOML file of these settings."),
    name_flag,
    playing_flags(seed="the suite's", setups="the baseline's, or regression-1"),
    click.option("--junit", help="Write JUnit XML.", type=OutputFile()),
    click.option("--markdown", help="Write a Markdown summary.", type=OutputFile()),
    mlflow_flag,
    json_flag,
)


@click.command()
@_gate_flags
def regress(**flags: Any) -> None:
    """Say whether BOT may ship, from games against its baseline and every reference.

    Exits with 0 on a pass, 1 on a fail, and 3 if the games did not settle it.
    """
    _gate(None, **flags)


@click.command()
@click.option("--version", required=True, help="The new version, such as 1.2.")
@_gate_flags
def release(version: str, **flags: Any) -> None:
    """Run the gate and, on a pass, freeze BOT as NAME@VERSION.

    The release is recorded in arena-releases.toml, beside the bot. Commit that file.
    """
    _gate(version, **flags)


def _gate(
    version: str | None,
    bot: str,
    junit: Path | None,
    markdown: Path | None,
    mlflow: str | None,
    as_json: bool,
    **flags: Any,
) -> None:
    from arena.competitions.gate.play import run_gate
    from arena.competitions.gate.release import release_bot

    log = track(mlflow)
    with TerminalObserver() as observer:
        if version is None:
            result = run_gate(bot, given(flags), observer)
        else:
            result = release_bot(bot, version, given(flags), observer)
    say_result(result, as_json)
    if isinstance(result, ReleaseResult) and not as_json:
        say(f"Released {result.released}." if result.released else "Nothing was released.")
    for path, render in (junit, junit_xml), (markdown, markdown_summary):
        if path:
            write_file(path, render(result).encode())
    log(result)
    raise click.exceptions.Exit(_STATUS[result.verdict])


@click.command()
@click.argument("name", required=False)
@json_flag
def releases(name: str | None, as_json: bool) -> None:
    """List the released versions, with their evidence."""
    from arena.releases.known import every_release

    with open_store() as db:
        every = [release.as_row() for release in every_release(db)]
    found = [one for one in every if name in (None, one.name, one.text)]
    if as_json:
        say_json({"releases": found})
    elif found:
        say_table(
            ["Release", "Date", "Content", "Gate", "Policy", "Suite", ">Games", "Against"],
            [
                [
                    f"{one.text} (withdrawn)" if one.withdrawn else one.text,
                    one.created[:10],
                    one.content[:12],
                    *(one.evidence.get(key, "-") for key in ("name", "policy", "suite", "games")),
                    ", ".join(row["bot"] for row in one.evidence.get("opponents", ())) or "-",
                ]
                for one in found
            ],
        )
    elif name and every:
        say(f"There are no releases of {name}. {suggest(name, {one.name for one in every})}")
    else:
        say("There are no releases" + (f" of {name}." if name else "."))


@click.command()
@click.argument("text", metavar="NAME@VERSION")
@json_flag
def withdraw(text: str, as_json: bool) -> None:
    """Take a release out of use as a baseline. Its record stays, and it can still play."""
    from arena.releases import known as releases

    with open_store() as db:
        found, latest = releases.withdraw(db, text)
    if as_json:
        say_json({"withdrawn": found.text, "baseline": latest.text if latest else None})
    else:
        say(
            f"{found.text} was withdrawn already." if found.withdrawn else f"Withdrew {found.text}."
        )
        say(f"The baseline is {latest.text}." if latest else f"{found.name} has no baseline now.")
