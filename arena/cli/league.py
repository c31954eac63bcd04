"""`arena league`"""

from typing import Any

import click

from arena.cli.flags import json_flag, mlflow_flag, name_flag, playing_flags, splits_flag
from arena.cli.results import say_summary
from arena.cli.tracking import track
from arena.league.settings import given


@click.command()
@click.argument("bots", nargs=-1, metavar="[BOT]...")
@click.option("--games", type=int, help="For each pairing.  [default: 20]")
@click.option("--gauntlet", metavar="BOT", help="Play only this bot against each of the others.")
@click.option(
    "--skip-broken",
    is_flag=True,
    help="Leave out a bot that cannot start, and bench one that keeps faulting.",
)
@name_flag
@playing_flags()
@mlflow_flag
@splits_flag
@json_flag
def league(
    bots: tuple[str, ...], mlflow: str | None, splits: bool, as_json: bool, **flags: Any
) -> None:
    """Play a round-robin, of the six references if no bot is named.

    In place of bots, name a folder of entries or a league's TOML file.
    """
    from arena.cli.progress import TerminalObserver
    from arena.league.running import run_league

    log = track(mlflow)
    with TerminalObserver() as observer:
        summary = run_league(bots, given(flags), observer)
    say_summary(summary, as_json, splits)
    log(summary)
