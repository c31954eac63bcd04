"""A sandboxed league with hostile bots, whose processes are killed and stopped at random.

    python benchmarks/soak.py [GAMES]

Exits with 1 unless the honest bots forfeit nothing, every game is stored once, and the games
between honest bots are those of a league that nothing disturbed.
"""

import hashlib
import json
import os
import random
import secrets
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing, suppress
from math import ceil, comb
from pathlib import Path

import psutil

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))
from guards import MARK, SUPERVISOR, WORKER, confined_only, signal_own

WANDERER = """
from arena.sdk import Bot, End, Move
class Wanderer(Bot):
    def act(self, state):  # in two requests, which share a clock
        return End() if state.moved else Move(*self.rng.choice(state.legal_moves()))
"""
# Misbehaves in one game of 100, as each fault costs a restart.
HOSTILE = """
import ctypes, os, signal, socket, struct, threading, time
from arena.sdk import Bot, End, Move

def wake():
    signal.signal(signal.SIGCONT, lambda *_: None)
    libc, timer = ctypes.CDLL(None), ctypes.c_void_p()
    libc.timer_create(1, struct.pack("Pii", 0, signal.SIGCONT, 0) + bytes(48), ctypes.byref(timer))
    libc.timer_settime(timer, 0, struct.pack("4l", 0, 10**5, 0, 10**6), None)

def flood(delay=0):
    time.sleep(delay)
    for fd in range(3, 30):
        try:
            wire = socket.socket(fileno=os.dup(fd))
            wire.setblocking(True)
            wire.sendall(b"\\x01\\x00" * 3_000_000)
        except OSError:
            pass

def spin():
    while time.process_time() < 600:
        pass

def out_of_turn(target, *args):
    wake()
    threading.Thread(target=target, args=args, daemon=True).start()

def vandalise():
    open(__file__, "w").close()
    os.kill(1, signal.SIGINT)
    os.write(1, bytes(1 << 20))
    os._exit(1)

class Hostile(Bot):
    def act(self, state):
        if self.seed %% 100 == 0:
            return self.rng.choice([%s])() or End()
        return End()
"""
MISDEEDS = {
    "crasher": "lambda: 1 / 0, lambda: os.kill(os.getpid(), 11), lambda: Move(99, 0), vandalise",
    "flooder": "flood, lambda: out_of_turn(flood, 0.001)",
    "hog": "lambda: out_of_turn(spin), lambda: bytearray(2 << 30), "
    "lambda: time.sleep(60 * (self.seed % 1000 == 0))",
}
HONEST = ["random", "offensive", "ninja", "tactician", "./wanderer.py"]
FLAGS = ["--sandbox", "--seed", "1", "--rules", "short.toml", "--turn-ms", "1000", "--json"]
PAUSE_S = 1.5  # longer than the clock
BETWEEN_S = 3  # on average


def league(name: str, bots: list[str], games: int) -> list[str]:
    words = ["league", *bots, "--name", name, "--games", str(games), *FLAGS]
    return [sys.executable, "-m", "arena", *words]


def disturb(command: psutil.Process, rng: random.Random) -> str:
    workers = command.children()
    supervisors = [supervisor for worker in workers for supervisor in worker.children()]
    kinds = {
        "command": [(command.pid, "league")],
        "worker": [(one.pid, WORKER) for one in workers],
        "supervisor": [(one.pid, SUPERVISOR) for one in supervisors],
    }
    kind = rng.choices([*kinds, "all three"], (1, 3, 6, 1))[0]
    if kind == "all three":
        targets = [target for some in kinds.values() for target in some]
    else:
        targets = rng.sample(kinds[kind], 1)
    if kind != "all three" and rng.random() < 0.6:
        return f"{kind} {'killed' if send(targets, signal.SIGKILL) else 'missed'}"
    try:
        stopped = send(targets, signal.SIGSTOP)
        time.sleep(PAUSE_S)
    finally:
        send(targets, signal.SIGCONT)
    return f"{kind} {'stopped' if stopped else 'missed'}"


def send(targets: list[tuple[int, str]], number: int) -> int:
    return sum(signal_own(pid, number, role) for pid, role in targets)


def soak(command: list[str]) -> Counter[str]:
    rng, done = random.Random(1), Counter[str]()
    while True:
        with open("soak.json", "w") as output, open("soak.log", "a") as log:
            run = subprocess.Popen(command, stdout=output, stderr=log)
        process = psutil.Process(run.pid)
        while run.poll() is None:
            with suppress(subprocess.TimeoutExpired):
                run.wait(rng.uniform(0.1, 2 * BETWEEN_S))
            with suppress(psutil.Error, ValueError):  # it ended, or is between two processes
                done[disturb(process, rng)] += 1
        if run.returncode == 0:
            return done
        if run.returncode != -signal.SIGKILL:
            sys.exit(Path("soak.log").read_text()[-2000:])


def stored(name: str) -> tuple[list[int], int, str]:
    """The numbers of a run's games; how many are between honest bots, and the digest of those."""
    with closing(sqlite3.connect(".arena/arena.db")) as db:
        (run,) = db.execute("SELECT id FROM runs WHERE name = ?", (name,)).fetchone()
        games = db.execute("SELECT number FROM games WHERE run = ? ORDER BY number", (run,))
        query = "SELECT digests FROM pairs WHERE run = ? AND second < ? ORDER BY number"
        digests = [row[0] for row in db.execute(query, (run, len(HONEST)))]
        digest = hashlib.sha256(b"".join(digests)).hexdigest()
        return [number for (number,) in games], 2 * len(digests), digest


def main(wanted: int) -> bool:
    Path("short.toml").write_text("turn_limit = 2\n")
    Path("wanderer.py").write_text(WANDERER)
    for name, misdeeds in MISDEEDS.items():
        Path(f"{name}.py").write_text(confined_only() + HOSTILE % misdeeds)
    field = [*HONEST, *(f"./{name}.py" for name in MISDEEDS)]
    games = 2 * ceil(wanted / comb(len(field), 2) / 2)
    began = time.monotonic()
    done = soak(league("soak", field, games))
    seconds = time.monotonic() - began
    subprocess.run(league("calm", HONEST, games), check=True, stdout=subprocess.DEVNULL)
    summary = json.loads(Path("soak.json").read_text())
    faults = {row["bot"]: row["faults"] for row in summary["standings"]}
    numbers, honest_games, digest = stored("soak")
    checks = {
        "no fault by an honest bot": not any(faults[Path(bot).stem] for bot in HONEST),
        "faults by every hostile bot": all(faults[name] for name in MISDEEDS),
        "every game once": numbers == list(range(games * comb(len(field), 2))),
        "the digest of an unbroken run": digest == stored("calm")[2],
        "no traceback": "Traceback" not in Path("soak.log").read_text(),
        "no litter": not os.listdir("tmp"),
    }
    print(f"{len(numbers):,} games in {seconds:.0f} s, {honest_games:,} between honest bots")
    print(f"Done to it: {dict(sorted(done.items()))}\nFaults: {faults}")
    for check, passed in checks.items():
        print("ok  " if passed else "FAIL", check)
    return all(checks.values())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.mkdir("tmp")
        os.environ |= {
            "ARENA_HOME": ".arena",
            "TMPDIR": f"{folder}/tmp",
            MARK: secrets.token_hex(16),
        }
        sys.exit(not main(int(sys.argv[1]) if sys.argv[1:] else 100_000))
