"""How long `arena serve` and `arena publish` take, with 100,000 games in a run of 100 bots."""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import psutil

from arena.execution.schedule import round_robin
from arena.game import CLASSIC, Outcome, random_setup
from arena.replay.packed import pack_game
from arena.store.database import Store
from arena.store.entrants import list_entrants, save_entrant
from arena.store.games import load_record
from arena.store.pairs import PairKey, add_pair
from arena.store.runs import create_run, get_run

ARENA = str(Path(sys.executable).with_name("arena"))
BOTS, GAMES, FORFEITS = 100, 100_000, 0.2
CRASHER = """
from arena.sdk import Bot
class Lost(Bot):
    def act(self, state):
        raise ValueError("lost")
"""
PAGES = (
    "",
    "run?name=league",
    "run?name=ladder",
    "run?name=gate",
    "projector?run=ladder",
    "projector/game?run=ladder",
    "games?run=league&page=2000",
    "games?run=league&fault=any&page=400",
    "games?run=league&bot=bot-7&outcome=loss&page=9",
    "game?id=league/99999",
)


def play_samples() -> None:
    Path("lost.py").write_text(CRASHER)
    for command, status in (
        ("match offensive random --games 2 --name clean", 0),
        ("match ./lost.py random --games 2 --name faulty", 0),
        ("regress offensive --baseline ninja --opponent random --name gate", 1),
    ):
        done = subprocess.run([ARENA, *command.split()], capture_output=True, check=False)
        assert done.returncode == status, done.stderr


def fill(kind: str) -> None:
    """Made-up results, through the code that stores real ones."""
    rng = random.Random(1)
    lineups = ["+".join(sorted(random_setup(CLASSIC, n).left.lineup)) for n in range(1000)]
    with Store.from_environment() as store, store.transaction():
        real = get_run(store, "clean")
        clean, faulty = (
            pack_game(load_record(store, get_run(store, name), 0)[1])
            for name in ("clean", "faulty")
        )
        run, entry = create_run(store, kind, kind, 1, real.settings), list_entrants(store, real)[0]
        for slot in range(BOTS):
            save_entrant(store, run, replace(entry, slot=slot, label=f"bot-{slot}"))
        pairings = round_robin(BOTS, run.seed)
        for number in range(GAMES // 2):
            pairing, lineup = pairings[number % len(pairings)], rng.choice(lineups)
            chance = 1 / (1 + 10 ** ((pairing.first - pairing.second) / 50))
            games = []
            for left in (chance, 1 - chance):
                won = Outcome("left" if rng.random() < left else "right", "annihilation")
                game = faulty if rng.random() < FORFEITS else replace(clean, outcome=won)
                digest = rng.randbytes(32)  # or the pair would be a repeat, and not rated
                times = game.times if number < len(pairings) else ({}, {})
                games.append(replace(game, digest=digest, lineups=(lineup, lineup), times=times))
            key = PairKey(number, pairing.first, pairing.second, 0, 0)
            add_pair(store, run, key, (games[0], games[1]), 0)
        for game in clean, faulty:  # so that every replay opens
            store.execute(
                "UPDATE replays SET digest = ? WHERE packed = ?", (game.digest, game.packed)
            )


def time_pages() -> None:
    fetch = build_opener(ProxyHandler({})).open
    with psutil.Popen([ARENA, "serve", "--port", "0"], stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            url = server.stdout.readline().split()[-1].decode()
            for page in PAGES:
                times, used = [], sum(server.cpu_times()[:2])
                for _ in range(5):
                    began = time.perf_counter()
                    size = len(fetch(url + page).read())
                    times.append(time.perf_counter() - began)
                median, worst = statistics.median(times), max(times)
                cpu = (sum(server.cpu_times()[:2]) - used) / len(times)
                figures = f"median {median:.2f} s, worst {worst:.2f} s, CPU {cpu:.2f} s"
                print(f"/{page}: {figures}, {size // 1000} kB", flush=True)
        finally:
            server.terminate()


def time_publishing() -> None:
    began, used = time.perf_counter(), sum(os.times()[2:4])
    subprocess.run([ARENA, "publish", "ladder", "site", "--pseudonyms"], check=True)
    seconds, cpu = time.perf_counter() - began, sum(os.times()[2:4]) - used
    size = sum(path.stat().st_size for path in Path("site").rglob("*.html"))
    print(f"publish: {seconds:.1f} s, CPU {cpu:.1f} s, {size / 1e6:.1f} MB (targets 30 s, 50 MB)")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ.pop("ARENA_HOME", None)
        play_samples()
        fill("league")
        fill("ladder")
        time_publishing()
        time_pages()
