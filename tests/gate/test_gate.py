"""`arena regress` and `arena release`, on duels that are over in a few turns."""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from harness import arena, arena_json, need, refused, write, write_bot

DUELS = """
    seed = 7
    rules = { turn_limit = 6 }
    [[setup]]
    name = "level"
    lineup = ["archer"]
    left.squares = [[1, 0]]
    right.squares = [[4, 0]]
    [[setup]]
    name = "low"
    lineup = ["archer"]
    left.squares = [[1, 5]]
    right.squares = [[4, 5]]
"""
SHOOTS = """
self.turns = getattr(self, "turns", 0) + 1
return [Attack(*state.enemies[0].square), End()] if self.turns <= SHOTS else End()
"""


def archer(shots, path="archer.py"):
    """The more shots it takes, the stronger it is."""
    return write_bot(path, SHOOTS, top=f"SHOTS = {shots}")


@pytest.fixture
def gate():
    write("ci/duels.toml", DUELS)
    write_bot("ci/idle.py")
    return "--config", write("ci/gate.toml", "setups = 'duels.toml'\nopponents = ['idle.py']")


def verdicts(summary):
    return {row["bot"]: row["verdict"] for row in summary["opponents"]}


@pytest.mark.bots_in_process
def test_the_whole_story(gate):
    gate = *gate, "--bounds", 0, 200  # wide, so that few games settle it
    done = arena("release", archer(2), "--version", "1.0", *gate)
    assert "references alone" in done.stdout
    assert "Released archer@1.0" in done.stdout

    worse = arena_json("release", archer(1), "--version", "1.1", *gate, status=1)
    assert verdicts(worse) == {"archer@1.0": "fail", "idle": "pass"}
    assert worse["released"] is None
    assert [one["setup"] for one in worse["regressions"]] == ["level", "low"]
    regression = worse["regressions"][0]
    assert "hits" in regression["baseline_choice"]
    assert "does nothing" in regression["candidate_choice"]
    for command, who in zip(regression["commands"], ("baseline", "candidate"), strict=True):
        assert regression[f"{who}_choice"] in arena(*shlex.split(command)[1:]).stdout
    assert "What got worse" in arena("show", worse["name"]).stdout

    same = arena("release", archer(2), "--version", "1.1", *gate, status=1)
    assert "move for move" in same.stdout
    assert "never overwritten" in refused("release", archer(3), "--version", "1.0", *gate)

    better = arena_json("release", archer(3), "--version", "1.2", *gate)
    assert (better["released"], better["baseline"]) == ("archer@1.2", "archer@1.0")
    match = ("archer@1.0", "--setups", "ci/duels.toml", "--games", 4, "--seed", 1)
    before = arena_json("match", "archer.py", *match)
    Path("archer.py").unlink()
    arena("delete", better["name"])
    assert arena_json("match", "archer@1.2", *match)["digest"] == before["digest"]
    history = arena_json("releases", "archer")["releases"]
    assert [one["version"] for one in history] == ["1.0", "1.2"]
    assert history[1]["evidence"]["digest"] == better["digest"]
    assert "Did you mean 'archer@1.2'" in refused("match", "archer@1.2.0", "random")


@pytest.mark.bots_in_process
def test_the_default_gate_meets_all_six_references_on_the_suites_seed():
    first, again = (arena_json("regress", "ninja", "--max-games", 2, status=3) for _ in range(2))
    assert list(verdicts(first).values()) == ["inconclusive"] * 6
    assert (first["suite"], first["baseline"]) == ("regression-1", None)
    assert first["digest"] == again["digest"]


@pytest.mark.bots_in_process
def test_more_games_take_an_inconclusive_gate_to_the_unbroken_result(gate):
    regress = ("regress", archer(2), "--baseline", archer(1, "old.py"), "--bounds", 0, 200, *gate)
    arena(*regress, "--max-games", 10, "--name", "x", status=3)
    assert "--policy" in refused(*regress, "--name", "x", "--policy", "ratchet")
    resumed = arena_json("regress", "archer.py", "--name", "x", "--max-games", 400, "--jobs", 1)
    assert resumed["digest"] == arena_json(*regress)["digest"]


@pytest.mark.bots_in_process
def test_a_loss_to_a_reference_is_compared_with_the_baselines_game(gate):
    flags = ("--baseline", archer(3, "old.py"), "--opponent", archer(2, "rival.py"), *gate)
    summary = arena_json("regress", archer(1), *flags, "--policy", "strict", status=1)
    against_rival = [one for one in summary["regressions"] if one["opponent"] == "rival"]
    assert len(against_rival) == 2
    bots = arena_json("replay", against_rival[0]["baseline_game"])["bots"]
    assert {bot["bot"] for bot in bots.values()} == {"old", "rival"}


@pytest.mark.bots_in_process
def test_strict_passes_a_sweep(gate):
    flags = ("--baseline", archer(1, "old.py"), "--policy", "strict", *gate)
    assert [row["games"] for row in arena_json("regress", archer(2), *flags)["opponents"]] == [4, 4]


@pytest.mark.bots_in_process
def test_a_forfeit_fails_the_candidate_and_proves_nothing_for_it(gate):
    crasher = write_bot("crasher.py", "1 / 0")
    summary = arena_json("regress", crasher, "--baseline", archer(1), *gate, status=1)
    assert "ZeroDivisionError" in summary["reasons"][0]
    assert any("Forfeits" in one["candidate_choice"] for one in summary["regressions"])
    flags = "--baseline", crasher, "--bounds", 0, 400, *gate  # each forfeit costs a new process
    summary = arena_json("regress", "archer.py", *flags, status=3)
    assert verdicts(summary) == {"crasher": "inconclusive", "idle": "pass"}
    assert "the opponent forfeited" in summary["opponents"][0]["reason"]


@pytest.mark.bots_in_process
def test_a_lost_test_position_fails_the_gate(gate):
    flags = ("--baseline", "offensive", "--positions", "tactics-1", "--max-games", 2, *gate)
    summary = arena_json("regress", write_bot("b.py"), *flags, status=1)
    assert summary["positions"]["lost"]
    assert summary["positions"]["lost"][0] in summary["reasons"][-1]


def git(*args):
    identity = ("-c", "user.name=test", "-c", "user.email=test@localhost")
    return subprocess.check_output(["git", *identity, *args], text=True)


def as_folder(shots):
    archer(shots, "bots/mine/main.py")
    write("bots/mine/run.sh", f"#!/bin/sh\nexec {sys.executable} -m arena.sdk main.py\n")
    Path("bots/mine/run.sh").chmod(0o755)
    write("bots/mine/bot.toml", "name = 'archer'\nrun = './run.sh'")
    return "./bots/mine"


def as_file(shots):
    write("bots/shots.py", f"SHOTS = {shots}")
    return write_bot("bots/archer.py", SHOOTS, top="from shots import SHOTS")


def as_plugin(shots):
    hook = "[BotSpec(name='archer', version='0', target='archers.main:Mine')]"
    write(
        "bots/archers/__init__.py",
        f"from arena.sdk import *\narena_bots = hookimpl(lambda: {hook})",
    )
    write("bots/archers-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: archers\nVersion: 1\n")
    write("bots/archers-1.dist-info/entry_points.txt", "[atb_arena]\narchers = archers\n")
    archer(shots, "bots/archers/main.py")
    return "archer"


@pytest.mark.parametrize(
    "form", [pytest.param(as_file, marks=pytest.mark.bots_in_process), as_folder, as_plugin]
)
def test_every_form_has_git_baselines_and_releases(gate, form, monkeypatch):
    need("git")
    if form is as_plugin:
        monkeypatch.setenv("PYTHONPATH", str(Path("bots").absolute()))
        monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    form(1)
    git("init", "-q")
    git("add", "bots")
    git("commit", "-qm", "One shot")
    bot = form(2)
    status = git("status", "--porcelain", "bots")
    flags = ("--baseline", "git:HEAD", "--policy", "strict", "--jobs", 1, *gate)
    summary = arena_json("release", bot, "--version", "2", *flags)
    assert verdicts(summary) == {"git:HEAD": "pass", "idle": "pass"}
    assert git("status", "--porcelain", "bots", ":!*arena-releases.toml") == status
    shutil.rmtree("bots")
    duel = ("match", "archer@2", "ci/idle.py", "--setups", "ci/duels.toml", "--games", 2)
    assert arena_json(*duel)["wins"] == 2


@pytest.mark.bots_in_process
def test_a_gate_goes_on_only_against_the_same_revision_and_rules(gate):
    need("git")
    git("init", "-q")
    git("add", archer(1))
    git("commit", "-qm", "One shot")
    again = "regress", archer(2), "--name", "x"
    assert "no such revision" in refused(*again, "--baseline", "git:--absent", *gate)
    rules = write("rules.toml", "turn_limit = 4")
    arena(*again, *gate, "--baseline", "git:HEAD", "--rules", rules, "--max-games", 2, status=3)
    for games, flags in enumerate([(), ("--baseline", "git:HEAD"), ("--rules", rules), gate], 2):
        result = arena_json(*again, *flags, "--max-games", 2 * games, status=3)
        assert (result["baseline"], result["turns"]) == ("git:HEAD", 16 * games)
    assert "--rules classic is not what" in refused(*again, "--rules", "classic")
    git("commit", "-qam", "Two shots")
    assert "--baseline is archer@" in refused(*again, "--baseline", "git:HEAD")


def test_bad_releases_are_refused_before_any_game(gate):
    assert "--version" in refused("release", archer(1), "--version", "../1", *gate)
    assert "bot.toml" in refused("release", "cmd:true", "--version", "1", *gate)
    assert "cannot write" in refused("regress", "archer.py", "--junit", "no/such.xml")
    assert arena_json("runs")["runs"] == []
