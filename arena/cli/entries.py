"""`arena entries`"""

from pathlib import Path
from typing import Any

import click

from arena.cli.flags import json_flag, sandbox_flags, turn_flag
from arena.cli.output import TerminalObserver, count, say, say_json, say_table
from arena.settings.shared import Settings, given
from arena.text import one_line

_FILES_SHOWN = 3


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
@click.option("--rules", metavar="NAME|FILE", help="The rule set.  [default: classic]")
@click.option("--setups", metavar="NAME|FILE", help="A suite of setups.  [default: random]")
@click.option("--seed", type=int, help="Of the games.  [default: 0]")
@click.option("--jobs", type=int, help="Hand-ins at once.  [default: the usable cores]")
@turn_flag
@click.option("--bank-ms", type=int, help="A bot's reserve in each game.  [default: 0]")
@click.option("--startup-ms", default=15_000, show_default=True, help="Time for a bot to start.")
@click.option(
    "--build-seconds",
    type=click.IntRange(1, 600),
    default=60,
    show_default=True,
    help="Time for a bot to build.",
)
@sandbox_flags
@json_flag
def entries(folder: Path, build_seconds: int, as_json: bool, **flags: Any) -> None:
    """Try each hand-in in a folder of entries, and store no run.

    Exits with 1 if any is broken.
    """
    from arena.submissions.dry_run import try_entries

    with TerminalObserver() as observer:
        rows = try_entries(folder, Settings.of(given(flags)), build_seconds, observer)
    broken = sum(row.status == "broken" for row in rows)
    if as_json:
        say_json({"entries": rows})
    else:
        cells = []
        for row in rows:
            more = len(row.files) - _FILES_SHOWN
            files = one_line(", ".join(row.files[:_FILES_SHOWN]), 60) + f" +{more}" * (more > 0)
            twin = f"Identical to {row.twin_of}. " if row.twin_of else ""
            cells.append((row.entrant, row.status, files, one_line(twin + row.detail, 1000)))
        say_table(("Entrant", "Status", "Files", "Detail"), cells)
        say(f"\n{count(len(rows), 'hand-in')}: {len(rows) - broken} ready, {broken} broken.")
    if broken:
        raise click.exceptions.Exit(1)
