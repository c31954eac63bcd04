"""`arena match`"""

from typing import Any

import click

from arena.cli.flags import json_flag, mlflow_flag, name_flag, playing_flags, splits_flag
from arena.cli.results import say_summary
from arena.cli.tracking import track
from arena.league.settings import given


@click.command()
@click.argument("first", metavar="A")
@click.argument("second", metavar="B")
@click.option(
    "--games", type=int, help="Rounded up to whole pairs.  [default: 100; with --sprt, 20000]"
)
@click.option(
    "--sprt",
    type=(float, float),
    metavar="ELO0 ELO1",
    help="Stop once it is settled which of these is nearer to A's lead.",
)
@click.option("--first-pair", type=int, help="Start at this pair, to play it again.")
@name_flag
@playing_flags()
@mlflow_flag
@splits_flag
@json_flag
def match(
    first: str, second: str, mlflow: str | None, splits: bool, as_json: bool, **flags: Any
) -> None:
    """Play A against B, in pairs of games with the sides swapped."""
    from arena.cli.progress import TerminalObserver
    from arena.league.running import run_match

    log = track(mlflow)
    with TerminalObserver() as observer:
        summary = run_match([first, second], given(flags), observer)
    say_summary(summary, as_json, splits)
    log(summary)
