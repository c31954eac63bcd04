"""The commands that make pages: `report`, `serve` and `play`."""

import os
from pathlib import Path
from typing import Any

import click

from arena.cli.file_guard import OutputFile
from arena.cli.flags import bot_flags, judge_flag, turn_flag
from arena.cli.output import TerminalObserver, say
from arena.folders import home
from arena.settings.shared import Settings, given
from arena.store.database import open_store, transaction
from arena.store.runs import get_run

_host_flag = click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="The address to listen on. Beyond loopback, only the printed link opens it.",
)


@click.command()
@click.argument("name", metavar="RUN")
@click.option(
    "--html",
    "path",
    required=True,
    type=OutputFile(),
    help="The page to write.",
)
@click.option("--bot", metavar="ENTRANT", help="A page for this entrant, with no other's output.")
@click.option("--no-review", is_flag=True, help="Do not judge a failed gate's losses.")
@judge_flag
def report(name: str, path: Path, bot: str | None, no_review: bool, judge: str | None) -> None:
    """Write a run's results as one web page."""
    from arena.reports.grades import Contest
    from arena.web.feedback import saved_feedback
    from arena.web.pages import save_page
    from arena.web.report import saved_report
    from arena.web.reviews import Reviews

    if no_review and judge is not None:
        raise click.UsageError("--judge cannot go with --no-review.")
    reviews = None if no_review else Reviews(judge, TerminalObserver().warn)
    with open_store() as db:
        if bot is None:
            page = saved_report(db, name, reviews)
        else:
            with transaction(db, write=False):
                contest = Contest(db, get_run(db, name))
                page = saved_feedback(contest, contest.find(bot))
    save_page(path, page)
    say(f"Wrote {path}.")


@click.command()
@_host_flag
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 for any."
)
@judge_flag
def serve(host: str, port: int, judge: str | None) -> None:
    """Browse the stored runs and games, as they are played."""
    # Before NumPy loads. Its threads only slow fits this small, and take cores from the bots.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    from arena.service.server import run_server
    from arena.service.site import site_routes
    from arena.web.reviews import Reviews

    with open_store():  # a store that cannot be read is an error now, not on every page
        routes = site_routes(Reviews(judge, TerminalObserver().warn))
    run_server(routes, host, port, lambda url: say(f"Serving {home()} at {url}"))


@click.command()
@click.argument("bots", nargs=-1, required=True, metavar="BOT...")
@_host_flag
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="[default: a free one]")
@click.option("--rules", metavar="NAME|FILE", help="The rule set.  [default: classic]")
@click.option("--seed", type=int, help="The same dice in every game.  [default: drawn for each]")
@turn_flag
@bot_flags
def play(bots: tuple[str, ...], host: str, port: int, **flags: Any) -> None:
    """Play against a BOT in the browser, until Ctrl-C.

    Each finished game is stored as a run of its own. --turn-ms binds only the bot.
    """
    from arena.service.play import serve_play

    settings = Settings(**given(flags))
    with TerminalObserver() as observer:
        serve_play(bots, settings, observer, host, port, lambda url: say(f"Play at {url}"))
