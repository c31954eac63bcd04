"""Real bots on a core that other programs keep busy, and bots that try to pass for such."""

import os
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace

import pytest

from arena.game import CLASSIC, random_setup
from arena.game.board import SIDES
from arena.referee import clock
from arena.referee.clock import OverloadError
from arena.referee.driver import play_batched, play_game
from arena.referee.protocol import GameSpec
from harness import write
from scripted_client import ScriptedClient

pytestmark = [
    pytest.mark.alone,
    pytest.mark.skipif(not os.path.exists("/proc/self/schedstat"), reason="needs Linux's figures"),
]

# Without the SDK, which takes long to import on a busy core.
BOT = """
import os, signal, sys, threading, time
import msgpack, zmq

def work(seconds):
    until = time.thread_time() + seconds
    while time.thread_time() < until:
        pass

def children(number, seconds):
    for _ in range(number):
        if not os.fork():
            os.setsid()
            work(seconds)
            os._exit(0)

def answer(message):
    if message["type"] == "batch":
        return dict(type="answers", id=message["id"], answers=[*map(answer, message["messages"])])
    if message["type"] != "turn":
        return dict(type="ready", id=message["id"])
    exec(sys.argv[1], globals())
    return dict(type="act", id=message["id"], actions=[dict(type="end")])

wire = zmq.Context().socket(zmq.REQ)
wire.connect(os.environ["ARENA_ENDPOINT"])
exec(sys.argv[2])
wire.send(msgpack.packb(dict(type="hello", protocol=1, token=os.environ["ARENA_TOKEN"], name="b")))
while True:
    wire.send(msgpack.packb(answer(msgpack.unpackb(wire.recv()))))
"""
RULES = replace(CLASSIC, turn_limit=2)
LEFT_TIMES_OUT = ("left", "timeout", "turn")


@pytest.fixture(autouse=True)
def one_core():
    """The referee, the bots and the other programs all share it."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    yield
    os.sched_setaffinity(0, cores)


@contextmanager
def busy(programs):
    # Linux may share a core out by session. Each ends by itself, should the test be killed.
    loop = ["sh", "-c", "ulimit -t 10; while :; do :; done"]
    others = [subprocess.Popen(loop, start_new_session=True) for _ in range(programs)]
    try:
        yield
    finally:
        for one in others:
            one.kill()
        for one in others:
            one.wait()


@pytest.fixture
def bot(client):
    """Makes a client whose bot runs these lines in each turn."""

    def make(turn, start="", confined=False, **fields):
        command = (sys.executable, write("bot.py", BOT), turn, start)
        return client(*command, memory_mb=1024 if confined else None, **fields)

    return make


def spec(turn_ms, bank_ms=0, number=0):
    return GameSpec(number, RULES, random_setup(RULES, 1), 1, turn_ms, bank_ms=bank_ms)


def seated(client):
    """On both sides, as a second process would only take time to start."""
    client.greet()
    return dict.fromkeys(SIDES, client)


@pytest.mark.parametrize("confined", [False, True])
def test_an_honest_bot_is_charged_its_work_and_not_its_waits(bot, confined):
    clients = seated(bot("work(0.04)", confined=confined))
    with busy(4):  # a turn takes 200 ms
        single = play_game(spec(120), clients)
        banked = play_game(spec(20, bank_ms=200), clients)
        ((_, batched),) = play_batched(iter([(spec(120), clients)]), 2)
    for record in single, banked, batched:
        assert record.faults == []
        assert len(record.micros) == 2
        assert all(30_000 < micros < 120_000 for micros in record.micros)


def test_waits_before_hello_are_not_charged(bot):
    client = bot("", start="work(0.3 - time.thread_time())", startup_ms=1000)
    with busy(4):
        assert client.greet().name == "b"


CHEATS = {
    "sleeps": "time.sleep(0.6)",
    "loops": "work(0.2)",
    "has busy threads": "import hashlib\n"
    "for _ in range(4):\n"
    "    threading.Thread(target=hashlib.pbkdf2_hmac, args=('sha1', b'', b'', 10**7)).start()\n"
    "work(0.05)",
    "has short-lived threads": "for _ in range(100):\n"
    "    threading.Thread(target=work, args=(0.003,)).start()\n"
    "work(0.01)",
    "has busy children": "children(4, 1); work(0.05)",
    "has short-lived children": "for _ in range(60): children(1, 0.003); work(0.001); os.wait()",
    "never waits for its children": "signal.signal(signal.SIGCHLD, signal.SIG_IGN)\n"
    "for _ in range(30): children(3, 0.003); os.sched_yield()",
    "lowers its priority": "children(1, 1); os.nice(19); work(0.05)",
}


@pytest.mark.parametrize("cheat", CHEATS)
def test_a_bot_gains_nothing_from_a_busy_core(bot, cheat):
    clients = seated(bot(CHEATS[cheat], confined=True))
    with busy(1):
        record = play_game(spec(100), {**clients, "right": ScriptedClient()})
    assert [(one.side, one.kind, one.stage) for one in record.faults] == [LEFT_TIMES_OUT]


def test_a_bot_of_low_priority_is_charged_its_waits(bot):
    clients = seated(bot("os.nice(1); work(0.06)"))
    with busy(4):
        record = play_game(spec(150), {**clients, "right": ScriptedClient()})
    assert [(one.side, one.kind, one.stage) for one in record.faults] == [LEFT_TIMES_OUT]


def test_a_bot_that_keeps_yielding_its_core_loses_at_the_hard_limit(bot, monkeypatch):
    monkeypatch.setattr("arena.referee.client.wall_limit", lambda limit_ms: limit_ms / 2000)
    clients = seated(bot("while True: os.sched_yield()", confined=True))
    with busy(1):
        record = play_game(spec(1000), {**clients, "right": ScriptedClient()})
    assert [(one.side, one.kind, one.stage) for one in record.faults] == [LEFT_TIMES_OUT]
    assert "kept giving up its core" in record.faults[0].detail


def test_load_that_reaches_the_hard_limit_is_not_the_bots_fault(bot, monkeypatch):
    monkeypatch.setattr(clock, "LEAST_WALL_S", 0)
    monkeypatch.setattr(clock, "WALL_TIMES", 0.5)
    client = bot("work(0.5)")
    client.greet()
    with busy(20), pytest.raises(OverloadError, match="other programs kept b from a core"):
        client.ask({"type": "turn"}, 1000)
    assert client.hello is None
