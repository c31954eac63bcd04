"""Leagues at scale: standings over a million games, memory while playing, and 100 bots."""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import psutil

from arena.execution.schedule import round_robin
from arena.game import CLASSIC, Outcome, random_setup
from arena.replay.packed import pack_game
from arena.store.database import Store
from arena.store.games import load_record
from arena.store.pairs import PairKey, add_pair, next_pair
from arena.store.runs import get_run

ARENA = str(Path(sys.executable).with_name("arena"))
BOTS, GAMES = 100, 1_000_000
IDLER = """
from arena.sdk import Bot, End
print(file=open("starts", "a"))
class Idler(Bot):
    def act(self, state):
        return End()
"""


def watch(*args: str) -> dict[str, float]:
    """Run a command, and sample the memory and number of its processes."""
    began = time.perf_counter()
    run = psutil.Popen([ARENA, *args], stdout=subprocess.DEVNULL)
    command = everything = most = 0
    while run.poll() is None:
        try:
            family = run.children(recursive=True)
            command = max(command, run.memory_info().rss)
            everything = max(everything, sum(one.memory_info().rss for one in [run, *family]))
            most = max(most, len(family))
        except psutil.Error:
            continue
        time.sleep(0.05)
    assert run.returncode == 0
    return {
        "seconds": round(time.perf_counter() - began, 2),
        "command_mb": round(command / 1e6),
        "all_processes_mb": round(everything / 1e6),
        "most_processes": most,
    }


def fill(name: str) -> None:
    """Add made-up results to a real league, through the code that stores real ones."""
    rng = random.Random(1)
    lineups = ["+".join(sorted(random_setup(CLASSIC, n).left.lineup)) for n in range(1000)]
    with Store.from_environment() as store, store.transaction():
        run = get_run(store, name)
        sample = pack_game(load_record(store, get_run(store, "100"), 0)[1])
        pairings = round_robin(BOTS, run.seed)
        for number in range(next_pair(store, run), GAMES // 2):
            pairing, lineup = pairings[number % len(pairings)], rng.choice(lineups)
            chance = 1 / (1 + 10 ** ((pairing.first - pairing.second) / 50))
            one, two = (
                replace(
                    sample,
                    outcome=Outcome("left" if rng.random() < left else "right", "annihilation"),
                    digest=rng.randbytes(32),
                    lineups=(lineup, lineup),
                    times=({}, {}),
                )
                for left in (chance, 1 - chance)
            )
            add_pair(
                store, run, PairKey(number, pairing.first, pairing.second, 0, 0), (one, two), 0
            )


def main() -> None:
    def report(what: str, figures: object) -> None:
        print(what, json.dumps(figures), flush=True)

    for games in ("100", "1000", "10000"):
        league = ("league", "offensive", "random", "--games", games, "--name", games)
        report(f"{games} games:", watch(*league))
    report("bytes a game:", Path(".arena/arena.db").stat().st_size // 11_100)
    Path("idler.py").write_text(IDLER)
    played = watch("league", *["./idler.py"] * BOTS, "--games", "2", "--name", "big")
    starts = len(Path("starts").read_text())
    report(f"{BOTS} bots, {BOTS * (BOTS - 1)} games:", {**played, "starts": starts})
    fill("big")
    report(f"standings of {GAMES} games:", watch("show", "big"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ.pop("ARENA_HOME", None)
        main()
