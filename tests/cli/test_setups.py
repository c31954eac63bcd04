import sys
from pathlib import Path

import pytest

from arena.setups.choice import find_suite
from harness import arena, arena_json, refused, write, write_bot

MIXED = """
    seed = 5
    [[setup]]
    name = "mirror"
    lineup = ["assassin"]
    left.squares = [[1, 2]]
    right.squares = [[4, 2]]
    [[setup]]
    name = "lopsided"
    left.lineup = ["archer"]
    right.lineup = ["black_belt", "assassin", "assassin"]
    [[setup]]
    name = "archers"
    lineup = ["archer"]
    left.squares = [[0, 0]]
    right.squares = [[5, 5]]
"""


def test_list_and_show():
    counts = {row["suite"]: row["count"] for row in arena_json("setups", "list")["suites"]}
    assert counts["regression-1"] == 70
    assert "variety-1" in arena("setups", "list").stdout
    drawn = arena("setups", "show", write("mixed.toml", MIXED)).stdout
    assert " 2  .   L0  .   .   R1  .\n" in drawn
    assert " 5  ?   ?   .   .   ?   ?\n" in drawn
    assert "R3 assassin placed by its bot" in drawn
    (shown,) = arena_json("setups", "show", "smoke", "raiders")["setups"]
    assert shown["setup"]["name"] == "raiders"
    assert "raiders" in refused("setups", "show", "smoke", "raider")
    assert "no fixed setups" in refused("setups", "show", "random")


def test_generate_repeats_from_its_seed_and_overwrites_only_if_asked():
    command, path = ("setups", "generate", "a.toml", "--rules", "field"), Path("a.toml")
    seed = arena_json(*command)["seed"]
    first = path.read_text()
    assert "--force" in refused(*command)
    assert path.read_text() == first
    arena(*command, "--force", "--seed", seed ^ 1)
    assert find_suite("a.toml").scenarios[0].rules.width == 10
    assert path.read_text().partition("[[setup]]")[2] != first.partition("[[setup]]")[2]
    arena(*command, "--force", "--seed", seed)
    assert path.read_text() == first


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("a.toml --count 0", "--count is 0"),
        ("a.toml --team-size 7 --rules corridor", "from 1 to 6"),
        ("a.toml --all-lineups --count 9", "35 lineups"),
        ("a.toml --no-squares --team-size 1", "only 5 different"),
        ("a", "must end in .toml"),
        ("absent/a.toml", "its folder does not exist"),
    ],
)
def test_generate_refuses(args, message):
    assert message in refused("setups", "generate", *args.split())
    assert not list(Path().iterdir())


def test_check_reports_every_file():
    one = '[[setup]]\nlineup = ["archer", "bomber"]\n'
    other_rules = one + "rules.classes.archer.hp = 1\n"
    twice = write("twice.toml", one + other_rules + '[[setup]]\nlineup = ["bomber", "archer"]\n')
    assert "setup '3' repeats '1'" in arena("setups", "check", twice).stderr
    bad = write("bad.toml", one.replace("archer", "archr"))
    first, second = arena_json("setups", "check", bad, twice, status=1)["suites"]
    assert "archr" in first["error"]
    assert (second["error"], second["duplicates"]) == (None, [{"setup": "3", "repeats": "1"}])


def verdicts(analysis):
    return [row["verdict"] for row in analysis["setups"]]


@pytest.mark.bots_in_process
def test_analyse_drops_only_the_unfair_setup():
    command = "setups", "analyse", write("mixed.toml", MIXED), "--name", "study", "--jobs", 1
    early = arena(*command, "offensive", "--rounds", 2)
    assert "3 of 3 setups have too few pairs" in early.stderr
    analysis = arena_json(*command, "--rounds", 20, "--output", "open.toml")
    assert verdicts(analysis) == ["open", "right", "open"]
    assert (analysis["games"], analysis["seed"], analysis["setups"][1]["right"]) == (120, 5, 20)
    whole, kept = find_suite("mixed.toml"), find_suite("open.toml")
    assert (kept.scenarios, kept.seed) == (whole.scenarios[::2], 5)
    assert "right decides" in arena(*command).stdout


@pytest.mark.bots_in_process
def test_forfeits_do_not_count_against_a_setup():
    act = "if state.actor.side == 'left':\n    return Move((99, 99))\nreturn End()"
    suite = write("one.toml", '[[setup]]\nlineup = ["archer"]\n')
    analysis = arena_json("setups", "analyse", suite, write_bot("bad.py", act), "--rounds", 1)
    (row,) = analysis["setups"]
    assert (row["verdict"], row["forfeited"], row["right"]) == ("untested", 1, 0)


def test_analyse_needs_no_extra(monkeypatch):
    for name in [name for name in sys.modules if name.startswith(("arena.balance", "pymoo"))]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "pymoo", None)
    monkeypatch.setattr("arena.balance", None, raising=False)  # so that it is put back
    assert "--rounds is 0" in refused("setups", "analyse", "smoke", "--rounds", 0)


def test_analyse_refuses_to_overwrite_before_it_plays():
    suite = write("mixed.toml", MIXED)
    assert "own input" in refused("setups", "analyse", suite, "--output", suite, "--force")
    assert "--force" in refused("setups", "analyse", suite, "--output", write("mine.toml", "#"))
    assert arena_json("runs")["runs"] == []


@pytest.mark.bots_in_process
def test_generated_maps_are_shown_checked_and_analysed():
    rules = write("foggy.toml", "fog = true")
    flags = "--rules", rules, "--maps", 2, "--size", "8x5", "--count", 2, "--seed", 1
    assert "2 setups on 2 maps" in arena("setups", "generate", "a.toml", *flags).stdout
    drawn = arena("setups", "show", "a.toml").stdout
    assert "(8×5, custom rules with terrain, fog)" in drawn
    assert "*  flag (goal)" in drawn
    assert not arena("setups", "check", "a.toml").stderr
    bot = write_bot("still.py", "return []")
    arena("setups", "analyse", "a.toml", bot, "--rounds", 1, "--jobs", 1, "-o", "b.toml")
    assert find_suite("b.toml").scenarios == find_suite("a.toml").scenarios


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--size 8x8", "needs --maps"),
        ("--maps 0", "--maps is 0"),
        ("--maps 3 --count 2", "each of the 3 maps needs a setup"),
        ("--maps 1 --size 8", "such as 12x8"),
        ("--maps 1 --size 3x8", "is 3, but must be a whole number from 4 to 32"),
        ("--maps 1 --size 8x1", "--team-size is 3"),
    ],
)
def test_bad_flags_for_maps(flags, message):
    assert message in refused("setups", "generate", "a.toml", *flags.split())


def test_check_warns_of_sides_that_cannot_meet():
    suite = write("apart.toml", '[[setup]]\nlineup = ["fighter"]\nmap = "..#.."')
    assert "the sides cannot reach each other" in arena("setups", "check", suite).stderr
    (row,) = arena_json("setups", "check", suite)["suites"]
    assert [one["setup"] for one in row["cut_off"]] == ["1"]
