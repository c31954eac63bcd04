"""Bots that are started by hand. Encryption is tested on loopback, where it can be asked for."""

import json
import os
import shlex
import subprocess
import sys
from contextlib import contextmanager

import msgpack
import pytest
import zmq

from arena.catalog.finder import invite
from harness import arena_json, raw_bot, refused, short_games, start_arena, write_bot


@contextmanager
def hosting(*args, **env):
    run = start_arena(*args, "--json", env=os.environ | env)
    try:
        yield run
    finally:
        run.kill()
        run.communicate()


def invitation(run):
    assert "waiting for the bot" in run.stderr.readline()
    return dict(word.split("=", 1) for word in shlex.split(run.stderr.readline()))


def join(bot, variables):
    command = [sys.executable, "-m", "arena.sdk", bot]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, timeout=200)


@pytest.mark.parametrize("encrypt", ["", "1"])
def test_a_bot_joins_by_hand_and_a_stranger_changes_nothing(encrypt):
    bot, flags = write_bot("b.py"), (raw_bot(), "--games", 4, "--seed", 1, *short_games())
    with hosting("match", "wait:", *flags, ARENA_ENCRYPT=encrypt) as run, zmq.Context() as context:
        variables = invitation(run)
        assert variables["ARENA_ENDPOINT"].startswith("tcp://127.0.0.1:")
        assert ("ARENA_SERVER_KEY" in variables) == bool(encrypt)
        # Without the key, even the right token is not enough.
        token = variables["ARENA_TOKEN"] if encrypt else "guess"
        with context.socket(zmq.REQ) as stranger:
            stranger.linger = 0
            stranger.connect(variables["ARENA_ENDPOINT"])
            hello = {"type": "hello", "protocol": 1, "token": token, "name": "stranger"}
            stranger.send(msgpack.packb(hello))
            assert join(bot, variables).returncode == 0
            assert not stranger.poll(0)
        summary = json.loads(run.stdout.read())
    assert summary["bots"] == ["Mine", "raw"]
    assert summary["digest"] == arena_json("match", raw_bot(), *flags)["digest"]  # it plays alike


def test_after_a_fault_it_comes_back_to_the_same_place():
    with hosting("match", "wait:", raw_bot(), "--games", 2, *short_games()) as run:
        variables = invitation(run)
        assert join(write_bot("bad.py", "1 / 0"), variables).returncode == 1
        assert invitation(run) == variables
        join(write_bot("good.py"), variables)
        assert len(json.loads(run.stdout.read())["forfeits"]) == 1


def test_any_address_beyond_loopback_is_encrypted():
    """Nothing is bound here: an invitation only says what would be."""
    assert invite("0.0.0.0:5555").keys
    assert invite("5555").endpoint == "tcp://127.0.0.1:5555"
    assert invite("5555").keys is None
    assert "wait:PORT" in refused("match", "wait:somewhere", "random")
    assert "wait:PORT" in refused("match", "wait:99999", "random")
