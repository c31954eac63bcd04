"""What `arena bench` measures. Matches run as real commands, with a scratch store."""

import json
import os
import pickle
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from statistics import median
from time import perf_counter
from typing import Any

import msgpack
import zmq

from arena import codec
from arena.catalog.finder import Finder
from arena.errors import ArenaError
from arena.game import CLASSIC, End, Game, Move, random_setup
from arena.replay.packed import pack_game
from arena.store.database import Store
from arena.store.games import load_record
from arena.store.pairs import PairKey, add_pair
from arena.store.runs import create_run, get_run
from arena.system import usable_cores

Figures = dict[str, Any]
Scaled = Callable[[int], int]

_QUICK_PAIR = ("offensive", "random")
_SEARCHERS = ("montecarlo", "mcts")


def measure(scale: float, note: Callable[[str], None]) -> Figures:
    """`scale` multiplies the amount of work."""
    figures: Figures = {"cores": usable_cores()}
    with tempfile.TemporaryDirectory() as home:
        os.environ["ARENA_HOME"] = home  # for the rest of this command
        for what, part in (
            ("a turn through the referee", _referee),
            ("the store", _store),
            ("each bot", _bots),
            ("start-up", _start_up),
            ("jobs", _jobs),
            ("the simulator", _simulator),  # last: its memory would count toward later commands
        ):
            note(f"Measuring {what}")
            figures |= part(lambda amount: max(2, round(amount * scale)))
    return figures


def _simulator(scaled: Scaled) -> Figures:
    from arena.sim.dealing import random_games

    random_games(CLASSIC, 1, 0)  # compiles
    speeds = []
    for seed in range(3):
        began = time.process_time()
        speeds.append(random_games(CLASSIC, scaled(20_000), seed) / (time.process_time() - began))
    return {"simulator_turns_per_s": round(median(speeds))}


def _referee(scaled: Scaled) -> Figures:
    """In turns, so that a slow moment of the machine falls on all three."""
    trips, single, batched = list[float](), list[float](), list[float]()
    for _ in range(max(1, scaled(50) // 10)):
        trips.append(round_trip_us(scaled(5000)))
        for batch, times in (1, single), (32, batched):
            played = _match(*_QUICK_PAIR, scaled(80 if batch == 1 else 256), 1, batch)
            times.append(played["seconds"] / played["turns"] * 1e6)
    return {
        "round_trip_us": round(median(trips), 1),
        "referee_us_per_turn": round(median(single), 1),
        "batched_us_per_turn": round(median(batched), 1),
    }


def _store(scaled: Scaled) -> Figures:
    """What a cluster's coordinator does with each pair: unpickle it, and commit it."""
    pairs = scaled(3000)
    with Store.from_environment() as store:
        game = pack_game(load_record(store, get_run(store, "match-1"), 0)[1])
        run = create_run(store, None, "match", 0, {})
        sent = [
            pickle.dumps(
                (replace(game, digest=os.urandom(32)), replace(game, digest=os.urandom(32)))
            )
            for _ in range(pairs)
        ]
        began = time.perf_counter()
        for number, pair in enumerate(sent):
            add_pair(store, run, PairKey(number, 0, 1, 0, number), pickle.loads(pair), 0)
        return {"stored_games_per_s": round(2 * pairs / (time.perf_counter() - began))}


def _bots(scaled: Scaled) -> Figures:
    finder, rows = Finder(Store.from_environment(), lambda _: None), []
    for name in finder.plugins:
        if finder.find(name).built_in:
            played = _match(name, "offensive", scaled(10), 1)
            times = {key: played["conduct"][0][key] for key in ("median_ms", "worst_ms")}
            rows.append({"bot": name, **times, "largest_process_mb": played["mb"]})
    return {"bots": rows}


def _start_up(scaled: Scaled) -> Figures:
    rounds = range(scaled(5))
    short = ("match", *_QUICK_PAIR, "--games", "2")
    return {
        "help_s": round(median(_arena("--help")[1] for _ in rounds), 3),
        "short_match_s": round(median(_arena(*short)[1] for _ in rounds), 3),
    }


def _jobs(scaled: Scaled) -> Figures:
    cores, rows = usable_cores(), []
    for jobs in sorted({cores, *(2**n for n in range(cores.bit_length()))}):
        played = _match(*_SEARCHERS, scaled(80) * jobs, jobs)
        rows.append({"jobs": jobs, "games_per_s": round(played["games"] / played["seconds"], 1)})
    return {"jobs": rows}


def _match(first: str, second: str, games: int, jobs: int, batch: int = 1) -> Figures:
    flags = {"games": games, "jobs": jobs, "batch": batch, "seed": 1, "startup-ms": 600_000}
    words = [f"--{flag}={value}" for flag, value in flags.items()]
    output, _, mb = _arena("match", first, second, "--json", *words)
    return {**json.loads(output), "mb": mb}


def _arena(*args: str) -> tuple[bytes, float, int]:
    """Its output, its seconds, and the peak megabytes of the largest of its processes."""
    began = time.perf_counter()
    command = [sys.executable, "-P", "-m", "arena", *args]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise ArenaError(f"`arena {' '.join(args)}` failed")
    unit = 1 if sys.platform == "darwin" else 1024
    return output, time.perf_counter() - began, round(usage.ru_maxrss * unit / 1e6)


def round_trip_us(count: int) -> float:
    state = codec.dump_state(Game(CLASSIC, random_setup(CLASSIC, 0), 0).state)
    turn = {"type": "turn", "id": 1, "game": 0, "state": state}
    with (
        tempfile.TemporaryDirectory(dir="/tmp") as folder,
        zmq.Context() as context,
        context.socket(zmq.ROUTER) as socket,
    ):
        socket.bind(endpoint := f"ipc://{folder}/echo")
        with subprocess.Popen([sys.executable, "-P", "-m", __name__, endpoint, str(count)]):
            peer, _, _ = socket.recv_multipart()
            poller = zmq.Poller()
            poller.register(socket, zmq.POLLIN)
            began = perf_counter()
            for _ in range(count):
                socket.send(peer, zmq.SNDMORE)
                socket.send(b"", zmq.SNDMORE)
                socket.send(msgpack.packb(turn))
                poller.poll(2000)  # as any referee must, to keep a clock
                socket.recv(), socket.recv(), msgpack.unpackb(socket.recv())
            return (perf_counter() - began) / count * 1e6


def _echo(endpoint: str, count: int) -> None:
    act = {
        "type": "act",
        "id": 1,
        "actions": [codec.dump_action(Move(1, 2)), codec.dump_action(End())],
    }
    with zmq.Context() as context, context.socket(zmq.REQ) as socket:
        socket.set(zmq.RCVTIMEO, 30_000)  # in case the measuring process is killed
        socket.connect(endpoint)
        for _ in range(count):
            socket.send(msgpack.packb(act))
            msgpack.unpackb(socket.recv())
        socket.send(msgpack.packb(act))


if __name__ == "__main__":
    _echo(sys.argv[1], int(sys.argv[2]))
