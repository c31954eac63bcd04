"""`arena regress`, `arena release`, `arena releases` and `arena withdraw`"""

from pathlib import Path
from typing import Any

import click

from arena.cli.command import command
from arena.cli.context import with_context
from arena.cli.file_guard import OutputFile
from arena.cli.flags import json_flag, stacked
from arena.cli.mlflow import mlflow_flag, track
from arena.cli.output import say, say_json, say_table
from arena.cli.results import say_result
from arena.cli.settings_flags import settings_flags
from arena.competitions.gate.play import play_gate
from arena.competitions.gate.release import release_bot
from arena.competitions.gate.settings import GateSettings
from arena.errors import suggest
from arena.execution.context import Context
from arena.output_files import write_file
from arena.releases import known
from arena.reports.junit import junit_xml
from arena.reports.markdown import markdown_summary

_STATUS = {"pass": 0, "fail": 1, "inconclusive": 3}


_gate_flags = stacked(
    click.argument("bot"),
    settings_flags(GateSettings),
    click.option("--junit", help="Write JUnit XML.", type=OutputFile()),
    click.option("--markdown", help="Write a Markdown summary.", type=OutputFile()),
    mlflow_flag,
    json_flag,
)


@command(example="arena regress ./mybot --junit gate.xml")
@_gate_flags
@with_context
def regress(context: Context, /, **flags: Any) -> None:
    """Say whether BOT may ship, from games against its baseline and every reference.

    Exits with 0 on a pass, 1 on a fail, and 3 if the games did not settle it.
    """
    _gate(context, None, **flags)


@command(example="arena release ./mybot --version 1.2")
@click.option("--version", required=True, help="The new version, such as 1.2.")
@_gate_flags
@with_context
def release(context: Context, /, version: str, **flags: Any) -> None:
    """Run the gate and, on a pass, freeze BOT as NAME@VERSION.

    The release is recorded in arena-releases.toml, beside the bot. Commit that file.
    """
    _gate(context, version, **flags)


def _gate(
    context: Context,
    version: str | None,
    bot: str,
    junit: Path | None,
    markdown: Path | None,
    mlflow: str | None,
    as_json: bool,
    settings: GateSettings,
) -> None:
    log = track(context.store, mlflow)
    if version is None:
        result = play_gate(context, bot, settings)
    else:
        result = release_bot(context, bot, version, settings)
    say_result(result, as_json)
    for path, render in (junit, junit_xml), (markdown, markdown_summary):
        if path:
            write_file(path, render(result).encode())
    log(result)
    raise click.exceptions.Exit(_STATUS[result.verdict])


@command(example="arena releases mybot")
@click.argument("name", required=False)
@json_flag
@with_context
def releases(context: Context, name: str | None, as_json: bool) -> None:
    """List the released versions, with their evidence."""
    every = [release.as_row() for release in known.every_release(context.store)]
    found = [listed for listed in every if name in (None, listed.name, listed.text)]
    if as_json:
        say_json({"releases": found})
    elif found:
        say_table(
            ["Release", "Date", "Content", "Gate", "Policy", "Suite", ">Games", "Against"],
            [
                [
                    f"{listed.text} (withdrawn)" if listed.withdrawn else listed.text,
                    listed.created[:10],
                    listed.content[:12],
                    *(
                        listed.evidence.get(key, "-")
                        for key in ("name", "policy", "suite", "games")
                    ),
                    ", ".join(row["bot"] for row in listed.evidence.get("opponents", ())) or "-",
                ]
                for listed in found
            ],
        )
    elif name and every:
        say(f"There are no releases of {name}. {suggest(name, {listed.name for listed in every})}")
    else:
        say("There are no releases" + (f" of {name}." if name else "."))


@command(example="arena withdraw mybot@1.2")
@click.argument("text", metavar="NAME@VERSION")
@json_flag
@with_context
def withdraw(context: Context, text: str, as_json: bool) -> None:
    """Take a release out of use as a baseline. Its record stays, and it can still play."""
    found, latest = known.withdraw(context.store, text)
    if as_json:
        say_json({"withdrawn": found.text, "baseline": latest.text if latest else None})
    else:
        say(
            f"{found.text} was withdrawn already." if found.withdrawn else f"Withdrew {found.text}."
        )
        say(f"The baseline is {latest.text}." if latest else f"{found.name} has no baseline now.")
