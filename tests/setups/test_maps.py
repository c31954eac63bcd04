from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from any_rules import deep_scenarios, examples
from arena.errors import SetupError
from arena.game import CLASSIC
from arena.game.board import distance
from arena.setups.choice import find_suite
from arena.setups.generating import find_duplicates, generate_suite
from arena.setups.maps import cut_off
from arena.setups.suite import find_rules
from arena.setups.writing import suite_text, write_suite
from harness import write

SWAMP = 'terrain.swamp = { symbol = "s", cost = 2 }\n'


def assert_sound(suite):
    for scenario in suite.scenarios:
        rules = scenario.rules
        assert rules.map == tuple(row[::-1] for row in reversed(rules.map))
        start = rules.deploy_squares("left")[0]
        for square in filter(rules.board.passable, rules.within(64, start)):
            assert rules.board.path_cost(square, start) is not None
        assert all(map(rules.board.passable, rules.board.goals))
    write_suite(suite, Path("made.toml"), overwrite=True)
    assert find_suite("made.toml") == suite
    assert find_duplicates(suite) == []


@pytest.mark.parametrize("size", [None, (9, 7), (12, 8), (7, 3), (32, 32)], ids=str)
def test_maps_are_fair_connected_and_have_goals_near_the_middle(size):
    suite = generate_suite("made", CLASSIC, 1, count=6, maps=3, size=size)
    assert_sound(suite)
    maps = [one.rules.map for one in suite.scenarios]
    assert (len(set(maps)), maps[:3]) == (3, maps[3:])
    assert set("".join(map("".join, maps))) == set(".T~#*")
    for scenario in suite.scenarios:
        rules = scenario.rules
        assert (rules.width, rules.height) == (size or (6, 6))
        middle = (rules.width - 1) / 2, (rules.height - 1) / 2
        assert 2 <= len(rules.board.goals) <= 4
        assert max(distance(goal, middle) for goal in rules.board.goals) <= 3
        assert 0.5 < "".join(rules.map).count(".") / (rules.width * rules.height) < 0.85
        assert cut_off(scenario) is None


@examples(30)
@given(deep_scenarios(), st.integers(0, 2**53 - 1))
def test_any_rules_get_a_sound_map(drawn, seed):
    rules, size = drawn[0], len(drawn[1].left.lineup)
    assume(not rules.map or any(one.cost == 1 for one in rules.terrain.values()))
    suite = generate_suite("made", rules, seed, count=1, maps=1, team_size=size)
    assert_sound(suite)
    assert suite.scenarios[0].rules.terrain.items() <= (rules.terrain or rules.legend).items()


def test_a_seed_repeats_its_maps():
    first, again, other = (generate_suite("a", CLASSIC, seed, maps=2) for seed in (1, 1, 2))
    assert suite_text(first) == suite_text(again)
    assert first.scenarios[0].rules.map != other.scenarios[0].rules.map


@pytest.mark.parametrize(("own", "symbols"), [('map = "..s#.."', ".s#"), ("", ".sT~#*")])
def test_the_terrain_is_that_of_the_rules(own, symbols):
    rules = find_rules(write("mine.toml", SWAMP + own))
    suite = generate_suite("made", rules, 1, count=2, maps=2, size=(12, 8))
    assert_sound(suite)
    assert {symbol for one in suite.scenarios for symbol in one.rules.terrain} == set(symbols)


def test_a_lineup_that_comes_again_has_another_map():
    suite = generate_suite("made", CLASSIC, 1, count=25, team_size=1, all_lineups=True, maps=5)
    assert len({(one.setup.left.lineup, one.rules.map) for one in suite.scenarios}) == 25


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('map = "......"', "found only 1 different maps"),
        ('map = "TTTT"\nclasses.archer.move = 1', "a terrain that every class can enter"),
    ],
)
def test_rules_with_too_little_terrain(text, message):
    with pytest.raises(SetupError, match=message):
        generate_suite("made", find_rules(write("mine.toml", text)), 1, maps=2, team_size=1)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ('["..~..", "....."]', None),
        ('["..~..", "..#.."]', "the sides cannot reach each other"),
        ('["..s..", "..s.."]', "the sides cannot reach each other"),
        ('[".#...", "#...."]', "the left's archer on [0, 0] cannot reach any enemy"),
    ],
)
def test_who_is_cut_off(rows, expected):
    text = f"""
        rules.terrain.swamp = {{ symbol = "s", cost = 3 }}
        [[setup]]
        map = {rows}
        lineup = ["archer", "fighter"]
        left.squares = [[0, 0], [1, 1]]
    """
    assert cut_off(find_suite(write("one.toml", text)).scenarios[0]) == expected


def test_duplicates_have_the_same_map_terrain_and_abilities():
    base = SWAMP + 'map = "..s.."\n[abilities.cure]\ncost=1\nrange=1\narea=0\non="friends"\nheal=5'
    changes = ("..s..", ".s..."), ("cost = 2", "cost = 1"), ("heal=5", "heal=6"), ("", "")
    every = [find_rules(write("r.toml", base.replace(*change))) for change in (("", ""), *changes)]
    suite = generate_suite("made", every[0], 1, count=1, team_size=1)
    (one,) = suite.scenarios
    scenarios = tuple(
        replace(one, rules=rules, setup=replace(one.setup, name=str(number)))
        for number, rules in enumerate(every)
    )
    assert find_duplicates(replace(suite, scenarios=scenarios)) == [("4", "0")]
