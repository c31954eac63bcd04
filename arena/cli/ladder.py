"""`arena ladder`"""

import shlex
from typing import Any

import click

from arena.cli.flags import json_flag, playing_flags, splits_flag
from arena.cli.output import TerminalObserver, count, say, say_json, say_table
from arena.cli.results import say_result
from arena.runs.results import LadderResult, RunResult
from arena.settings.shared import given

_GAMES = 200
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
    from arena.competitions.ladder.members import add_bots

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
    from arena.competitions.ladder.members import remove_bots

    remove_bots(name, labels)
    say(f"Removed {', '.join(labels)}.")


@ladder.command()
@click.argument("folder")
@click.option("--retry", is_flag=True, help="Try broken, benched and removed hand-ins again.")
@_which
@playing_flags(unlisted=["--batch"])
@json_flag
def sync(folder: str, retry: bool, as_json: bool, **flags: Any) -> None:
    """Make the ladder match a folder of hand-ins. Repeat it at any time.

    Newcomers join, and a changed hand-in replaces its old version, unless it is broken. The
    first `sync` makes the ladder, and fixes its seed, clock, rules and setups.
    """
    from arena.competitions.ladder.sync import sync_ladder

    if flags["overrides"]:
        raise click.UsageError("a hand-in plays with its own options: --set goes with `add`")
    with TerminalObserver() as observer:
        synced = sync_ladder(folder, given(flags), observer, retry)
    if as_json:
        say_json(synced)
        return
    for line in synced.lines():
        say(line)
    if synced.broken:
        command = ["arena", "show", flags["name"], "--bot", synced.broken[0]]
        say(f"A hand-in's whole reason: {shlex.join(command)}")
    counted = ("joined", "replaced", "unchanged", "broken", "gone")
    say(", ".join(f"{len(getattr(synced, key))} {key}" for key in counted) + ".")


@ladder.command()
@click.option("--games", type=int, help=f"How many more to play.  [default: {_GAMES}]")
@click.option(
    "--until-stopped", is_flag=True, help="Play until Ctrl-C, and keep syncing the last folder."
)
@_which
@playing_flags(unlisted=["--seed", "--rules", "--setups"])
@json_flag
def run(games: int | None, until_stopped: bool, as_json: bool, **flags: Any) -> None:
    """Play the games that tell most."""
    from arena.competitions.ladder.play import run_ladder

    if flags["overrides"]:
        raise click.UsageError("a bot's options are fixed when it joins: --set goes with `add`")
    if until_stopped and games is not None:
        raise click.UsageError("--games and --until-stopped are two ways to end: choose one")
    if not until_stopped and games is None:
        games = _GAMES
    with TerminalObserver() as observer:
        result = run_ladder(games, given(flags), observer)
    say_result(result, as_json)
    if not as_json:
        say_ladder_notes(result)


@ladder.command()
@_which
@click.option("--versions", is_flag=True, help="List every version of each entrant.")
@splits_flag
@json_flag
def show(name: str, versions: bool, splits: bool, as_json: bool) -> None:
    """Print the standings."""
    from arena.competitions.ladder.members import show_ladder

    say_result(result := show_ladder(name), as_json, splits)
    if not as_json:
        say_ladder_notes(result, versions)


def say_ladder_notes(result: RunResult, versions: bool = False) -> None:
    """What a ladder has to tell beyond a league."""
    if not isinstance(result, LadderResult):
        return
    for one in result.broken_updates:
        say(f"Broken update, so an older version plays: {one.bot}: {one.reason.splitlines()[0]}")
    if versions:
        say("\nVersions")
        say_table(
            ["Bot", ">Version", "Label", "Frozen as", "Joined (UTC)", ">Games", ""],
            [
                [
                    *(one.bot, one.number, one.label, one.frozen),
                    (one.joined or "-")[:16].replace("T", " "),
                    *(one.games, "plays" if one.current else ""),
                ]
                for one in result.versions
            ],
        )
    elif older := sum(one.number > 1 for one in result.versions):
        command = shlex.join(["arena", "ladder", "show", "--name", result.name, "--versions"])
        say(f"{count(older, 'update')} so far: {command}")
