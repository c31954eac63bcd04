"""`arena ladder`"""

from typing import Any

import click

from arena.cli.flags import json_flag, playing_flags, splits_flag
from arena.cli.output import TerminalObserver, say, say_json
from arena.cli.results import say_result
from arena.runs.results import LadderResult, RunResult
from arena.runs.settings import given

_which = click.option("--name", default="ladder", show_default=True, help="Which ladder.")


@click.group()
def ladder() -> None:
    """Keep a standing ladder, which bots join at any time."""


@ladder.command()
@click.argument("bots", nargs=-1, required=True, metavar="BOT...")
@_which
@playing_flags(unlisted=["--batch"])
@json_flag
def add(bots: tuple[str, ...], as_json: bool, **flags: Any) -> None:
    """Freeze bots as they are now, and put them on the ladder.

    A folder without a bot.toml stands for the bots in it. The first `add` makes the ladder,
    and fixes its seed, clock, rules and setups.
    """
    from arena.runs.ladder import add_bots

    with TerminalObserver() as observer:
        entrants = add_bots(bots, given(flags), observer)
    if as_json:
        say_json(
            {"added": [{"bot": entrant.label, "frozen": entrant.text} for entrant in entrants]}
        )
    else:
        for entrant in entrants:
            say(f"{entrant.label} joined, frozen as {entrant.text}")


@ladder.command()
@click.argument("labels", nargs=-1, required=True, metavar="LABEL...")
@_which
def remove(labels: tuple[str, ...], name: str) -> None:
    """Take bots off the ladder. Their games still count for the others."""
    from arena.runs.ladder import remove_bots

    remove_bots(name, labels)
    say(f"Removed {', '.join(labels)}.")


@ladder.command()
@click.option("--games", default=200, show_default=True, help="How many more to play.")
@_which
@playing_flags(unlisted=["--seed", "--rules", "--setups"])
@json_flag
def run(games: int, as_json: bool, **flags: Any) -> None:
    """Play the games that tell most."""
    from arena.runs.ladder import run_ladder

    if flags["overrides"]:
        raise click.UsageError("a bot's options are fixed when it joins: --set goes with `add`")
    with TerminalObserver() as observer:
        result = run_ladder(games, given(flags), observer)
    say_result(result, as_json)


@ladder.command()
@_which
@splits_flag
@json_flag
def show(name: str, splits: bool, as_json: bool) -> None:
    """Print the standings."""
    from arena.runs.ladder import show_ladder

    say_result(show_ladder(name), as_json, splits)


def say_ladder_notes(result: RunResult) -> None:
    """What a ladder has to tell beyond a league."""
    for one in result.broken_updates if isinstance(result, LadderResult) else ():
        say(f"Broken update: {one.bot}: {one.reason}")
