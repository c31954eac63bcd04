"""The suite takes minutes longer, and says nothing, if its commands start more processes."""

import os
from pathlib import Path

import pytest

from harness import arena, short_games, write_bot

TELLS = """
    import psutil
    family = [psutil.Process(), *psutil.Process().parents()]
    print(*(process.pid for process in family), file=open("family", "w"))
"""


def processes_down_to_a_bot():
    arena("match", write_bot("b.py", top=TELLS), "random", "--games", 2, *short_games(1))
    return Path("family").read_text().split().index(str(os.getpid()))


def test_a_command_has_a_process_of_its_own_only_if_the_test_sets_a_variable(monkeypatch):
    assert processes_down_to_a_bot() == 3  # the worker, the supervisor and the bot
    monkeypatch.setenv("TZ", "Asia/Kathmandu")
    assert processes_down_to_a_bot() == 4


@pytest.mark.worker_in_process
def test_a_marker_spares_the_worker():
    assert processes_down_to_a_bot() == 2


@pytest.mark.bots_in_process
def test_a_marker_spares_the_bot_too():
    assert processes_down_to_a_bot() == 0
