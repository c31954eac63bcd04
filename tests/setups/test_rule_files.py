import re
from dataclasses import replace

import pytest

from arena.errors import SetupError
from arena.game import CLASSIC, UnitClass, random_setup
from arena.setups.suite import find_rules, shipped

STATS = "hp = 1\nattack = 2\ndefense = -3\nrange = 4\narea = 5\nspeed = 6\nmove = 7\n"


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "mine.toml").write_text(text, encoding="utf-8")
        return find_rules(str(tmp_path / "mine.toml"))

    return read


def test_the_classic_file_is_the_classic_rules():
    assert find_rules(str(shipped("rules")["classic"])) == CLASSIC


@pytest.mark.parametrize("name", ["corridor", "field"])
def test_shipped_variants_are_playable_on_other_boards(name):
    rules = find_rules(name)
    random_setup(rules, 1).check(rules)
    assert (rules.width, rules.height) != (6, 6)


def test_a_file_states_only_what_differs(read):
    rules = read("attack_jitter = 0\nstart_bar = [1, 2]\nrefill = [[5, 6], [3, 4], [0, 0]]")
    refill = ((5, 6), (3, 4), (0, 0))
    assert rules == replace(CLASSIC, attack_jitter=0, start_bar=(1, 2), refill=refill)


@pytest.mark.parametrize("typed", ["black_belt", "black-belt", '"Black Belt"', '" BLACK  BELT"'])
def test_changing_one_stat(read, typed):
    changed = replace(CLASSIC.classes["black_belt"], move=0)
    assert read(f"classes.{typed}.move = 0").classes == {**CLASSIC.classes, "black_belt": changed}


def test_new_classes_beside_or_instead_of_the_classic_ones(read):
    monk = {"monk": UnitClass("monk", 1, 2, -3, 4, 5, 6, 7)}
    assert read(f"[classes.Monk]\n{STATS}").classes == {**CLASSIC.classes, **monk}
    only = read(f"classic_classes = false\n[classes.archer]\n[classes.monk]\n{STATS}")
    assert only.classes == {"archer": CLASSIC.classes["archer"], **monk}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# nothing", "the file is empty"),
        ("width = 33", "width is 33, but must be from 2 to 32"),
        ("start_bar = [1]", "start_bar is [1]: list should have at least 2 items"),
        ("bar_full = 100", "start_bar is [0, 5000]"),
        ("classes.archer.speed = 0", "classes.archer.speed is 0"),
        ("classes.archer.defence = 1", "archer: unknown key 'defence'. Did you mean 'defense'?"),
        ("classes.acher.hp = 1", "Did you mean 'archer'?"),
        ("classes.monk.hp = 1", "also needs attack, defense, range, area, speed, move"),
        ("[classes.archer]\n[classes.Archer]", "'Archer' defines archer a second time"),
        ('[classes."\\u001b"]', r"the name '\x1b' must be"),
        ("classic_classes = false", "the number of classes is 0"),
    ],
)
def test_bad_rules(read, text, expected):
    with pytest.raises(SetupError, match=r"mine\.toml: .*" + re.escape(expected)):
        read(text)


def test_an_unknown_name():
    with pytest.raises(SetupError, match="Did you mean 'classic'"):
        find_rules("clasic")
