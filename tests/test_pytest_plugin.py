"""Real pytest, in a project of its own."""

import subprocess
import sys
from xml.etree.ElementTree import parse

from harness import arena_json, write


def run_pytest(source):
    """Each test's failure, or None if it passed."""
    write("pytest.ini", "[pytest]\n")
    write("test_mine.py", source)
    subprocess.run([sys.executable, "-m", "pytest", "--junitxml=out.xml"], timeout=500)
    cases = parse("out.xml").iter("testcase")
    return {case.get("name"): case.findtext("*") for case in cases}


def test_loading_imports_nothing_else_of_the_arena():
    source = """
        import sys
        def test_it(arena_gate):
            ours = {name for name in sys.modules if name.startswith("arena")}
            assert ours == {"arena_pytest"}
            assert not {"numpy", "zmq", "pydantic", "click", "mlflow"} & set(sys.modules)
    """
    assert run_pytest(source) == {"test_it": None}


def test_a_project_may_have_an_arena_of_its_own():
    write("arena.py", "SIZE = 3")
    assert run_pytest("import arena\ndef test_it(): assert arena.SIZE == 3") == {"test_it": None}


def test_only_a_pass_passes_and_a_failure_gives_the_reasons():
    source = """
        QUICK = dict(setups="smoke", seed=1, jobs=1)
        def test_better(arena_gate):
            assert arena_gate("ninja", opponents=["random"], **QUICK)["verdict"] == "pass"
        def test_worse(arena_gate):
            arena_gate("random", opponents=["ninja"], name="worse", **QUICK)
        def test_unsettled(arena_gate):
            arena_gate("ninja", opponents=["random"], max_games=2, **QUICK)
        def test_misspelt(arena_gate):
            arena_gate("ninjaa")
    """
    failures = run_pytest(source)
    assert failures["test_better"] is None
    assert failures["test_worse"].startswith("The gate's verdict on random: fail")
    assert arena_json("show", "worse")["reasons"][0] in failures["test_worse"]
    assert failures["test_unsettled"].startswith("The gate's verdict on ninja: inconclusive")
    assert "Did you mean 'ninja'?" in failures["test_misspelt"]
    assert "SetupError" not in failures["test_misspelt"]


def test_the_warnings_of_a_pass_are_shown_and_fail_nothing(capfd):
    source = """
        import pytest
        @pytest.mark.filterwarnings("error::UserWarning")
        def test_it(arena_gate):
            arena_gate("ninja", opponents=["random"], policy="ratchet", setups="smoke", jobs=1)
    """
    assert run_pytest(source) == {"test_it": None}
    assert "UserWarning: With no baseline" in capfd.readouterr().out
