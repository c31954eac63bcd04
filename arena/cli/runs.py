"""The commands that read stored runs: `runs`, `show`, `games`, `export` and `delete`."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, fields
from pathlib import Path
from typing import TextIO, cast

import click

from arena.cli.command import command
from arena.cli.context import with_context
from arena.cli.file_guard import OutputFile
from arena.cli.flags import json_flag, splits_flag
from arena.cli.output import say, say_json, say_table
from arena.cli.results import say_result
from arena.competitions import result_of
from arena.errors import Invalid, require
from arena.execution.context import Context
from arena.output_files import whole_file
from arena.reports.entrants import entrant_report
from arena.reports.export import EventRow, event_rows, games_with_events, write_csv, write_json
from arena.reports.feedback import Feedbacks
from arena.reports.grades import Contest, grade_sheet
from arena.reports.terminal import terminal_text
from arena.runs.audience import Audience, Role
from arena.store.games import FAULTS, OUTCOMES, GameFilter, GameRow, count_games, list_games
from arena.store.runs import delete_run, get_run, hold
from arena.text import count

_STANDING_COLUMNS = "bot games wins losses draws rating low high median_ms worst_ms rank yardstick"
_PAGE = 200


@command(example="arena show spring --splits")
@click.argument("name", metavar="RUN")
@click.option("--bot", metavar="ENTRANT", help="Only this entrant's results, faults and games.")
@splits_flag
@json_flag
@with_context
def show(context: Context, name: str, bot: str | None, splits: bool, as_json: bool) -> None:
    """Print a run's results again."""
    if bot is None:
        say_result(result_of(context.store, name), as_json, splits)
        return
    if splits:
        raise click.UsageError("--splits cannot go with --bot")
    with context.store.transaction(write=False):
        contest = Contest(context.store, get_run(context.store, name))
        entrant = contest.find(bot)
        owner = Audience(Role.OWNER, entrant)
        feedback = Feedbacks(contest, owner).of(entrant)
    if as_json:
        say_json(feedback)
    else:
        say(terminal_text(entrant_report(contest, feedback, owner, feedback.name)))


@command(example="arena delete match-1 match-2")
@click.argument("names", nargs=-1, required=True, metavar="RUN...")
@with_context
def delete(context: Context, names: tuple[str, ...]) -> None:
    """Delete runs and their games, for good."""
    with context.store.transaction():
        doomed = [get_run(context.store, name) for name in names]
        doomed = list({run.id: run for run in doomed}.values())
        for run in doomed:
            with hold(context.store, run):
                delete_run(context.store, run)
    for run in doomed:
        say(f"Deleted {run.name} and its {count(run.games, 'game')}.")


@command(example="arena export spring --grades -o grades.csv")
@click.argument("name", metavar="RUN")
@click.option(
    "--format",
    "form",
    type=click.Choice(["csv", "json"]),
    help="[default: json if FILE ends in .json, else csv]",
)
@click.option("--standings", is_flag=True, help="In CSV, a row for each bot, not each game.")
@click.option(
    "--events", is_flag=True, help="In CSV, a row for each event; in JSON, each game's events."
)
@click.option("--grades", is_flag=True, help="A row for every hand-in, for a spreadsheet.")
@click.option(
    "--decimal-comma", is_flag=True, help="With --grades, for an Excel that writes 0,5 for a half."
)
@click.option(
    "--output",
    "-o",
    "file",
    type=OutputFile(path_type=str, dash=True),
    default="-",
    help="[default: standard output]",
)
@with_context
def export(
    context: Context,
    name: str,
    form: str | None,
    standings: bool,
    events: bool,
    grades: bool,
    decimal_comma: bool,
    file: str,
) -> None:
    """Write a run's games as CSV, or its results and games as JSON."""
    if standings and events:
        raise click.UsageError("--standings and --events are two exports: choose one")
    if grades and (standings or events):
        raise click.UsageError("--grades is an export of its own: choose one")
    if decimal_comma and not grades:
        raise click.UsageError("--decimal-comma goes with --grades")
    as_json = form == "json" or (form is None and file.lower().endswith(".json"))
    store = context.store
    with store.transaction(write=False), _opened(file) as output:
        run = get_run(store, name)
        if grades:
            _export_grades(Contest(store, run), output, as_json, decimal_comma)
        elif as_json:
            played = (
                games_with_events(store, run) if events else list_games(store, run, GameFilter())
            )
            write_json(output, asdict(result_of(store, name)), "played", played)
        elif events:
            write_csv(output, EventRow._fields, event_rows(store, run))
        elif not standings:
            columns = [field.name for field in fields(GameRow)]
            write_csv(output, columns, list_games(store, run, GameFilter()))
        elif rows := getattr(result_of(store, name), "standings", None):
            write_csv(output, _STANDING_COLUMNS.split(), rows)
        else:
            raise click.UsageError(f"the {run.kind} {name!r} has no standings")
    if file != "-":
        say(f"Wrote {file}.", err=True)


@contextmanager
def _opened(file: str) -> Iterator[TextIO]:
    if file != "-":
        with whole_file(Path(file)) as draft, io.TextIOWrapper(draft, "utf-8") as text:
            yield text
    elif sys.__stdout__ is None:
        raise Invalid("standard output is closed. Name a file with --output.")
    else:
        output = cast(TextIO, click.open_file("-", "w", "utf-8"))
        yield output
        output.flush()


def _export_grades(contest: Contest, output: TextIO, as_json: bool, decimal_comma: bool) -> None:
    run = contest.run
    if contest.result.unfinished:
        say(f"Warning: {run.name} is unfinished, so these grades may change.", err=True)
    if as_json:
        write_json(output, {"name": run.name}, "grades", contest.grades.values())
    else:
        output.buffer.write(grade_sheet(contest, decimal_comma).encode())  # whatever the locale


@command(example="arena games match-1 --bot mybot --outcome loss")
@click.argument("name", metavar="RUN")
@click.option("--bot", metavar="LABEL", help="Only this bot's games, and only its faults.")
@click.option(
    "--outcome",
    type=click.Choice(OUTCOMES),
    help="That bot's result, the side that won, or how the game ended.",
)
@click.option(
    "--fault",
    type=click.Choice(FAULTS),
    is_flag=False,
    flag_value="any",
    help="Only games with this fault; alone, with any.",
)
@click.option("--limit", type=int, help=f"Show this many.  [default: {_PAGE}; all with --json]")
@click.option("--offset", type=int, default=0, help="Skip this many.")
@json_flag
@with_context
def games(
    context: Context,
    /,
    name: str,
    limit: int | None,
    offset: int,
    as_json: bool,
    **filters: str | None,
) -> None:
    """List a run's games. `arena replay` shows one."""
    require("--limit", 1 if limit is None else limit, 1, 2**53)
    require("--offset", offset, 0, 2**53)
    run, wanted = get_run(context.store, name), GameFilter(**filters)
    total = count_games(context.store, run, wanted)
    if as_json:
        found = list_games(context.store, run, wanted, limit or -1, offset)
        write_json(sys.stdout, {"total": total}, "games", found)
        return
    rows = [
        [
            row.game,
            row.left,
            row.right,
            row.won_by or row.winner or "void",
            row.reason or "",
            row.turns,
            row.setup,
            f"{row.fault}: {row.detail}" if row.fault else "",
        ]
        for row in list_games(context.store, run, wanted, limit or _PAGE, offset)
    ]
    if rows:
        say_table(["Game", "Left", "Right", "Winner", "By", ">Turns", "Setup", "Fault"], rows)
    more = f"{len(rows):,} shown of " if len(rows) < total else ""
    say(f"{more}{count(total, 'game')}{'; see --limit and --offset' if more else ''}.")
