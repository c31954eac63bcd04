import sys
from pathlib import Path

import pytest

from arena.referee.client import Client
from arena.referee.launch import Launch
from arena.referee.sandbox import make_sandbox
from harness import ROOT, need


@pytest.fixture
def client():
    """Makes clients for a command, which end with the test. With `memory_mb` they are confined."""
    made = []

    def make(*command, memory_mb=None, **fields):
        here = Path.cwd()
        if memory_mb:
            need("bwrap")
            shown = {str(path): path for path in (here, ROOT / "tests/raw_bot.py")}
            fields["sandbox"] = make_sandbox([], shown, memory_mb, 16)
        made.append(Client(Launch(command, str(here), text="b", **fields)))
        return made[-1]

    yield make
    for each in made:
        each.kill()


@pytest.fixture
def raw(client):
    """Makes clients for tests/raw_bot.py."""
    return lambda *misdeed, **fields: client(
        sys.executable, str(ROOT / "tests/raw_bot.py"), *misdeed, **fields
    )
