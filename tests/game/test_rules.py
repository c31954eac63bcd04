import math
import re
from dataclasses import astuple, replace
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena import codec
from arena.game import CLASSIC, Game, RulesError, Setup, Team, damage, random_setup

FIGHTER = CLASSIC.classes["fighter"]
RIGHT = Team(("archer",), ((5, 5),))


def test_the_manual_states_the_classic_rules():
    manual = (Path(__file__).parents[2] / "docs/02-rules.md").read_text(encoding="utf-8")
    for kind in CLASSIC.classes.values():
        assert "| `{}` | {} | {} | {} | {} | {} | {} | {} |".format(*astuple(kind)) in manual
    for key in codec.dump_rules(CLASSIC).keys() - {"classes"}:
        value = str(getattr(CLASSIC, key)).replace("(", "[").replace(")", "]")
        assert f"| `{key}` | {value} |" in manual


@pytest.mark.parametrize(
    ("attacks", "defense", "expected"),
    [
        ([69, 70, 71], 45, [48, 48, 49]),
        ([44, 45, 46], 15, [38, 39, 40]),
        ([30], -50, [40]),
        ([3, 5], 100, [2, 3]),  # half up, not half to even
        ([-1, 0, 1], 1000, [1, 1, 1]),
    ],
)
def test_damage(attacks, defense, expected):
    assert [damage(attack, defense) for attack in attacks] == expected


@settings(derandomize=True, deadline=None)
@given(st.integers(-(10**6), 2 * 10**6), st.integers(-200, 200) | st.integers(-(10**6), 10**6))
def test_damage_is_exact(attack, defense):
    m = Fraction(100, 100 + defense) if defense >= 0 else 2 - Fraction(100, 100 - defense)
    assert damage(attack, defense) == max(1, math.floor(attack * m + Fraction(1, 2)))


@pytest.mark.parametrize(
    ("value", "key", "allowed", "refused"),
    [
        (CLASSIC, "width", 32, 33),
        (CLASSIC, "height", 32, 33),
        (CLASSIC, "height", 1, 0),
        (CLASSIC, "deploy_columns", 3, 4),
        (CLASSIC, "start_bar", (0, 9999), (0, 10_000)),
        (CLASSIC, "start_bar", (1, 1), (2, 1)),
        (CLASSIC, "refill", ((0, 9999),) * 3, ((0, 10_000),) * 3),
        (CLASSIC, "attack_jitter", 0, -1),
        (CLASSIC, "inactive_limit", 1, 0),
        (CLASSIC, "turn_limit", 100_000, 100_001),
        (FIGHTER, "hp", 1_000_000, 1_000_001),
        (FIGHTER, "hp", 1, 0),
        (FIGHTER, "speed", 1, 0),
    ],
)
def test_limits(value, key, allowed, refused):
    replace(value, **{key: allowed})
    with pytest.raises(RulesError, match=key):
        replace(value, **{key: refused})


def test_at_most_32_classes():
    classes = {f"c{n}": replace(FIGHTER, name=f"c{n}") for n in range(33)}
    with pytest.raises(RulesError, match="classes is 33, but must be from 1 to 32"):
        replace(CLASSIC, classes=classes)


@pytest.mark.parametrize(
    ("left", "why"),
    [
        (Team(()), "units on the left is 0"),
        (Team(("archer",) * 9), "units on the left is 9"),
        (Team(("monk",)), "unknown class 'monk'"),
        (Team(("archer",)), "has not been placed"),
        (Team(("archer",), ((2, 0),)), "[2, 0], outside its deploy columns"),
        (Team(("archer",) * 2, ((0, 0), (0, 0))), "two units on [0, 0]"),
        (Team(("archer",), ((0, 0),), (1, 2)), "2 bars for 1 units"),
    ],
)
def test_bad_setups(left, why):
    with pytest.raises(RulesError, match=re.escape(why)):
        Game(CLASSIC, Setup(left, RIGHT), 0)


def test_a_team_needs_room():
    with pytest.raises(RulesError, match="hold only 2"):
        Setup(Team(("archer",) * 3), RIGHT).check(replace(CLASSIC, height=1))


def test_ids_count_from_the_left_and_units_start_whole():
    left = Team(("bomber", "fighter"), ((1, 0), (0, 3)))
    units = Game(CLASSIC, Setup(left, RIGHT), 0).state.units
    assert [(u.id, u.side, u.hp, u.square) for u in units] == [
        (0, "left", 300, (1, 0)),
        (1, "left", 500, (0, 3)),
        (2, "right", 300, (5, 5)),
    ]


def test_random_setups_share_a_lineup_and_use_every_class_and_square():
    setups = [random_setup(CLASSIC, seed) for seed in range(500)]
    assert all(s.left.lineup == s.right.lineup and len(s.left.lineup) == 3 for s in setups)
    names = [name for setup in setups for name in setup.left.lineup]
    assert all(250 < names.count(name) < 350 for name in CLASSIC.classes)
    for side, columns in ("left", (0, 1)), ("right", (4, 5)):
        used = {square for setup in setups for square in setup.team(side).squares}
        assert used == {(x, y) for x in columns for y in range(6)}
