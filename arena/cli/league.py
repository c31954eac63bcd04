"""`arena league`"""

from typing import Any

import click

from arena.cli.flags import given, json_flag, playing_flags
from arena.cli.output import say_json
from arena.cli.results import say_league


@click.command()
@click.argument("bots", nargs=-1, metavar="[BOT]...")
@click.option("--games", default=20, show_default=True, help="For each pairing.")
@playing_flags
@json_flag
def league(bots: tuple[str, ...], games: int, as_json: bool, **flags: Any) -> None:
    """Play a round-robin, of the six references if no bot is named."""
    from arena.cli.progress import TerminalObserver
    from arena.league.running import run_league
    from arena.league.settings import Settings
    from arena.league.summaries import league_summary

    with TerminalObserver() as observer:
        results = run_league(bots, games, Settings(**given(flags)), observer)
    (say_json if as_json else say_league)(league_summary(results))
