"""A league of honest and hostile hand-ins on a busy machine, killed and stopped at random.

    python benchmarks/soak.py [GAMES]

Exits with 1 unless the honest bots forfeit nothing, every game is stored once, and the games
that do not depend on timing are those of a league that nothing disturbed.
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
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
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
IDLER = """
from arena.sdk import Bot, End
class Idler(Bot):
    def act(self, state):
        return End()
"""
# Now and then it needs over half its time, so it would forfeit if its waits were charged.
THINKER = """
import time
from arena.sdk import Bot, End
class Thinker(Bot):
    def act(self, state):
        until = time.thread_time() + 0.12 * (self.seed % 200 == 0)
        while time.thread_time() < until:
            pass
        return End()
"""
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

def crowd():
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        if not os.fork():
            sum(range(100_000))
            os._exit(0)
        sum(range(100_000))

class Hostile(Bot):
    def act(self, state):
        return self.misbehave({singly})

    @classmethod
    def act_batch(cls, turns):
        return [bot.misbehave({batched}) for bot, _ in turns]

    def misbehave(self, odds, *misdeeds):
        return self.seed % odds == 0 and self.rng.choice(misdeeds)() or End()
"""
CRASHES = "lambda: 1 / 0, lambda: os.kill(os.getpid(), 11), lambda: Move(99, 0), vandalise"
# Which game these lose, and by which fault, depends on timing.
SABOTAGE = (
    "flood, lambda: out_of_turn(flood, 0.001), lambda: out_of_turn(spin), "
    "lambda: bytearray(2 << 30)"
)
# Not in a batch, whose pooled clock would take minutes to run out.
STALLS = "lambda: time.sleep(600), spin, crowd"
HONEST = ["random", "ann", "ben", "cal"]
FIELD = [*HONEST, "crasher", "saboteur"]  # in the order of their slots
FLAGS = ["--seed", "1", "--rules", "short.toml", "--turn-ms", "200", "--json"]
BATCHED = ["--batch", "128"]
SINGLY = 0.15  # of the games, which cost four times as much each
PAUSE_S = 0.5  # longer than the clock
BETWEEN_S = 5  # on average
CORES = len(os.sched_getaffinity(0))


def hand_in(folder: str, bots: dict[str, str]) -> None:
    os.mkdir(folder)
    for name, text in bots.items():
        Path(folder, f"{name}.py").write_text(text)


def hostile(singly: str, batched: str) -> str:
    """Each is a number N and then the misdeeds, one of which it does in one game of N."""
    return confined_only() + HOSTILE.format(singly=singly, batched=batched)


def league(name: str, games: int, *flags: str) -> list[str]:
    """Of `random` and the hand-ins in the folder `name`. It goes on from what is stored."""
    words = ["league", "random", f"./{name}", "--name", name, "--games", str(games)]
    return [sys.executable, "-m", "arena", *words, *FLAGS, *flags]


@contextmanager
def busy(count: int) -> Iterator[None]:
    """Linux may share the cores out by session, so each has its own. None outlives us."""
    loop = [sys.executable, "-c", f"import os\nwhile os.getppid() == {os.getpid()}: pass"]
    processes = [subprocess.Popen(loop, start_new_session=True) for _ in range(count)]
    try:
        yield
        assert all(one.poll() is None for one in processes), "a busy process ended early"
    finally:
        for one in processes:
            one.kill()
            one.wait()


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


def soak(command: list[str], rng: random.Random) -> Counter[str]:
    done = Counter[str]()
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
    """The numbers of a run's games; how many are without the saboteur, and the digest of those."""
    with closing(sqlite3.connect(".arena/arena.db")) as db:
        (run,) = db.execute("SELECT id FROM runs WHERE name = ?", (name,)).fetchone()
        games = db.execute("SELECT number FROM games WHERE run = ? ORDER BY number", (run,))
        query = "SELECT digests FROM pairs WHERE run = ? AND second < ? ORDER BY number"
        digests = [row[0] for row in db.execute(query, (run, FIELD.index("saboteur")))]
        digest = hashlib.sha256(b"".join(digests)).hexdigest()
        return [number for (number,) in games], 2 * len(digests), digest


def main(wanted: int) -> bool:
    pairings = comb(len(FIELD), 2)
    games = 2 * ceil(wanted / pairings / 2)  # for each pairing
    singly = 2 * ceil(SINGLY * games / 2)
    # A fault costs a restart, and in a batch one of every bot, so there are only some dozens.
    rivals = len(FIELD) - 1
    seldom = ceil(games * rivals / min(12, 4 + wanted // 10_000))
    often = ceil(singly * rivals / min(50, 4 + wanted // 2000))
    crasher = hostile(f"{seldom}, {CRASHES}", f"{seldom}, {CRASHES}")
    saboteur = hostile(f"{often}, {SABOTAGE}, {STALLS}", f"{2 * seldom}, {SABOTAGE}")
    steady = {"ann": WANDERER, "ben": IDLER, "cal": THINKER, "crasher": crasher}
    hand_in("quiet", steady)
    hand_in("soak", steady | {"saboteur": saboteur})
    Path("short.toml").write_text("turn_limit = 2\n")

    rng, began = random.Random(1), time.monotonic()
    jobs = "--jobs", str(2 * CORES)
    with busy(2 * CORES):
        done = soak(league("soak", singly, *jobs), rng)
        done += soak(league("soak", games, *jobs, *BATCHED), rng)
    soaked = time.monotonic()
    subprocess.run(league("quiet", games, *BATCHED), check=True, capture_output=True)

    summary = json.loads(Path("soak.json").read_text())
    faults = {row["bot"]: row["faults"] for row in summary["standings"]}
    numbers, compared, digest = stored("soak")
    checks = {
        "no fault by an honest bot": not any(faults[name] for name in HONEST),
        "faults by every hostile bot": all(faults[name] for name in FIELD[len(HONEST) :]),
        "every game once": numbers == list(range(games * pairings)),
        "the digest of a quiet run": (compared, digest) == stored("quiet")[1:],
        "no traceback": "Traceback" not in Path("soak.log").read_text(),
        "no litter": not os.listdir("tmp"),
    }
    print(f"{len(numbers):,} games in {soaked - began:.0f} s, beside {2 * CORES} busy processes")
    print(f"{compared:,} of them again in {time.monotonic() - soaked:.0f} s, undisturbed")
    print(f"Done to it: {dict(sorted(done.items()))}\nFaults: {faults}")
    for forfeit in summary["forfeits"]:
        if forfeit["bot"] in HONEST:
            print("{game}, {bot}: {fault}: {detail}".format(**forfeit))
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
