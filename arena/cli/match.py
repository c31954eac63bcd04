"""`arena match`"""

from typing import Any

import click

from arena.cli.flags import given, json_flag, playing_flags
from arena.cli.output import say_json
from arena.cli.results import say_match


@click.command()
@click.argument("first", metavar="A")
@click.argument("second", metavar="B")
@click.option("--games", default=100, show_default=True, help="Rounded up to whole pairs.")
@click.option("--first-pair", default=0, help="Start at this pair, to play it again.")
@playing_flags
@json_flag
def match(
    first: str, second: str, games: int, first_pair: int, as_json: bool, **flags: Any
) -> None:
    """Play A against B, in pairs of games with the sides swapped."""
    from arena.cli.progress import TerminalObserver
    from arena.league.running import run_match
    from arena.league.settings import Settings
    from arena.league.summaries import match_summary

    with TerminalObserver() as observer:
        results = run_match([first, second], games, Settings(**given(flags)), observer, first_pair)
    (say_json if as_json else say_match)(match_summary(results))
