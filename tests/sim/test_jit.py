"""The cache of compiled code."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from arena import sim

MAIN = """
import helper
from arena import sim

@sim.jit
def count(n):
    return helper.base() if n == 0 else 1 + count(n - 1)
"""
HELPER = """
import numba
import numpy as np

TABLE = np.array([10, 20])

@numba.njit
def base():
    return TABLE[0]
"""
# The simulator's own code comes from the usual folder, which saves compiling it again.
PRELUDE = """
import pathlib, sys
import numpy as np
from arena import sim
sim._jit.compiled_folder = lambda: pathlib.Path("cache")
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Loads both files afresh. Returns the result, and whether it had to be compiled."""
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))

    def module(name, source):
        loaded = type(sys)(name)
        monkeypatch.setitem(sys.modules, name, loaded)
        exec(source, vars(loaded))
        return loaded

    def load(helper=HELPER):
        module("helper", helper)
        count = module("main", MAIN).count
        return count(3), bool(count.stats.cache_misses)

    return load


def test_it_compiles_once_and_again_for_each_change_in_another_file(load):
    assert [load(), load()] == [(13, True), (13, False)]
    assert load(HELPER.replace("TABLE[0]", "TABLE[1]")) == (23, True)
    assert load(HELPER.replace("[10,", "[50,")) == (53, True)
    assert load() == (13, False)


def test_a_damaged_file_is_compiled_again(load, tmp_path, monkeypatch):
    monkeypatch.delenv("NUMBA_CACHE_DIR")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "xdg"))
    load()
    [stored] = [path for path in Path("xdg/atb-arena/compiled").iterdir() if not path.suffix]
    stored.write_bytes(stored.read_bytes()[:-9])
    assert [load(), load()] == [(13, True), (13, False)]


def test_it_works_with_nowhere_to_write(load, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", f"{os.devnull}/cache")
    assert [load(), load()] == [(13, True), (13, True)]


def start(code):
    pipe = subprocess.PIPE
    command = [sys.executable, "-c", PRELUDE + code]
    return subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True)


def finish(process):
    """What it printed, and how often it said that it was compiling."""
    out, err = process.communicate(timeout=300)
    assert process.returncode == 0, err
    assert all(line.startswith("arena: compiling") for line in err.splitlines())
    return int(out), len(err.splitlines())


def test_of_two_processes_one_compiles_and_the_other_needs_no_compiler():
    """Arrays, strings and chance each link to something that the compiler would have set up."""
    code = (
        "@sim.jit\n"
        "def mixed(n):\n"
        "    return np.ones(n).size + (hash('a') != hash('b')) + np.random.randint(1)\n"
        "print(mixed(3) + 10 * ('numba.np.linalg' in sys.modules))\n"
    )
    assert sorted(map(finish, [start(code), start(code)])) == [(4, 0), (14, 1)]


def test_the_simulator_compiles_even_with_numba_switched_off(monkeypatch):
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    assert finish(start("print(sim.damage(30, -50))")) == (sim.damage(30, -50), 1)
