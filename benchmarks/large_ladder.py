"""A large ladder against a small one, a league, and itself with nobody watching."""

import os
import re
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir, contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from threading import Event
from typing import Any

import click
import numpy as np

from arena.competitions.ladder.histories import HISTORIES, History
from arena.game import Outcome
from arena.replay.packed import pack_game
from arena.stats.elo import ELO_PER_LOGIT
from arena.stats.matchmaking import choose_pairings, choose_tables
from arena.stats.ratings import Fit
from arena.store.database import Store
from arena.store.entrants import Status, list_entrants, save_entrant
from arena.store.games import load_record
from arena.store.pairs import PairKey, add_pair, next_pair
from arena.store.runs import get_run

ARENA = str(Path(sys.executable).with_name("arena"))
VERSIONS, POLL_SECONDS = 10, 1.5
QUICK_BOT = """
from arena.sdk import Attack, Bot, End, Move

class Quick(Bot):
    def act(self, state):
        if targets := state.enemies_in_range():
            return [Attack(*self.rng.choice(targets).square), End()]
        moves = state.legal_moves()
        return [Move(*min(moves, key=state.enemies[0].distance_to)), End()] if moves else End()
"""


@contextmanager
def scratch() -> Iterator[None]:
    """Work in an empty folder, with a store of its own."""
    os.environ.pop("ARENA_HOME", None)
    with tempfile.TemporaryDirectory() as top, chdir(top):
        Path("in/work").mkdir(parents=True)
        with chdir("in/work"):
            yield


def timed(*words: object) -> tuple[float, float, str]:
    """Run a command. Return its seconds, its largest process in MB, and what it printed."""
    began = time.perf_counter()
    with subprocess.Popen([ARENA, *map(str, words)], stdout=subprocess.PIPE, text=True) as command:
        assert command.stdout
        printed = command.stdout.read()
        _, status, usage = os.wait4(command.pid, 0)
    if status:
        raise click.ClickException(f"arena {words[0]} failed")
    return time.perf_counter() - began, usage.ru_maxrss / 1000, printed


def make_up_ladder(entrants: int, games: int) -> None:
    """Store a term's ladder: in each of ten weeks, every entrant hands in a new version."""
    timed("ladder", "add", "offensive", "random", "--seed", 1)
    timed("ladder", "run", "--games", 2)
    random = np.random.default_rng(entrants)
    truth = random.normal(0, 1.5, entrants) + random.normal(0.1, 0.3, (VERSIONS, entrants)).cumsum(
        0
    )
    with Store.from_environment() as store, store.transaction():
        run = get_run(store, "ladder")
        sample, (model, _) = pack_game(load_record(store, run, 0)[1]), list_entrants(store, run)
        for slot in range(VERSIONS * entrants):
            week, number = divmod(slot, entrants)
            status = Status.ACTIVE if week == VERSIONS - 1 else Status.SET_ASIDE
            label = f"team-{number}" + ("" if status is Status.ACTIVE else f"#v{week + 1}")
            save_entrant(store, run, replace(model, slot=slot, label=label, status=status))
        histories = []
        for number in range(entrants):
            slots, name = list(range(number, VERSIONS * entrants, entrants)), f"team-{number}"
            histories.append(History(name, name, slots, list(map(str, slots)), slots[-1]))
        HISTORIES.write(store, run, histories)
        for number in range(next_pair(store, run), games // 2):
            week = number * 2 * VERSIONS // games
            first, second = sorted(random.choice(entrants, 2, replace=False).tolist())
            chance = 1 / (1 + np.exp(truth[week, second] - truth[week, first]))
            one, two = (
                replace(
                    sample,
                    outcome=Outcome("left" if random.random() < left else "right", "annihilation"),
                    digest=random.bytes(32),
                )
                for left in (chance, 1 - chance)
            )
            key = PairKey(number, week * entrants + first, week * entrants + second, 0, 0)
            add_pair(store, run, key, (one, two), 0)


def quick_bots(count: int) -> list[str]:
    """Write so many bots that take no time to think, and return their names."""
    for number in range(count):
        Path(f"quick{number}").mkdir()
        Path(f"quick{number}/bot.py").write_text(f"{QUICK_BOT}\n# {number}\n")
    return [f"./quick{number}/" for number in range(count)]


@click.group(help=__doc__)
def main() -> None:
    """Run one of the measurements."""


@main.command()
def size() -> None:
    """400 entrants of ten versions and 200,000 games, against a tenth of that."""
    figures = []
    for entrants in 40, 400:
        with scratch():
            make_up_ladder(entrants, 500 * entrants)
            figures.append([timed("ladder", "show"), timed("ladder", "run", "--games", 16)])
    for what, small, large in zip(("ladder show", "16 more games"), *figures, strict=True):
        print(
            f"{what}: {small[0]:.1f} s and {small[1]:.0f} MB, then {large[0]:.1f} s and "
            f"{large[1]:.0f} MB: {large[0] / small[0]:.1f} and {large[1] / small[1]:.1f} times"
        )


@main.command()
@click.option("--bots", default=40)
@click.option("--games", default=1560, help="For each of the two.")
def rate(bots: int, games: int) -> None:
    """The games a second of a ladder and of a league, which is stopped after as many games."""
    with scratch():
        names = quick_bots(bots)
        league = subprocess.Popen([ARENA, "league", *names, "--name", "l", "--games", "100"])
        while (seen := _progress("l"))[0] < games and league.poll() is None:
            time.sleep(0.5)
        league.terminate()
        league.wait()
        timed("ladder", "add", *names)
        seconds, memory, _ = timed("ladder", "run", "--games", games)
        league_rate, ladder_rate = seen[0] / seen[1], games / seconds
    print(
        f"{bots} bots: a league plays {league_rate:.1f} games a second once it has begun, "
        f"and all of `ladder run` {ladder_rate:.1f}: {ladder_rate / league_rate:.2f} of that. "
        f"Its largest process had {memory:.0f} MB."
    )


def _progress(name: str) -> tuple[int, float]:
    with Store.from_environment() as store:
        row = store.execute("SELECT 2 * pairs, seconds FROM runs WHERE name = ?", (name,))
        return next(iter(row), (0, 0.0))


@main.command()
@click.option("--viewers", "count", default=100)
@click.option("--games", default=1000)
def viewers(count: int, games: int) -> None:
    """A ladder of 40 entrants and 20,000 games plays on, alone and with open pages."""
    with scratch():
        make_up_ladder(40, 20_000)
        alone = timed("ladder", "run", "--games", games)[0]
        server = subprocess.Popen(
            [ARENA, "serve", "--port", "0"], stdout=subprocess.PIPE, text=True
        )
        try:
            assert server.stdout
            address = re.findall(r"http://\S+", server.stdout.readline())[0] + "run?name=ladder"
            over = Event()
            with ThreadPoolExecutor(count) as threads:
                watching = [threads.submit(_watch, address, over) for _ in range(count)]
                try:
                    watched = timed("ladder", "run", "--games", games)[0]
                finally:
                    over.set()
                waits, versions = zip(*(viewer.result() for viewer in watching), strict=True)
        finally:
            server.terminate()
            server.wait()
        again = timed("ladder", "run", "--games", games)[0]
    print(
        f"{count} viewers: the ladder keeps {(alone + again) / 2 / watched:.2f} of its rate. They "
        f"saw {len(set(chain(*versions)))} drawings, the first within {max(waits):.1f} s."
    )


def _watch(address: str, over: Event) -> tuple[float, list[str]]:
    """Ask for a page as an open one does. Return the first wait, and the versions seen."""
    began, first, versions = time.perf_counter(), 0.0, list[str]()
    while not (versions and over.wait(POLL_SECONDS)):
        request = urllib.request.Request(
            address, headers={"If-None-Match": versions[-1]} if versions else {}
        )
        try:
            with urllib.request.urlopen(request) as response:
                response.read()
                versions.append(response.headers["ETag"])
        except urllib.error.HTTPError as error:
            if error.code != 304:
                raise
        first = first or time.perf_counter() - began
    return first, versions


@main.command()
@click.option("--bots", default=40)
@click.option("--seconds", default=60, help="Of play, at the costs below.")
@click.option("--pair-ms", default=30, help="What a pair costs a worker.")
@click.option("--start-ms", default=150, help="What starting a bot costs it.")
@click.option("--ladders", default=10)
def exactness(bots: int, seconds: int, pair_ms: int, start_ms: int, ladders: int) -> None:
    """Simulated: how wrong ratings are after the same time, at tables and pair by pair."""
    for at_tables in False, True:
        errors, played = [], 0
        for seed in range(ladders):
            random = np.random.default_rng(seed)
            truth = random.permutation(np.linspace(-500, 500, bots))
            counts: dict[tuple[int, int], list[int]] = {}
            running, left = list[int](), 1000 * seconds
            while left > 0:
                choice: Any = counts, bots, range(bots), 4 if at_tables else 8, seed << 32 | left
                for pairing in (
                    chain(*choose_tables(*choice)) if at_tables else choose_pairings(*choice)
                ):
                    left -= pair_ms + start_ms * sum(bot not in running for bot in pairing)
                    running = [*(bot for bot in running if bot not in pairing), *pairing][-16:]
                    if left >= 0:
                        chance = 1 / (1 + 10 ** ((truth[pairing[1]] - truth[pairing[0]]) / 400))
                        counts.setdefault(pairing, [0] * 5)[2 * random.binomial(2, chance)] += 1
                        played += 2
            errors.append(
                np.sqrt(np.mean((ELO_PER_LOGIT * Fit(counts, bots).strengths - truth) ** 2))
            )
        how = "At tables" if at_tables else "Pair by pair"
        print(f"{how}: {played // ladders:,} games, and an error of {np.mean(errors):.0f} Elo")


if __name__ == "__main__":
    main()
