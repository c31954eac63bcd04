"""What `arena bench` measures. Matches run as real commands, with a scratch store."""

import json
import os
import pickle
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from arena.catalog.finder import Finder
from arena.errors import ArenaError
from arena.game import CLASSIC
from arena.replay.packed import pack_game
from arena.store.database import Store
from arena.store.games import load_record
from arena.store.pairs import PairKey, add_pair
from arena.store.runs import create_run, get_run
from arena.system import usable_cores
from arena_bench.round_trip import round_trip_us

_QUICK_PAIR = ("offensive", "random")
_SEARCHERS = ("montecarlo", "mcts")


@dataclass
class BotFigures:
    """A built-in bot's turn times and memory."""

    bot: str
    median_ms: float
    worst_ms: float
    largest_process_mb: int


@dataclass
class JobFigures:
    """The speed of a match on so many jobs."""

    jobs: int
    games_per_s: float


@dataclass(kw_only=True)
class Figures:
    """All that is measured. The fields are the keys that `--json` prints."""

    cores: int
    round_trip_us: float
    referee_us_per_turn: float
    batched_us_per_turn: float
    stored_games_per_s: int
    bots: list[BotFigures]
    help_s: float
    short_match_s: float
    jobs: list[JobFigures]
    simulator_turns_per_s: int


class Finished(NamedTuple):
    """A command's output, its time, and the peak memory of the largest of its processes."""

    output: str
    seconds: float
    megabytes: int


def measure(scale: float, note: Callable[[str], None]) -> Figures:
    """Measure everything, and tell `note` of each part. `scale` multiplies the amount of work."""
    with tempfile.TemporaryDirectory() as folder, Store(Path(folder)) as store:
        bench = _Bench(store, scale)
        note("Measuring a turn through the referee")
        round_trip, single, batched = bench.microseconds_per_turn()
        note("Measuring the store")
        stored = bench.stored_games_per_s()
        note("Measuring each bot")
        bots = bench.bots()
        note("Measuring start-up")
        help_s = bench.seconds("--help")
        short_match_s = bench.seconds("match", *_QUICK_PAIR, "--games", "2")
        note("Measuring jobs")
        jobs = bench.jobs()
        note("Measuring the simulator")  # last: its memory would count toward later commands
        return Figures(
            cores=usable_cores(),
            round_trip_us=round_trip,
            referee_us_per_turn=single,
            batched_us_per_turn=batched,
            stored_games_per_s=stored,
            bots=bots,
            help_s=help_s,
            short_match_s=short_match_s,
            jobs=jobs,
            simulator_turns_per_s=bench.simulator_turns_per_s(),
        )


def run_arena(home: Path, *words: str) -> Finished:
    """Run a command on the store in `home`. Raises `ArenaError` if it fails."""
    began = time.perf_counter()
    command = [sys.executable, "-P", "-m", "arena", *words]
    env = os.environ | {"ARENA_HOME": str(home)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise ArenaError(f"`arena {' '.join(words)}` failed")
    unit = 1 if sys.platform == "darwin" else 1024
    return Finished(output, time.perf_counter() - began, round(usage.ru_maxrss * unit / 1e6))


class _Bench:
    def __init__(self, store: Store, scale: float) -> None:
        self._store, self._scale = store, scale

    def microseconds_per_turn(self) -> list[float]:
        """Time a bare round trip, a turn and a batched turn.

        They take turns, so that a slow moment of the machine falls on all three.
        """
        trips, single, batched = list[float](), list[float](), list[float]()
        for _ in range(max(1, self._scaled(50) // 10)):
            trips.append(round_trip_us(self._scaled(5000)))
            for games, batch, times in (80, 1, single), (256, 32, batched):
                match, _ = self._match(*_QUICK_PAIR, self._scaled(games), batch=batch)
                times.append(match["seconds"] / match["turns"] * 1e6)
        return [round(median(times), 1) for times in (trips, single, batched)]

    def stored_games_per_s(self) -> int:
        """Time what a cluster's coordinator does with each pair: unpickle it, and commit it."""
        store, pairs = self._store, self._scaled(3000)
        game = pack_game(load_record(store, get_run(store, "match-1"), 0)[1])
        run = create_run(store, None, "match", 0, {})
        sent = [
            pickle.dumps(tuple(replace(game, digest=os.urandom(32)) for _ in range(2)))
            for _ in range(pairs)
        ]
        began = time.perf_counter()
        for number, pair in enumerate(sent):
            add_pair(store, run, PairKey(number, 0, 1, 0, number), pickle.loads(pair), 0)
        return round(2 * pairs / (time.perf_counter() - began))

    def bots(self) -> list[BotFigures]:
        """Play each built-in bot against `offensive`."""
        finder, rows = Finder(self._store, lambda _: None), []
        for name in finder.plugins:
            if finder.find(name).built_in:
                match, megabytes = self._match(name, "offensive", self._scaled(10))
                conduct = match["conduct"][0]
                rows.append(BotFigures(name, conduct["median_ms"], conduct["worst_ms"], megabytes))
        return rows

    def seconds(self, *words: str) -> float:
        """Return the median time of a whole command."""
        times = (run_arena(self._store.root, *words).seconds for _ in range(self._scaled(5)))
        return round(median(times), 3)

    def jobs(self) -> list[JobFigures]:
        """Play two bots that search on one job, on twice as many, and so on up to every core."""
        cores, rows = usable_cores(), []
        for jobs in sorted({cores, *(2**n for n in range(cores.bit_length()))}):
            match, _ = self._match(*_SEARCHERS, self._scaled(80) * jobs, jobs=jobs)
            rows.append(JobFigures(jobs, round(match["games"] / match["seconds"], 1)))
        return rows

    def simulator_turns_per_s(self) -> int:
        """Time random play in the simulator."""
        from arena.sim.dealing import random_games

        random_games(CLASSIC, 1, 0)  # compiles
        speeds = []
        for seed in range(3):
            began = time.process_time()
            turns = random_games(CLASSIC, self._scaled(20_000), seed)
            speeds.append(turns / (time.process_time() - began))
        return round(median(speeds))

    def _scaled(self, amount: int) -> int:
        return max(2, round(amount * self._scale))

    def _match(
        self, first: str, second: str, games: int, jobs: int = 1, batch: int = 1
    ) -> tuple[dict[str, Any], int]:
        """Return the match's JSON, and the megabytes of its largest process."""
        flags = {"games": games, "jobs": jobs, "batch": batch, "seed": 1, "startup-ms": 600_000}
        words = [f"--{flag}={value}" for flag, value in flags.items()]
        finished = run_arena(self._store.root, "match", first, second, "--json", *words)
        return json.loads(finished.output), finished.megabytes
