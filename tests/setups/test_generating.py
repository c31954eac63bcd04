import hashlib
import json
import random
from collections import Counter
from dataclasses import asdict
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from any_rules import examples, scenarios
from arena.balance.analysis import judge
from arena.game import CLASSIC
from arena.game.rules import has_only_classic_mechanics
from arena.setups.choice import find_suite
from arena.setups.generating import find_duplicates, generate_suite
from arena.setups.writing import write_suite

# Never change one of these: ship a suite under a new name.
FROZEN = {
    "regression-1": "a051549d9b8370097963c4da8621d35af5afb824d531c50eed3bac0df9edff75",
    "regression-fog-1": "9bbe21055ebd230657d972f7f016dd513177afc8daba7c1625d320e12ea6817f",
    "regression-tactics-1": "469a45e70f024cc7724bfa89de4d0997285b46804ac53142ba5e1e60143bfe33",
    "smoke": "b5de120a6f3db91a6f805a62c317aca08456bfe5fca5ca34844fca0f7106883b",
    "variety-1": "68323336e16e5fb5b56a711fa63b0d19b978e621cc3a4958e5d8117b052e2f9b",
}


def as_released(scenario):
    """Classic suites were hashed before rule sets had the fields of the further mechanics."""
    values = asdict(scenario)
    rules = values["rules"]
    del rules["legend"]
    if has_only_classic_mechanics(scenario.rules):
        for key in "map", "terrain", "fog", "abilities":
            del rules[key]
        for kind in rules["classes"].values():
            for key in "luck", "mp", "abilities", "sight":
                del kind[key]
    return values


@pytest.mark.parametrize("name", FROZEN)
def test_a_released_suite_never_changes(name):
    suite = find_suite(name)
    loaded = json.dumps([suite.seed, [as_released(one) for one in suite.scenarios]], sort_keys=True)
    assert hashlib.sha256(loaded.encode()).hexdigest() == FROZEN[name]
    assert find_duplicates(suite) == []
    assert all(one.setup.left.squares and one.setup.right.squares for one in suite.scenarios)


def test_the_regression_suite_has_every_lineup_twice():
    suite = find_suite("regression-1")
    lineups = Counter(tuple(sorted(one.setup.left.lineup)) for one in suite.scenarios)
    assert (len(lineups), set(lineups.values()), set(map(len, lineups))) == (35, {2}, {3})
    assert all(one.setup.left.lineup == one.setup.right.lineup for one in suite.scenarios)
    assert all(one.rules == CLASSIC for one in suite.scenarios)


@examples(60)
@given(scenarios(), st.integers(0, 2**53 - 1), st.booleans(), st.booleans())
def test_a_generated_suite_reads_back_equal(drawn, seed, all_lineups, squares):
    rules, size = drawn[0], len(drawn[1].left.lineup)
    shape = {"count": None if all_lineups else 3, "all_lineups": all_lineups, "squares": squares}
    suite = generate_suite("made", rules, seed, team_size=size, **shape)
    write_suite(suite, Path("made.toml"), overwrite=True)
    assert find_suite("made.toml") == suite
    assert find_duplicates(suite) == []
    teams = [one.setup.right for one in suite.scenarios]
    assert {(len(team.lineup), bool(team.squares)) for team in teams} == {(size, squares)}


@pytest.mark.parametrize(
    ("tally", "verdict"),
    [
        ({"left": 25, "right": 5}, "left"),
        ({"right": 25, "other": 5}, "right"),
        ({"left": 24, "other": 6}, "open"),
        ({"left": 12}, "left"),
        ({"left": 11, "forfeited": 19}, "untested"),
        ({}, "untested"),
    ],
)
def test_the_thresholds_for_70_setups(tally, verdict):
    assert judge("x", Counter(tally), 70).verdict == verdict


def test_fair_suites_are_seldom_flagged_in_the_worst_case():
    """A coin gives both games of each pair to one side."""
    flags = [judge("x", Counter(left=n, right=30 - n), 70).verdict != "open" for n in range(31)]
    dice = random.Random(1)
    flagged = sum(
        any(flags[dice.getrandbits(30).bit_count()] for _ in range(70)) for _ in range(2000)
    )
    assert 0 < flagged <= 0.05 * 2000
