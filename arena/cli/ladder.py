"""`arena ladder`"""

from typing import Any

import click

from arena.cli.flags import json_flag, playing_flags, splits_flag
from arena.cli.output import say, say_json
from arena.cli.results import say_summary
from arena.league.settings import given

_which = click.option("--name", default="ladder", show_default=True, help="Which ladder.")


@click.group()
def ladder() -> None:
    """Keep a standing ladder, which bots join at any time."""


@ladder.command()
@click.argument("bots", nargs=-1, required=True, metavar="BOT...")
@_which
@playing_flags(unlisted=["--batch"])
@json_flag
def add(bots: tuple[str, ...], name: str, as_json: bool, **flags: Any) -> None:
    """Freeze bots as they are now, and put them on the ladder.

    A folder without a bot.toml stands for the bots in it. The first `add` makes the ladder,
    and fixes its seed, clock, rules and setups.
    """
    from arena.cli.progress import TerminalObserver
    from arena.league.ladder import add_bots

    with TerminalObserver() as observer:
        entries = add_bots(name, bots, given(flags), observer)
    if as_json:
        say_json({"added": [{"bot": entry.label, "frozen": entry.text} for entry in entries]})
    else:
        for entry in entries:
            say(f"{entry.label} joined, frozen as {entry.text}")


@ladder.command()
@click.argument("labels", nargs=-1, required=True, metavar="LABEL...")
@_which
def remove(labels: tuple[str, ...], name: str) -> None:
    """Take bots off the ladder. Their games still count for the others."""
    from arena.league.ladder import remove_bots

    remove_bots(name, labels)
    say(f"Removed {', '.join(labels)}.")


@ladder.command()
@click.option("--games", default=200, show_default=True, help="How many more to play.")
@_which
@playing_flags(unlisted=["--seed", "--rules", "--setups"])
@json_flag
def run(games: int, name: str, as_json: bool, **flags: Any) -> None:
    """Play the games that tell most."""
    from arena.cli.progress import TerminalObserver
    from arena.league.ladder import run_ladder

    if flags["overrides"]:
        raise click.UsageError("a bot's options are fixed when it joins: --set goes with `add`")
    with TerminalObserver() as observer:
        summary = run_ladder(name, games, given(flags), observer)
    say_summary(summary, as_json)


@ladder.command()
@_which
@splits_flag
@json_flag
def show(name: str, splits: bool, as_json: bool) -> None:
    """Print the standings."""
    from arena.league.ladder import show_ladder

    say_summary(show_ladder(name), as_json, splits)
