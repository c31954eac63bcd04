"""The cache, with real processes."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

MAIN = """
import helper
from arena import sim

@sim.jit
def count(n):
    return helper.base() if n == 0 else 1 + count(n - 1)

print(count(3))
"""
HELPER = """
import numba
import numpy as np

TABLE = np.array([10, 20])

@numba.njit
def base():
    return TABLE[0]
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    Path("main.py").write_text(MAIN)
    Path("helper.py").write_text(HELPER)


def start():
    pipe = subprocess.PIPE
    return subprocess.Popen([sys.executable, "main.py"], stdout=pipe, stderr=pipe, text=True)


def finish(process):
    """What it printed, and how often it said that it was compiling."""
    out, err = process.communicate(timeout=300)
    assert process.returncode == 0, err
    assert all(line.startswith("arena: compiling") for line in err.splitlines())
    return int(out), len(err.splitlines())


def test_it_compiles_once_and_again_for_each_change_in_another_file():
    assert sorted(map(finish, [start(), start()])) == [(13, 0), (13, 1)]
    Path("helper.py").write_text(HELPER.replace("TABLE[0]", "TABLE[1]"))
    assert finish(start()) == (23, 1)
    Path("helper.py").write_text(HELPER.replace("[10,", "[50,"))
    assert finish(start()) == (53, 1)
    Path("helper.py").write_text(HELPER)
    assert finish(start()) == (13, 0)


def test_stored_code_runs_without_the_compiler():
    """Arrays, strings and chance each link to something that the compiler would have set up."""
    Path("main.py").write_text(
        "import sys, numpy as np\n"
        "from arena import sim\n"
        "@sim.jit\n"
        "def mixed(n):\n"
        "    return np.ones(n).size + (hash('a') != hash('b')) + np.random.randint(1)\n"
        "print(mixed(3) + 10 * ('numba.np.linalg' in sys.modules))\n"
    )
    assert [finish(start()), finish(start())] == [(14, 1), (4, 0)]


def test_a_damaged_file_is_compiled_again(tmp_path, monkeypatch):
    monkeypatch.delenv("NUMBA_CACHE_DIR")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "xdg"))
    finish(start())
    files = [path for path in Path("xdg/atb-arena/compiled").iterdir() if not path.suffix]
    stored = max(files, key=lambda path: path.stat().st_mtime_ns)  # the simulator's come first
    stored.write_bytes(stored.read_bytes()[:-9])
    assert finish(start()) == (13, 1)
    assert finish(start()) == (13, 0)


def test_it_works_with_nowhere_to_write(monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", f"{os.devnull}/cache")
    assert finish(start()) == (13, 1)


def test_the_simulator_compiles_even_with_numba_switched_off(monkeypatch):
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    Path("main.py").write_text(
        "from arena import sim\n"
        "from arena.game import CLASSIC, Game, random_setup\n"
        "position = sim.from_state(Game(CLASSIC, random_setup(CLASSIC, 1), 1).state)\n"
        "sim.end_turn(position)\n"
        "print(position['turn'])\n"
    )
    assert finish(start()) == (1, 1)
