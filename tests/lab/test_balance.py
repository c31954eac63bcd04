import json
import signal
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given

from any_rules import examples, scenarios
from arena import sim
from arena.cli import main
from arena.game import CLASSIC, Dice, Game, Setup, Team
from arena.setups.choice import find_suite
from arena.setups.suite import find_rules
from harness import arena, arena_json, write

pytest.importorskip("pymoo", reason="needs the extra `balance`")

from arena.balance.classes import strengths
from arena.balance.effort import Effort, Sample
from arena.setups.writing import write_rules
from arena.sim.dealing import play_games

QUICK = "--seed", 1, "--games", 100, "--generations", 2
UNEVEN = """
    classic_classes = false
    width = 5
    [classes.assassin]
    [classes.archer]
"""
DEEP = """
    classic_classes = false
    fog = true
    map = ["..T...", "...#*."]
    classes.archer = { luck = 90, sight = 5 }
    classes.bomber = { mp = 4, sight = 3, abilities = ["fire"] }
    abilities.fire = { cost = 2, range = 3, area = 1, on = "enemies", power = 70 }
"""


def run(*args, status):
    """In this process, which has loaded the simulator already."""
    handlers = {one: signal.getsignal(one) for one in (signal.SIGINT, signal.SIGTERM)}
    result = CliRunner().invoke(main, ["balance", *map(str, args)])
    for one, handler in handlers.items():
        signal.signal(one, handler)
    assert result.exit_code in ((0, 1) if status is None else (status,)), result.output
    return result.output


def test_dealt_games_go_as_games_that_the_rules_set_up():
    left, right, count = ("archer", "fighter"), ("assassin", "bomber"), 1500
    row = [sorted(CLASSIC.classes).index(name) for name in left + right]
    dealt = play_games(CLASSIC, np.tile(row, (count, 1)), 2, 1)
    dice, ends = Dice(2), []
    for _ in range(count):
        here, there = (dice.sample(CLASSIC.deploy_squares(side), 2) for side in ("left", "right"))
        game = Game(CLASSIC, Setup(Team(left, here), Team(right, there)), dice.draw())
        position = sim.from_state(game.state, dice.draw())
        sim.play_offensive(position, CLASSIC.turn_limit)
        hp = position["units"]["hp"]
        ends.append((sim.winner(position), position["turn"], hp[:2].sum(), hp[2:4].sum()))
    for ours, theirs in zip(dealt, np.array(ends).T, strict=True):
        assert abs(ours.mean() - theirs.mean()) <= 4 * theirs.std() * (2 / count) ** 0.5 + 0.002


@examples(25)
@given(scenarios())
def test_any_rules_can_be_measured_and_written(scenario):
    rules, _ = scenario
    assert strengths(rules, Sample(30, 1)).mean() == pytest.approx(0.5)
    write_rules(rules, 'a "quoted" text', Path("any.toml"), overwrite=True)
    assert find_rules("any.toml") == rules


def test_twins_are_equal_and_a_giant_is_stronger():
    archer = CLASSIC.classes["archer"]
    kinds = {name: replace(archer, name=name) for name in "abc"}
    assert strengths(replace(CLASSIC, classes=kinds), Sample(3000, 1)) == pytest.approx(
        [0.5] * 3, abs=0.04
    )
    kinds["b"] = replace(kinds["b"], hp=3000)
    assert strengths(replace(CLASSIC, classes=kinds), Sample(600, 1))[1] > 0.9


def test_the_check_has_games_of_its_own():
    effort = Effort(1, 100, 1)
    assert len({effort.search.seed, effort.final.seed, effort.check.seed}) == 3


def test_classes_end_in_balance_in_the_file():
    flags = "--rules", write("uneven.toml", UNEVEN), "--games", 400, "--generations", 3
    report = arena_json("balance", "classes", "fair.toml", *flags, "--seed", 1)
    assert report["reached"]
    assert report["classes"][0]["before"] < 0.4
    found = find_rules("fair.toml")
    assert found.width == 5
    assert strengths(found, Sample(8000, 99)) == pytest.approx([0.5, 0.5], abs=0.055)
    for row in report["classes"]:
        for stat, change in row["changes"].items():
            assert getattr(found.classes[row["class"]], stat) == change["after"]


def test_balanced_classes_stay_as_they_are():
    kinds = {name: replace(CLASSIC.classes["archer"], name=name) for name in "ab"}
    write_rules(replace(CLASSIC, classes=kinds), "", Path("twins.toml"), overwrite=False)
    run("classes", "out.toml", "--rules", "twins.toml", *QUICK, "--tolerance", 15, status=0)
    assert find_rules("out.toml") == find_rules("twins.toml")


@pytest.mark.bots_in_process
def test_an_encounter_keeps_its_bounds_and_can_be_played():
    flags = "--party", "Black Belt, archer", "--monster", "Ogre", "--turns", "20:60", "--seed", 1
    flags += "--bound", "hp=300:900", "--bound", "area=0", "--games", 200, "--generations", 8
    report = arena_json("balance", "encounter", "ogre.toml", *flags)
    assert report["after"]["wins_in_range"] >= 0.9
    assert report["after"]["hp_left"] < 0.5
    rules = find_rules("ogre.toml")
    ogre = rules.classes["ogre"]
    assert 300 <= ogre.hp == report["after"]["stats"]["hp"] <= 900
    assert ogre.area == 0
    (scenario,) = find_suite(report["suite"]).scenarios
    assert (scenario.rules, scenario.setup.left.lineup) == (rules, ("black_belt", "archer"))
    arena("match", "offensive", "ninja", "--setups", report["suite"], "--games", 2, "--jobs", 1)


@pytest.mark.parametrize(
    "args",
    [
        ("encounter", "--turns", "1:2", "--bound", "hp=5000"),
        ("classes", "--vary", "defense", "--tolerance", 1),
    ],
)
def test_a_miss_is_said_and_a_seed_repeats(args):
    first = run(*args, "out.toml", *QUICK, status=1)
    assert "NOT reached" in first
    assert run(*args, "out.toml", *QUICK, "--force", status=1).endswith(first[-400:])


def report_of(*args):
    """Whether so short a search reaches its target is not the point."""
    output = run(*args, *QUICK, "--json", status=None)
    return json.loads(output[output.index("{") :])


def test_classes_keep_their_mechanics_and_get_no_luck_unasked():
    report = report_of("classes", "out.toml", "--rules", write("deep.toml", DEEP))
    rules = find_rules("deep.toml")
    changed = {
        row["class"]: replace(
            rules.classes[row["class"]], **{k: v["after"] for k, v in row["changes"].items()}
        )
        for row in report["classes"]
    }
    assert find_rules("out.toml") == replace(rules, classes=changed)
    assert changed["bomber"].luck == 0


def test_luck_alone_can_level_two_classes():
    archer = CLASSIC.classes["archer"]
    kinds = {"a": replace(archer, name="a"), "b": replace(archer, name="b", attack=39)}
    write_rules(replace(CLASSIC, classes=kinds), "", Path("two.toml"), overwrite=False)
    weak, _ = report_of("classes", "out.toml", "--rules", "two.toml", "--vary", "luck")["classes"]
    assert weak["before"] + 0.05 < weak["after"]
    assert 0 < find_rules("out.toml").classes["a"].luck <= 25


def test_a_monster_keeps_its_abilities_and_its_luck_is_searched():
    flags = "--rules", write("deep.toml", DEEP), "--force"
    report = report_of("encounter", "out.toml", *flags, "--party=bomber", "--monster=archer")
    assert report["bounds"]["luck"] == [45, 100]
    flags += "--party=archer", "--monster=bomber", "--bound=luck=10:20"
    report, rules = report_of("encounter", "out.toml", *flags), find_rules("deep.toml")
    monster = replace(rules.classes["bomber"], **report["after"]["stats"])
    assert 10 <= monster.luck <= 20
    wanted = replace(rules, classes={**rules.classes, "bomber": monster})
    assert find_rules("out.toml") == find_suite("out-suite.toml").scenarios[0].rules == wanted
    assert "knows where to look" in run("encounter", "out.toml", *flags, *QUICK, status=None)


def test_a_monster_with_every_stat_fixed_is_only_measured():
    fixed = [f"--bound={one}" for one in ("hp=300", "attack=30", "defense=15", "speed=30")]
    run("encounter", "out.toml", "--monster", "bomber", *fixed, "--turns=1:99", *QUICK, status=0)
    assert find_rules("out.toml") == CLASSIC


@pytest.mark.parametrize("name", ["out.toml", "out-suite.toml"])
def test_nothing_is_overwritten_unasked(name):
    write(name, "mine")
    assert f"{name} exists" in run("encounter", "out.toml", status=2)
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [(name, "mine")]


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--party=archr", "Did you mean 'archer'"),
        ("--party=,", "--party is 0"),
        ("--monster=archer", "in the party too"),
        ("--count=9", "--count is 9"),
        ("--turns=80:40", "'80:40'"),
        ("--bound=atack=3", "Did you mean 'attack'"),
        ("--bound=hp=0:9", "hp is 0"),
        ("--bound=luck=0:101", "luck is 101"),
        ("--bound=hp", "LOW:HIGH"),
        ("--wins=101", "--wins is 101"),
        ("--seed=-1", "--seed is -1"),
    ],
)
def test_bad_input(flag, message):
    assert message in run("encounter", "out.toml", flag, status=2)
    assert not list(Path().iterdir())


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pymoo", None)
    assert "the extra `balance`" in run("classes", "out.toml", status=2)
