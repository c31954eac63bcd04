"""Each process that these tests name, or might signal by a guard's fault, is their own child."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from guards import MARK, confined_only, parent_of, signal_own
from harness import arena_json, end_started, need, refused, short_games, start_arena, write_bot

WAITS = "print(flush=True); input()"


@contextmanager
def child(code=WAITS, **env):
    command = [sys.executable, "-c", code, "its-role"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=os.environ | env, **pipes) as process:
        yield process, process.stdout.readline()


def test_a_process_of_this_test_is_signalled():
    with child() as (process, _):
        assert parent_of(process.pid) == os.getpid()
        assert signal_own(process.pid, signal.SIGKILL, "its-role")
        assert process.wait() == -signal.SIGKILL


def test_so_is_its_child_that_lacks_the_mark():
    code = f"""
import subprocess, sys
inner = [sys.executable, "-c", "import os; print(os.getpid(), flush=True); input()", "inner"]
sys.exit(-subprocess.run(inner, env={{{MARK!r}: ""}}).returncode)
"""
    with child(code) as (process, pid):
        assert signal_own(int(pid), signal.SIGKILL, "inner")
        assert process.wait() == signal.SIGKILL


@pytest.mark.parametrize(
    ("mark", "role"), [("{}", "another"), ("{}0", "its-role"), ("", "its-role")]
)
def test_a_process_of_another_role_or_test_is_spared(mark, role):
    with child(**{MARK: mark.format(os.environ[MARK])}) as (process, _):
        assert not signal_own(process.pid, signal.SIGKILL, role)
        process.communicate(b"\n")
    assert process.returncode == 0


def test_a_process_that_has_ended_is_not_signalled():
    with child("print()") as (process, _):
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)  # so that the id stays ours
        assert not signal_own(process.pid, signal.SIGKILL, "its-role")


def test_a_hostile_bot_acts_only_in_the_sandbox():
    need("bwrap")
    bot = write_bot("b.py", top=f"{confined_only()}open('acted', 'w')")
    match = ("match", bot, "random", "--games", 2, *short_games(1))
    assert "only in the sandbox" in refused(*match)
    assert not list(Path().rglob("acted"))
    assert arena_json(*match, "--sandbox")["forfeits"] == []


def test_a_command_that_a_test_leaves_running_is_ended():
    with start_arena("match", "wait:", "random") as run:
        end_started()
    assert run.returncode == -signal.SIGKILL
