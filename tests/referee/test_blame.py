"""A fault is its own bot's, and the machine's troubles are nobody's."""

import json
import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from guards import SUPERVISOR, WORKER, signal_own
from harness import (
    ARENA,
    alive,
    arena,
    arena_json,
    eventually,
    need,
    raw_bot,
    refused,
    short_games,
    start_arena,
    write,
)

DUEL = """
    rules = { turn_limit = 3 }
    [[setup]]
    lineup = ["fighter"]
    left = { squares = [[0, 0]], bars = [9000] }
    right = { squares = [[5, 5]], bars = [8000] }
"""
# Past ZeroMQ, straight onto its connection: empty frames, each of which says that more follow.
FLOOD = """
import ctypes, signal, socket as plain, struct
signal.signal(signal.SIGCONT, lambda *_: None)
libc, timer = ctypes.CDLL(None), ctypes.c_void_p()  # so that it wakes in the sandbox
libc.timer_create(1, struct.pack("Pii", 0, 18, 0) + bytes(48), ctypes.byref(timer))
libc.timer_settime(timer, 0, struct.pack("4l", 0, 10**7, 0, 10**7), None)
send(answer); answer = None; sleep(0.1)
for fd in range(3, 30):
    try:
        wire = plain.socket(fileno=os.dup(fd)); wire.setblocking(True)
        wire.sendall(b"\\x01\\x00" * 3_000_000)
    except OSError:
        pass
"""


@pytest.mark.parametrize("flags", [(), ("--transport", "tcp"), ("--sandbox",)])
def test_a_flood_while_the_opponent_thinks_is_the_senders_fault(flags):
    need(*["bwrap"] * ("--sandbox" in flags))
    slow = raw_bot("turn", "sleep(1)")
    match = ("match", raw_bot("turn", FLOOD), slow, "--setups", write("duel.toml", DUEL))
    summary = arena_json(*match, "--games", 2, "--turn-ms", 60_000, *flags)
    flooder, honest = summary["conduct"]
    assert (summary["wins"], honest["faults"]) == (0, {})
    assert flooder["faults"] == {"bad_message": 2}


def test_endless_connections_do_not_hold_up_the_opponent():
    code = """
import socket as plain, time
host, port = os.environ["ARENA_ENDPOINT"][6:].split(":")
send(answer); answer = None
for _ in range(1500):
    plain.create_connection((host, int(port))).close()
    time.sleep(0.0002)  # a full backlog would make each retry wait a second
"""
    slow = raw_bot("turn", "sleep(1)")
    match = ("match", raw_bot("turn", code), slow, "--setups", write("duel.toml", DUEL))
    summary = arena_json(*match, "--games", 2, "--turn-ms", 20_000, "--transport", "tcp")
    assert summary["conduct"][1]["faults"] == {}


WAITS_ONCE = """
if not os.path.exists("waiting"):
    import subprocess
    helper = subprocess.Popen(["sleep", "600"], start_new_session=True)
    print(os.getpid(), helper.pid, file=open("waiting", "w"), flush=True)
    while not os.path.exists("go"): sleep(0.01)
"""


def waiting_match(turn_ms):
    bot = raw_bot("turn", WAITS_ONCE)
    flags = ("--games", 2, "--seed", 1, "--turn-ms", turn_ms, *short_games(6), "--json")
    run = start_arena("match", bot, raw_bot(), *flags)
    eventually(lambda: Path("waiting").exists() and Path("waiting").read_text().endswith("\n"))
    return run, *(psutil.Process(int(pid)) for pid in Path("waiting").read_text().split())


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_a_supervisors_death_is_no_forfeit_and_leaves_no_process(number):
    run, bot, helper = waiting_match(60_000)
    assert signal_own(bot.ppid(), number, SUPERVISOR)
    assert json.loads(run.communicate()[0])["conduct"][0]["faults"] == {}
    assert not alive(bot)
    assert not alive(helper)


def test_an_interrupted_worker_is_replaced_without_a_traceback():
    run, bot, _ = waiting_match(60_000)
    assert signal_own(bot.parent().ppid(), signal.SIGINT, WORKER)
    output, errors = run.communicate()
    assert json.loads(output)["forfeits"] == []
    assert "Traceback" not in errors


@pytest.mark.alone
@pytest.mark.parametrize("whole_machine", [False, True])
def test_time_for_which_the_referee_stood_still_is_no_bots(whole_machine):
    run, bot, _ = waiting_match(600)
    stopped = [(bot.parent().ppid(), WORKER), *([(bot.pid, "raw_bot.py")] if whole_machine else [])]
    try:
        assert all(signal_own(pid, signal.SIGSTOP, role) for pid, role in stopped)
        time.sleep(0.8)
    finally:
        for pid, role in stopped:
            signal_own(pid, signal.SIGCONT, role)
    time.sleep(0.1)
    Path("go").touch()
    assert json.loads(run.communicate()[0])["forfeits"] == []


def test_a_frame_of_the_largest_size_passes_under_curve():
    source = """
        import os, msgpack, zmq
        socket = zmq.Context().socket(zmq.REQ)
        socket.curve_publickey, socket.curve_secretkey = zmq.curve_keypair()
        socket.curve_serverkey = os.environ["ARENA_SERVER_KEY"].encode()
        socket.connect(os.environ["ARENA_ENDPOINT"])
        answer = dict(type="hello", protocol=1, token=os.environ["ARENA_TOKEN"], name="large")
        while True:
            room = 65536 - len(msgpack.packb(answer | {"pad": "x" * 300})) + 300
            socket.send(msgpack.packb(answer | {"pad": "x" * room}))
            if (asked := msgpack.unpackb(socket.recv()))["type"] == "quit": break
            kind = "act" if asked["type"] == "turn" else "ready"
            answer = dict(type=kind, id=asked["id"], actions=[dict(type="end")])
    """
    flags = ("--games", 2, *short_games(4), "--json")
    run = start_arena("match", "wait:", raw_bot(), *flags, env=os.environ | {"ARENA_ENCRYPT": "1"})
    try:
        run.stderr.readline()
        variables = run.stderr.readline().strip()
        command = f"{variables} {sys.executable} {write('b.py', source)}"
        subprocess.run(command, shell=True, check=True, timeout=60)
        assert json.loads(run.stdout.read())["forfeits"] == []
    finally:
        run.kill()
        run.communicate()


def test_too_few_open_files_are_refused_by_name():
    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (16, 16))

    assert "ulimit -n" in refused("match", "random", "ninja", preexec_fn=limit)


def test_a_temporary_folder_that_takes_nothing_is_the_arenas_failure(tmp_path):
    """A TMPDIR too long for a socket's path gives way to /tmp, which is read-only here."""
    need("bwrap")
    (long := tmp_path / ("x" * 70)).mkdir()
    mounts = ("--dev-bind", "/", "/", "--ro-bind", "/tmp", "/tmp", "--bind", tmp_path, tmp_path)
    match = (ARENA, "match", "random", "ninja", "--games", 2)
    env = os.environ | {"TMPDIR": str(long)}
    errors = arena(*mounts, *match, command="bwrap", env=env, status=4).stderr
    assert "Traceback" not in errors
    assert "Read-only file system: '/tmp/arena-" in errors
