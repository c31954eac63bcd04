"""The time of `make league` on a fresh clone of this commit, beside that of another.

OTHER is a commit of this repository. Each clone starts with no environment and with empty caches
of packages and of machine code.
"""

import os
import subprocess
import tempfile
from pathlib import Path
from time import perf_counter

import click

ROOT = Path(__file__).resolve().parent.parent
_CACHES = ("XDG_CACHE_HOME", "NUMBA_CACHE_DIR", "PIP_CACHE_DIR", "UV_CACHE_DIR")


def league_seconds(revision: str) -> float:
    """Clone the revision, and time `make league` there."""
    commit = subprocess.check_output(["git", "rev-parse", revision], cwd=ROOT, text=True).strip()
    with tempfile.TemporaryDirectory() as folder:
        clone = Path(folder, "clone")
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, clone], check=True)
        subprocess.run(["git", "checkout", "--quiet", commit], cwd=clone, check=True)
        environment = os.environ | {name: f"{folder}/{name}" for name in _CACHES}
        environment["ARENA_HOME"] = f"{folder}/store"
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        began = perf_counter()
        subprocess.check_output(["make", "league"], cwd=clone, env=environment)
        return perf_counter() - began


@click.command(help=__doc__)
@click.argument("other")
@click.option("--rounds", default=1, type=click.IntRange(min=1))
def main(other: str, rounds: int) -> None:
    for _ in range(rounds):
        before, now = league_seconds(other), league_seconds("HEAD")
        print(f"{now:.1f} s, and {before:.1f} s at {other}: a ratio of {now / before:.2f}")


if __name__ == "__main__":
    main()
