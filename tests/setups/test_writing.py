from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from any_rules import examples, scenarios
from arena.errors import SetupError
from arena.game import CLASSIC, Setup, Team
from arena.setups.choice import find_suite
from arena.setups.suite import Scenario, Suite, shipped
from arena.setups.writing import write_suite
from harness import write


def reread(suite):
    write_suite(suite, Path(f"{suite.name}.toml"), overwrite=True)
    return find_suite(f"{suite.name}.toml")


TEXT = st.text().filter(lambda text: "\0" not in text)


@examples(60)
@given(st.lists(scenarios(), min_size=1, max_size=3), TEXT, st.none() | st.integers(0, 9))
def test_any_suite_reads_back_equal(drawn, description, seed):
    named = [
        Scenario(rules, replace(setup, name=f'"é\\ #{number}'))
        for number, (rules, setup) in enumerate(drawn)
    ]
    classic = Setup(Team(("archer",), bars=(0,)), Team(("bomber",)), "classic")
    suite = Suite("any", named[0].rules, (*named, Scenario(CLASSIC, classic)), seed, description)
    assert reread(suite) == suite


@pytest.mark.parametrize("name", shipped("suites"))
def test_shipped_suites_read_back_equal(name):
    assert reread(find_suite(name)) == find_suite(name)


def test_odd_and_dropped_classes_read_back_equal():
    text = """
        rules.classic_classes = false
        rules.classes.fighter = {}
        rules.classes."é.x" = { hp=1, attack=0, defense=0, range=0, area=0, speed=1, move=0 }
        [[setup]]
        lineup = ["é.x", "fighter"]
    """
    suite = find_suite(write("odd.toml", text))
    assert reread(suite) == suite


def test_a_suite_too_large_to_read_is_not_written():
    with pytest.raises(SetupError, match="may have 1,000,000"):
        write_suite(replace(find_suite("smoke"), description="x" * 10**6), Path("big.toml"))
    assert not Path("big.toml").exists()
