"""`arena bots` and `arena new`"""

import os
import sys
from pathlib import Path

import click

from arena.cli.command import command
from arena.cli.flags import json_flag
from arena.cli.output import say, say_json, say_table
from arena.errors import Invalid, NotFound
from arena.observer import Observer
from arena.system import command_line, forward_slashes


@command(example="arena bots")
@json_flag
def bots(as_json: bool) -> None:
    """List the installed bots."""
    from arena.catalog.plugins import installed_bots

    rows = [
        {
            "name": name,
            "version": str(bot.version),
            "rating": bot.rating,
            "summary": str(bot.summary),
        }
        for name, bot in installed_bots(Observer().warn).items()
    ]
    if as_json:
        say_json({"bots": rows})
    else:
        cells = [["" if value is None else str(value) for value in row.values()] for row in rows]
        say_table(["Bot", "Version", "Rating", "Plays"], cells)
        say("Ratings are Elo above offensive, under the classic rules.")


@command(example="arena new mybot --language rust")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--language",
    type=click.Choice(["python", "c", "cpp", "javascript", "java", "rust"], case_sensitive=False),
    default="python",
    show_default=True,
    help="The language of the bot.",
)
@click.option("--plugin", is_flag=True, help="Make an installable Python package.")
@click.option("--search", is_flag=True, help="Start from a bot that looks ahead with playouts.")
def new(folder: Path, language: str, plugin: bool, search: bool) -> None:
    """Write a bot to start from, named after FOLDER."""
    from arena.catalog.starters import bot_name, install_packages, write_starter
    from arena.settings.shared import REFERENCES

    name = bot_name(folder)
    if plugin and language != "python":
        raise Invalid(f"a plugin is a Python package: --plugin cannot go with {language}")
    if plugin and name in REFERENCES:
        raise Invalid(f"{name!r} is the name of a reference bot. Name another folder.")
    edit = write_starter(folder, language, plugin=plugin, search=search)
    if language == "javascript":
        say("Running npm install...", err=True)
        if trouble := install_packages(folder):
            say(f"Warning: {trouble}", err=True)
    path = command_line([forward_slashes(os.path.join(".", folder, ""))])
    say(f"Wrote {name}. How it plays is the function act in {edit}. Next:")
    if plugin:
        say(f"  {command_line([sys.executable])} -m pip install --editable {path}")
    say(f"  arena match {name if plugin else path} random")


@command(example="arena trust ./bots")
@click.argument("path", type=click.Path(path_type=Path))
def trust(path: Path) -> None:
    """Say that the bot at PATH, or each one in that folder, is your own and no hand-in.

    Once a folder has been used as a folder of entries, every command confines the bots in it.
    This undoes that, until `entries` or `ladder sync` is given the folder. A zip stays a hand-in.
    """
    from arena.competitions.ladder.members import trust_added
    from arena.store.database import Store
    from arena.store.known_folders import trust_path

    if not path.exists():
        raise NotFound(f"{path}: there is no such file or folder")
    with Store.from_environment() as store:
        trust_path(store, path)
        ladders = trust_added(store, path)
    say(f"Bots that you name in {path} now run as your own, outside the sandbox.")
    if ladders:
        say(f"So do those that `arena ladder add` took from there, on: {', '.join(ladders)}.")
