"""`arena runs`, `arena show`, `arena delete` and `arena export`"""

import sys
from typing import TextIO

import click

from arena.cli.flags import json_flag, splits_flag
from arena.cli.output import count, say, say_json, say_table
from arena.cli.results import say_summary
from arena.errors import SetupError


@click.command()
@json_flag
def runs(as_json: bool) -> None:
    """List the stored runs, the newest first."""
    from arena.league.summaries import describe
    from arena.store.database import home, open_store
    from arena.store.runs import list_runs

    with open_store() as db:
        rows = [describe(run) for run in list_runs(db)]
    if as_json:
        say_json({"runs": rows})
    elif rows:
        say_table(
            ["Run", "Kind", "Started (UTC)", ">Games", ""],
            [
                [
                    row["name"],
                    row["kind"],
                    row["created"][:16].replace("T", " "),
                    f"{row['games']:,}",
                    "" if row["finished"] else "unfinished",
                ]
                for row in rows
            ],
        )
    else:
        say(f"There are no runs in {home()}.")


@click.command()
@click.argument("name", metavar="RUN")
@splits_flag
@json_flag
def show(name: str, splits: bool, as_json: bool) -> None:
    """Print a run's results again."""
    from arena.gate.verdict import summarise_run
    from arena.store.database import open_store
    from arena.store.runs import get_run

    with open_store() as db:
        say_summary(summarise_run(db, get_run(db, name)), as_json, splits)


@click.command()
@click.argument("names", nargs=-1, required=True, metavar="RUN...")
def delete(names: tuple[str, ...]) -> None:
    """Delete runs and their games, for good."""
    from arena.store.database import open_store, transaction
    from arena.store.runs import delete_run, get_run, hold

    with open_store() as db, transaction(db):
        doomed = [get_run(db, name) for name in names]
        doomed = list({run.id: run for run in doomed}.values())
        for run in doomed:
            with hold(run):
                delete_run(db, run)
    for run in doomed:
        say(f"Deleted {run.name} and its {count(run.games, 'game')}.")


@click.command()
@click.argument("name", metavar="RUN")
@click.option(
    "--format",
    "form",
    type=click.Choice(["csv", "json"]),
    help="[default: json if FILE ends in .json, else csv]",
)
@click.option("--standings", is_flag=True, help="In CSV, a row for each bot, not each game.")
@click.option(
    "--output",
    "-o",
    type=click.File("w", encoding="utf-8", lazy=True),
    default="-",
    metavar="FILE",
    help="[default: standard output]",
)
def export(name: str, form: str | None, standings: bool, output: TextIO) -> None:
    """Write a run's games as CSV, or its results and games as JSON."""
    from arena.gate.verdict import summarise_run
    from arena.league.summaries import STANDING_COLUMNS
    from arena.store.database import open_store, transaction
    from arena.store.export import write_csv, write_json
    from arena.store.games import GAME_COLUMNS, GameFilter, list_games
    from arena.store.runs import get_run

    if output.name == "-" and sys.__stdout__ is None:
        raise SetupError("standard output is closed. Name a file with --output.")
    with open_store() as db, transaction(db, write=False):
        run = get_run(db, name)
        if form == "json" or (form is None and output.name.lower().endswith(".json")):
            write_json(output, summarise_run(db, run), "played", list_games(db, run, GameFilter()))
        elif not standings:
            write_csv(output, GAME_COLUMNS, list_games(db, run, GameFilter()))
        elif rows := summarise_run(db, run).get("standings"):
            write_csv(output, STANDING_COLUMNS, rows)
        else:
            raise click.UsageError(f"the {run.kind} {name!r} has no standings")
    output.flush()  # click would hide a failure in its own
