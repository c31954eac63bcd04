"""`arena match` and `arena league`"""

import click

from arena.cli.command import command
from arena.cli.context import with_context
from arena.cli.flags import json_flag, splits_flag
from arena.cli.mlflow import mlflow_flag, track
from arena.cli.results import say_result
from arena.cli.settings_flags import settings_flags
from arena.competitions.final.opening import play_league_or_final
from arena.competitions.final.settings import FinalSettings
from arena.competitions.match import MatchSettings, play_match
from arena.execution.context import Context


@command(example="arena match ./mybot.py minimax:depth=2 --games 200")
@click.argument("first", metavar="A")
@click.argument("second", metavar="B")
@settings_flags(MatchSettings)
@mlflow_flag
@splits_flag
@json_flag
@with_context
def match(
    context: Context,
    first: str,
    second: str,
    mlflow: str | None,
    splits: bool,
    as_json: bool,
    settings: MatchSettings,
) -> None:
    """Play A against B, in pairs of games with the sides swapped."""
    log = track(context.store, mlflow)
    result = play_match(context, [first, second], settings)
    say_result(result, as_json, splits)
    log(result)


@command(example="arena league ./hand-ins --name spring --skip-broken")
@click.argument("bots", nargs=-1, metavar="[BOT]...")
@settings_flags(FinalSettings)
@mlflow_flag
@splits_flag
@json_flag
@with_context
def league(
    context: Context,
    bots: tuple[str, ...],
    mlflow: str | None,
    splits: bool,
    as_json: bool,
    settings: FinalSettings,
) -> None:
    """Play a round-robin or a final, of the six references if no bot is named.

    In place of bots, name a folder of entries or a league's TOML file.
    """
    log = track(context.store, mlflow)
    result = play_league_or_final(context, bots, settings)
    say_result(result, as_json, splits)
    log(result)
