"""How long the bot of `arena new --search` takes to start, unconfined and in the sandbox.

A start lasts from the making of its process to its `hello`. The first of each kind compiles.
"""

import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

import click

from arena.catalog.finder import Finder
from arena.execution.launching import launch_of
from arena.execution.workspace import Workspace
from arena.observer import Observer
from arena.referee.client import Client
from arena.referee.launch import Launch
from arena.settings.shared import Settings
from arena.store.database import Store

ARENA = str(Path(sys.executable).with_name("arena"))


def start_seconds(launch: Launch) -> float:
    """Start the bot once, and end it."""
    client, began = Client(launch), perf_counter()
    try:
        client.greet()
        return perf_counter() - began
    finally:
        client.kill()


@click.command(help=__doc__)
@click.option("--rounds", default=7, type=click.IntRange(min=1))
def main(rounds: int) -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        Store(Path(folder, "store")) as store,
        Workspace(store, print) as workspace,
    ):
        subprocess.check_output([ARENA, "new", "seeker", "--search"], cwd=folder)
        own = Finder(store, print).find(f"{folder}/seeker/")
        bots = own, own.as_hand_in(True)
        launches = [launch_of(bot, Settings(), Observer(), workspace) for bot in bots]
        assert [bool(launch.sandbox) for launch in launches] == [False, True]
        first, *later = [list(map(start_seconds, launches)) for _ in range(1 + rounds)]
    ratios = [confined / unconfined for unconfined, confined in later]
    unconfined, confined = map(median, zip(*later, strict=True))
    print(f"The first start in the sandbox took {first[1]:.1f} s.")
    print(f"Later ones took {confined:.2f} s, and {unconfined:.2f} s unconfined.")
    print(f"The ratio is {median(ratios):.2f}, from {min(ratios):.2f} to {max(ratios):.2f}.")


if __name__ == "__main__":
    main()
