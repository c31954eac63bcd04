"""A real Dask scheduler and workers on loopback, each in a folder of its own."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager

from harness import eventually

# The `dask` command, which starts sooner with fewer collections of garbage.
MAIN = "import gc; gc.set_threshold(50_000); from dask.__main__ import main; main()"
DASK = (sys.executable, "-P", "-c", MAIN)
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@contextmanager
def dask(folder, *args, **env):
    folder.mkdir()
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(
            [*DASK, *args, *LOOPBACK], cwd=folder, stderr=log, env=os.environ | env
        )
    try:
        yield process
    finally:
        process.terminate()
        process.wait()


@contextmanager
def scheduler(folder):
    """Yields its address and its process."""
    card = folder / "card.json"
    with dask(folder, "scheduler", "--port", "0", "--scheduler-file", card) as process:
        eventually(lambda: card.exists() and card.read_text().rstrip().endswith("}"))
        yield json.loads(card.read_text())["address"], process


@contextmanager
def worker(folder, address, nanny=False, **env):
    flags = ("--nthreads", "1", "--nanny" if nanny else "--no-nanny")
    with dask(folder, "worker", address, *flags, **env) as process:
        eventually(lambda: "Registered to" in (folder / "log").read_text())
        yield process
