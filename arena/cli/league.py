"""`arena match` and `arena league`"""

from typing import Any

import click

from arena.cli.flags import json_flag, mlflow_flag, name_flag, playing_flags, splits_flag, track
from arena.cli.output import TerminalObserver
from arena.cli.results import say_result
from arena.runs.settings import given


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
    from arena.runs.league import run_match

    log = track(mlflow)
    with TerminalObserver() as observer:
        result = run_match([first, second], given(flags), observer)
    say_result(result, as_json, splits)
    log(result)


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
    from arena.runs.league import run_league

    log = track(mlflow)
    with TerminalObserver() as observer:
        result = run_league(bots, given(flags), observer)
    say_result(result, as_json, splits)
    log(result)
