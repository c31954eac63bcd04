"""`arena match` and `arena league`"""

from typing import Any

import click

from arena.cli.flags import json_flag, mlflow_flag, name_flag, playing_flags, splits_flag, track
from arena.cli.output import TerminalObserver
from arena.cli.results import say_result
from arena.settings.shared import FORMATS, given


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
    from arena.competitions.league import run_match

    log = track(mlflow)
    with TerminalObserver() as observer:
        result = run_match([first, second], given(flags), observer)
    say_result(result, as_json, splits)
    log(result)


@click.command()
@click.argument("bots", nargs=-1, metavar="[BOT]...")
@click.option("--games", type=int, help="For each pairing, or each tie.  [default: 20]")
@click.option(
    "--format",
    type=click.Choice(FORMATS),
    help="Play a final, seeded in the bots' order; a folder's by lot.",
)
@click.option(
    "--from", "from_run", metavar="RUN", help="Take a final's bots from this league or ladder."
)
@click.option(
    "--top",
    type=int,
    metavar="N",
    help="How many of its best. A tie at the cut is played off.  [default: all]",
)
@click.option("--rounds", type=int, help="Of a Swiss.  [default: as many as a knockout has]")
@click.option("--extra-pairs", type=int, help="The most that a level tie gets.  [default: 10]")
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
    """Play a round-robin or a final, of the six references if no bot is named.

    In place of bots, name a folder of entries or a league's TOML file.
    """
    from arena.competitions.league import run_league

    log = track(mlflow)
    with TerminalObserver() as observer:
        result = run_league(bots, given(flags), observer)
    say_result(result, as_json, splits)
    log(result)
