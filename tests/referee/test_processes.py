"""Bots as processes: how they start, what they print, and that none outlives the arena."""

import os
import shlex
import signal
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

from arena.game.dice import derive_seed
from arena.referee.client import stop_clients
from arena.system import usable_cores
from harness import (
    alive,
    arena,
    arena_json,
    eventually,
    in_this_folder,
    raw_bot,
    refused,
    short_games,
    start_arena,
    write,
    write_bot,
)
from scripted_client import play_left

SPIN = """
import subprocess
subprocess.Popen(["sleep", "600"])
subprocess.Popen(["sh", "-c", "sleep 600 & echo $! > orphan-$$"], start_new_session=True).wait()
open(f"spinning-{os.getpid()}", "w").close()
while time.process_time() < 120:
    pass
"""


@pytest.mark.alone
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_nothing_outlives_the_arena(number):
    bot = raw_bot("turn", SPIN)
    with tempfile.TemporaryDirectory() as sockets:
        env = os.environ | {"TMPDIR": sockets}
        run = start_arena("match", bot, raw_bot(), "--turn-ms", 0, "--jobs", 2, env=env)
        eventually(lambda: len(list(Path().glob("spinning-*"))) == 2)
        family = psutil.Process(run.pid).children(recursive=True)
        family += [psutil.Process(int(path.read_text())) for path in Path().glob("orphan-*")]
        assert sum(member.name() == "sleep" for member in set(family)) == 4
        run.send_signal(number)
        eventually(lambda: not any(map(alive, family)), seconds=2)
        assert os.listdir(sockets) == []
    _, errors = run.communicate()
    assert run.returncode == (-9 if number == signal.SIGKILL else 130)
    assert "Traceback" not in errors


def test_a_child_behind_a_shell_ends_with_the_bot(client):
    bot = client("sh", "-c", f"sleep 600 & echo $! > sleeper; {raw_bot()[4:]}")
    bot.greet()
    stop_clients([bot])
    assert not psutil.pid_exists(int(Path("sleeper").read_text()))


def test_one_process_plays_all_the_games_of_a_worker():
    bot = raw_bot("hello", "print(os.getpid(), file=open('starts', 'a'))")
    arena("match", bot, raw_bot(), "--games", 12, "--jobs", 2, *short_games())
    assert len(Path("starts").read_text().split()) == 2


NOISE = "for fd in 1, 2: os.write(fd, b'\\xff\\x1b]0;title\\x07\\x1b[2J' * 70_000)"


def test_a_noisy_bot_plays_like_its_silent_twin_and_its_output_is_capped(raw):
    noisy = play_left(raw("turn", NOISE), turn_ms=None)
    assert noisy.digest() == play_left(raw()).digest()
    assert noisy.faults == []
    assert 0 < len(noisy.output["left"]) <= 8192


def test_an_exception_is_a_crash_whose_traceback_is_shown_without_escape_codes():
    bot = write_bot("b.py", f"{NOISE}\nraise ValueError('\\x1b[2J\\x9b')")
    done = arena("match", bot, "random", "--games", 2)
    for words in ("crash", "raise ValueError(", "again: arena match ./b.py random"):
        assert words in done.stdout
    assert not set("\x1b\x07\x9b") & set(done.stdout + done.stderr)


@pytest.mark.bots_in_process
def test_numpy_integers_are_accepted():
    act = "return [Move(*numpy.array(state.legal_moves())[0]), End()]"
    bot = write_bot("b.py", act, top="import numpy")
    assert arena_json("match", bot, "random", "--games", 2, *short_games())["forfeits"] == []


def test_a_bot_that_cannot_start_is_a_setup_error():
    assert "no such file" in refused("match", "./absent.py", "random")
    assert "No such file" in refused("match", "cmd:./absent --flag", raw_bot())
    message = refused("match", "cmd:" + write("no-run-bit", "#!/bin/sh\n"), raw_bot())
    for words in ("Permission denied", "command: ./no-run-bit", f"folder:  {Path.cwd()}"):
        assert words in message
    message = refused("match", write_bot("b.py", top="import nothing_here"), raw_bot())
    assert "status 1" in message
    assert "No module named 'nothing_here'" in message


def test_awkward_folders_work():
    folder = Path.cwd() / ("très long dossier " * 8).strip()
    bot = write_bot(folder / "mon été.py")
    env = os.environ | {"TMPDIR": str(folder)}
    summary = arena_json("match", bot, raw_bot(), "--games", 2, cwd=folder, env=env)
    assert (summary["bots"][0], summary["forfeits"]) == ("mon été", [])


def test_the_users_own_modules_hide_nothing():
    for name in ("random.py", "protocol.py", "bots/__init__.py", "arena.py", "select.py"):
        write(name, "raise SystemExit('the wrong module')")
    write("neighbour.py", "")
    bot = write_bot("b.py", top="import random, neighbour")
    assert arena_json("match", "random", bot, "--games", 2, *short_games(4))["forfeits"] == []


def test_the_dice_seed_never_reaches_a_bot():
    spy = raw_bot("start", "print(message, os.environ, sys.argv, file=open('seen', 'a'))")
    arena("match", spy, raw_bot(), "--games", 2, *short_games(2), "--seed", 987654321)
    seen = Path("seen").read_text()
    assert "ARENA_TOKEN" in seen
    assert "987654321" not in seen
    assert str(derive_seed(987654321, "game", 0)) not in seen


def test_a_start_up_notice_reaches_the_user_once():
    bot = write_bot("b.py", top="print('arena: loading weights'); time.sleep(1)")
    assert (
        arena("match", bot, raw_bot(), "--games", 4, *short_games(2)).stderr
        == "b: loading weights\n"
    )


@pytest.mark.parametrize(("flag", "toml"), [("tcp", "ipc"), ("ipc", "tcp")])
def test_tcp_is_on_loopback(flag, toml):
    write_bot("mine/b.py", top="open('endpoint', 'w').write(os.environ['ARENA_ENDPOINT'])")
    run = shlex.join([sys.executable, "-m", "arena.sdk", "./b.py"])
    write("mine/bot.toml", f"run = '{run}'\ntransport = '{toml}'\n")
    arena("match", "./mine/", raw_bot(), "--games", 2, *short_games(2), "--transport", flag)
    assert Path("mine/endpoint").read_text().startswith("tcp://127.0.0.1:")


@pytest.mark.alone
def test_with_a_core_to_spare_two_bots_start_side_by_side():
    if usable_cores() < 2:
        pytest.skip("needs two cores")
    meet = in_this_folder() + "open({0!r}, 'w')\nwhile not os.path.exists({1!r}): time.sleep(0.01)"
    bots = [write_bot(f"{me}.py", top=meet.format(me, other)) for me, other in ("ab", "ba")]
    assert arena_json("match", *bots, "--games", 2, *short_games())["forfeits"] == []
