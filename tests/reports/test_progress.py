"""What a gate shows while it plays."""

import io
import re
import sys

import pytest

from arena.cli.output import TerminalObserver
from arena.competitions.gate.play import play_gate
from arena.competitions.gate.settings import GateSettings
from arena.execution.context import Context
from harness import short_games
from local_executor import LocalExecutor


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize("screen", [Terminal, io.StringIO])
def test_each_opponents_line_takes_the_place_of_its_own_count(screen, store, monkeypatch):
    monkeypatch.setattr(sys, "stderr", screen())
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "120")
    counts = set()

    class Watched(TerminalObserver):
        def progress(self, games, total):
            super().progress(games, total)
            counts.add(self.played.partition(" games ")[2])  # as the heartbeat tells it

    flags = {"opponents": ["random", "ninja"], "setups": "smoke", "policy": "strict"}
    settings = GateSettings.read(flags | {"rules": short_games()[1]})
    with Watched() as observer:
        play_gate(Context(store, observer, LocalExecutor), "offensive", settings)
    assert counts == {"against random (1 of 2)", "against ninja (2 of 2)"}
    first, second, rest = re.split(r"Against \w+: \w+ after 10 games.\n", sys.stderr.getvalue())
    assert rest == ""
    for drawn, name in (first, "random"), (second, "ninja"):
        bars = set(re.findall(r"games against (\w+)", drawn))
        assert bars == ({name} if screen is Terminal else set())
        assert drawn.endswith("\x1b[2K") == (screen is Terminal)  # the bar's row is cleared
