"""The fixture's loading, with real pytest in a project of its own, and its verdicts."""

import subprocess
import sys
import warnings
from functools import partial
from xml.etree.ElementTree import parse

import pytest

from arena import api
from arena.execution.context import Context
from arena.observer import Observer
from harness import arena_json, write
from local_executor import LocalExecutor


def run_pytest(source):
    """Each test's failure, or None if it passed."""
    write("pytest.ini", "[pytest]\n")
    write("test_mine.py", source)
    subprocess.run([sys.executable, "-m", "pytest", "--junitxml=out.xml"], timeout=500)
    cases = parse("out.xml").iter("testcase")
    return {case.get("name"): case.findtext("*") for case in cases}


def test_loading_imports_nothing_else_so_a_project_may_have_an_arena_of_its_own():
    write("arena.py", "SIZE = 3")
    source = """
        import sys
        def test_it(arena_gate):
            ours = {name for name in sys.modules if name.startswith("arena")}
            assert ours == {"arena_pytest"}
            assert not {"numpy", "zmq", "pydantic", "click", "mlflow"} & set(sys.modules)
            import arena
            assert arena.SIZE == 3
    """
    assert run_pytest(source) == {"test_it": None}


@pytest.fixture
def gate(arena_gate, monkeypatch):
    """The fixture, with bots that play in this process."""
    monkeypatch.setattr(api, "Context", lambda store: Context(store, Observer(), LocalExecutor))
    return partial(arena_gate, opponents=["random"], setups="smoke", seed=1)


def failure(gate, bot, **flags):
    with pytest.raises(pytest.fail.Exception) as caught:
        gate(bot, **flags)
    assert not caught.value.pytrace
    return caught.value.msg


def test_only_a_pass_passes_and_a_failure_gives_the_reasons(gate):
    assert gate("ninja", policy="strict")["verdict"] == "pass"
    worse = failure(gate, "random", opponents=["ninja"], policy="strict", name="worse")
    assert worse.startswith("The gate's verdict on random: fail")
    assert arena_json("show", "worse")["reasons"][0] in worse
    unsettled = failure(gate, "ninja", max_games=2)
    assert unsettled.startswith("The gate's verdict on ninja: inconclusive")
    misspelt = failure(gate, "ninjaa")
    assert misspelt.startswith("Error: ")
    assert "Did you mean 'ninja'?" in misspelt


def test_the_warnings_of_a_pass_are_shown_and_fail_nothing(gate):
    with warnings.catch_warnings(record=True, action="error") as shown:
        gate("ninja", policy="ratchet")
    assert "With no baseline" in str(shown[0].message)
