"""`arena serve`"""

import os

import click

from arena.cli.games import games
from arena.cli.output import say


@click.command()
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="The address to listen on. Whoever can reach it can read every run.",
)
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 for any."
)
def serve(host: str, port: int) -> None:
    """Browse the stored runs and games, as they are played."""
    # Before NumPy loads. Its threads only slow fits this small, and take cores from the bots.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    from arena.store.database import home, open_store
    from arena.web.server import run_server
    from arena.web.site import site_routes

    with open_store():  # a store that cannot be read is an error now, not on every page
        routes = site_routes(_choices("outcome"), _choices("fault"))
    run_server(routes, host, port, lambda url: say(f"Serving {home()} at {url}"))


def _choices(flag: str) -> list[str]:
    """The page filters games just as `arena games` does."""
    (option,) = (one for one in games.params if one.name == flag)
    return list(option.to_info_dict()["type"]["choices"])
