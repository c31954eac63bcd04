import re
import subprocess
import sys
from pathlib import Path

import pytest

from arena.errors import SetupError
from arena.game import CLASSIC, Setup, Team, random_setup
from arena.game.dice import derive_seed
from arena.setups.choice import find_suite
from arena.setups.suite import find_rules

DUEL = '[[setup]]\nlineup = ["archer"]\n'
PAIR = '[[setup]]\nname = "duo"\nlineup = ["archer", "bomber"]\n'


@pytest.fixture
def read(tmp_path):
    def read(text, rules=None):
        (tmp_path / "mine.toml").write_text(text, encoding="utf-8")
        return find_suite(str(tmp_path / "mine.toml"), rules)

    return read


def test_a_worker_and_the_usual_suite_import_nothing_heavy():
    code = (
        "import sys, arena.execution.worker\n"
        "from arena.setups.choice import find_suite\n"
        "find_suite(); find_suite('random', 'classic')\n"
        "print({'pydantic', 'numpy', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_random_setups_follow_the_rules_and_the_seed():
    scenario, field = find_suite("random", "field").scenario(0, 3), find_rules("field")
    assert scenario.rules == field
    assert scenario.setup == random_setup(field, derive_seed(0, "setup", 3))


def test_the_example_suite():
    suite = find_suite("example")
    assert (suite.name, suite.seed, suite.rules) == ("example", 1, CLASSIC)
    assert suite.scenario(0, 4).setup == Setup(
        Team(("assassin", "black_belt"), ((1, 1), (1, 4)), (9000, 9000)),
        Team(("archer", "archer", "bomber"), ((5, 0), (5, 5), (4, 3))),
        "outnumbered",
    )
    assert suite.scenarios[2].rules.classes["bomber"].area == 2


def test_the_placement_suite_leaves_every_square_to_the_bots():
    setups = [scenario.setup for scenario in find_suite("placement").scenarios]
    assert len({setup.left.lineup for setup in setups}) == 10
    assert all(setup.left == setup.right and setup.left.squares is None for setup in setups)


def test_class_spellings_and_default_names(read):
    suite = read(DUEL + '[[setup]]\nlineup = ["Black Belt", "black-belt"]')
    team = Team(("black_belt", "black_belt"))
    assert suite.scenarios[1].setup == Setup(team, team, "2")


def test_where_rules_come_from(read, tmp_path):
    (tmp_path / "wide.toml").write_text("width = 20")
    text = f'rules = "wide.toml"\n{DUEL}{DUEL}rules = "corridor"\n{DUEL}rules.height = 2'
    boards = [(s.rules.width, s.rules.height) for s in read(text).scenarios]
    assert boards == [(20, 6), (9, 3), (6, 2)]
    assert [s.rules for s in read(text, rules="classic").scenarios] == [CLASSIC] * 3


def test_setups_must_fit_the_rules_that_replace_theirs():
    with pytest.raises(SetupError, match=r"'face to face' \(under --rules\): right .* \[4, 2\]"):
        find_suite("example", "field")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", "a suite needs at least one [[setup]]"),
        ("seed = -1\n" + DUEL, "seed is -1"),
        ("rules = 3\n" + DUEL, "rules is 3"),
        ('rules = "feild"\n' + DUEL, "rules: there is no rule set named 'feild'"),
        (PAIR + "rules.widht = 3", "setup 'duo': rules: unknown key 'widht'"),
        (PAIR + "rules.width = 99", "setup 'duo': rules: width is 99"),
        (PAIR + "left.sqares = []", "setup 'duo': left: unknown key 'sqares'"),
        (PAIR + "left.squares = [[0, 0], [0, 0]]", "setup 'duo': left has two units on [0, 0]"),
        (DUEL + "right.squares = [[3, 0]]", "setup 1: right has a unit on [3, 0], outside"),
        (DUEL + 'left.squares = [[0, "a"]]', "setup 1: left.squares[0][1] is 'a'"),
        (DUEL + "left.squares = []", "setup 1: left has 0 squares for 1 units"),
        (DUEL + "left.bars = [10000]", "setup 1: a bar on the left is 10000"),
        (DUEL + 'left.lineup = ["archer"]', "setup 1: left has two lineups"),
        ('[[setup]]\nleft.lineup = ["archer"]', "setup 1: right has no lineup"),
        ('[[setup]]\nlineup = ["Acher"]', "setup 1: left has the unknown class 'Acher'. Did you"),
        (PAIR + PAIR, "setup 'duo': an earlier setup is named 'duo' too"),
        (DUEL + 'name = "a\\nb"', r"setup 'a\nb': a name must be"),
    ],
)
def test_bad_suites(read, text, expected):
    with pytest.raises(SetupError, match=re.escape(f"mine.toml: {expected}")):
        read(text)


def test_an_unknown_name():
    with pytest.raises(SetupError, match="Did you mean 'random'"):
        find_suite("randon")


def test_the_examples_in_the_manual(read, tmp_path):
    manual = (Path(__file__).parents[2] / "docs/02-rules.md").read_text(encoding="utf-8")
    rules, suite = re.findall(r"```toml\n(.*?)```", manual, re.DOTALL)
    (tmp_path / "monks.toml").write_text(rules, encoding="utf-8")
    assert read(suite).scenarios[0].setup.right.lineup == ("monk", "archer")
    text = 'rules = "monks.toml"\n[[setup]]\nlineup = ["bomber"]'
    assert read(text).mechanics == ["terrain", "abilities", "fog"]
