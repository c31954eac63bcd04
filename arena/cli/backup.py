"""`arena backup`"""

from pathlib import Path

import click

from arena.cli.command import command
from arena.cli.context import with_context
from arena.cli.file_guard import OutputFile
from arena.cli.flags import json_flag
from arena.cli.output import say, say_json
from arena.execution.context import Context
from arena.system import command_line
from arena.text import count


@command(example="arena backup spring.tar")
@click.argument("file", type=OutputFile("asking"))
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
@json_flag
@with_context
def backup(context: Context, file: Path, force: bool, as_json: bool) -> None:
    """Copy the store into one tar file, even while it is in use."""
    from arena.store.backup import back_up

    done = back_up(context.store, file, force)
    if as_json:
        say_json(done)
        return
    held = [count(done.runs, "run"), count(done.games, "game")]
    held += [count(done.frozen_bots, "frozen bot"), count(done.tunings, "tuning")]
    say(f"Wrote {file}, {done.bytes / 1e6:.1f} MB: {', '.join(held)}.")
    command = command_line(["tar", "-xf", str(file.absolute())])
    say(f"To restore it, in the folder that is to have the store: {command}")
