"""`arena play`"""

from typing import Any

import click

from arena.cli.flags import bot_flags, turn_flag
from arena.cli.output import say
from arena.league.settings import Settings, given


@click.command()
@click.argument("bots", nargs=-1, required=True, metavar="BOT...")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="[default: a free one]")
@click.option("--rules", metavar="NAME|FILE", help="The rule set.  [default: classic]")
@click.option("--seed", type=int, help="The same dice in every game.  [default: drawn for each]")
@turn_flag
@bot_flags
def play(bots: tuple[str, ...], host: str, port: int, **flags: Any) -> None:
    """Play against a BOT in the browser, until Ctrl-C.

    Each finished game is stored as a run of its own. --turn-ms binds only the bot.
    """
    from arena.cli.progress import TerminalObserver
    from arena.web.play import serve_play

    settings = Settings(**given(flags))
    with TerminalObserver() as observer:
        serve_play(bots, settings, observer, host, port, lambda url: say(f"Play at {url}"))
