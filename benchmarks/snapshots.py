"""What a snapshot of a bot with 500 MB of weights costs, beside one plain copy of them.

Run as `python benchmarks/snapshots.py`. It needs 1.5 GB in the temporary folder.
"""

import os
import shutil
import tempfile
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path
from time import perf_counter

from arena.catalog.finder import Finder
from arena.catalog.frozen import freeze
from arena.execution.workspace import Workspace
from arena.store.database import Store

WEIGHTS_MB = 500


def seconds(work: Callable[[], object]) -> float:
    start = perf_counter()
    work()
    return perf_counter() - start


def as_a_league_does() -> None:
    """Takes the snapshot, freezes it and makes its working copy."""
    bot = Finder(Store.from_environment(), print).find("./bot")
    freeze(Store.from_environment(), bot.source)
    with Workspace(Store.from_environment(), print) as workspace:
        workspace.copy(bot, bot.source)


def stored_mb() -> float:
    statuses = (path.lstat() for path in Path(".arena").rglob("*"))
    return sum({status.st_ino: status.st_size for status in statuses}.values()) / 1e6


def main() -> None:
    os.environ.pop("ARENA_HOME", None)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.mkdir("bot")
        Path("bot/weights").write_bytes(os.urandom(10**6) * WEIGHTS_MB)
        plain = seconds(lambda: shutil.copyfile("bot/weights", "copy"))
        print(f"A plain copy: {plain:.2f} s")
        for case, code in ("The first", ""), ("Unchanged", ""), ("Edited code", "# edited"):
            Path("bot/bot.py").write_text(code)
            took = seconds(as_a_league_does)
            print(f"{case}: {took:.3f} s, {took / plain:.2f} copies; {stored_mb():.0f} MB stored")


if __name__ == "__main__":
    main()
