"""A hand-in is a stranger's in every command. A bot that is named by its path is one's own."""

import os
import shlex
import shutil
import sys
import tarfile
from pathlib import Path

import pytest

from arena import api, testing
from arena.referee.sandbox import require_bubblewrap
from downloads import save, zip_of
from harness import arena, arena_json, need, note_the_environment, refused, write_bot
from shooters import SDK, WORDS, lay_out, lay_out_duel, shooter

pytestmark = pytest.mark.worker_in_process
FLAGS = *WORDS, "--jobs", 1
HEIR = "from arena_bots.offensive import Offensive\nclass Mine(Offensive):\n    pass\n"


@pytest.fixture(autouse=True)
def marks(scratch_folder, tmp_path):
    """Lists, and forgets, the bots and builds that have run outside the sandbox."""
    need("bwrap")
    lay_out_duel()
    (folder := tmp_path / "marks").mkdir()
    for name, path in {"ann": "class/ann.py", "ben": "class/ben/bot.py", "mine": "mine.py"}.items():
        lay_out({path: shooter(f"open('{folder}/{name}', 'w')")})
    lay_out({"class/ben/bot.toml": SDK + f"build = ['sh', '-c', 'touch {folder}/build; true']"})

    def taken():
        names = sorted(os.listdir(folder))
        for name in names:
            (folder / name).unlink()
        return names

    return taken


@pytest.mark.parametrize(
    "command",
    ["entries class", "league class/ --games 2", "ladder sync class", "ladder add class/"],
)
def test_a_folder_of_entries_is_confined_unless_the_sandbox_is_given_up(command, marks):
    arena(*command.split(), *FLAGS)
    assert marks() == []
    shutil.rmtree(".arena")
    arena(*command.split(), *FLAGS, "--no-sandbox")
    assert marks() == ["ann", "ben", "build"]


def test_ones_own_bot_beside_hand_ins_is_not_confined_unless_asked(marks):
    league = "league", "class/", "./mine.py", "--games", 2, *FLAGS
    for flags, free in ([], ["mine"]), (["--sandbox"], []), (["--hide-built-ins"], []):
        arena(*league, *flags)
        assert marks() == free


def test_a_frozen_hand_in_stays_confined_in_every_command_and_from_a_backup(marks):
    arena("ladder", "sync", "class", *FLAGS, "--no-sandbox")
    versions = arena_json("ladder", "run", "--games", 2, "--jobs", 1)["versions"]
    ann, ben = (version["frozen"] for version in versions)
    arena("backup", "all.tar")
    shutil.rmtree(".arena")
    with tarfile.open("all.tar") as archive:
        archive.extractall(filter="data")
    marks()
    arena("debug", "ladder/0", ann, "--turn", 0)
    arena("delete", "ladder")
    arena("match", ann, ben, "--games", 2, *FLAGS)
    arena("check", ann, "--turn-ms", 60_000)
    arena("regress", ben, "--opponent", "./idle.py", "--policy", "strict", *FLAGS, status=1)
    arena("ladder", "add", ann, ben, *FLAGS)
    arena("ladder", "run", "--games", 2)
    assert "is a hand-in" in refused("release", ann, "--version", 1)
    with pytest.raises(api.SetupError, match="never in this process"):
        testing.play(ann, "random")
    assert marks() == []


def test_a_league_goes_on_confined_after_a_move_and_so_does_its_final(marks, monkeypatch):
    arena("league", "class/", "--name", "x", "--games", 2, *FLAGS)
    os.mkdir("moved")
    for name in ".arena", "class":
        shutil.move(name, "moved")
    monkeypatch.chdir("moved")
    arena("league", "--name", "x", "--games", 4)
    arena("league", "--format", "knockout", "--from", "x", "--games", 2, "--extra-pairs", 0)
    assert marks() == []


def test_the_command_that_repeats_a_forfeit_keeps_the_sandbox(marks):
    write_bot("class/cat.py", "1 / 0")
    forfeits = arena_json("league", "class/", "--games", 2, *FLAGS)["forfeits"]
    again = arena_json(*shlex.split(forfeits[0]["command"])[1:])
    assert (len(again["forfeits"]), marks()) == (2, [])


def test_a_hand_in_cannot_extend_a_built_in_bot_unless_they_are_shown():
    lay_out({"heirs/jo.py": HEIR})
    (row,) = arena_json("entries", "heirs", *FLAGS, status=1)["entries"]
    assert "It uses a built-in bot" in row["detail"]
    arena("entries", "heirs", *FLAGS, "--show-built-ins")


def test_a_ladder_remembers_that_they_are_shown_and_nobody_forfeits_before_that():
    lay_out({"class/jo.py": HEIR})
    arena("ladder", "add", "./idle.py", *FLAGS)
    arena("ladder", "sync", "class", "--no-sandbox")

    def play(*flags):
        result = arena_json("ladder", "run", "--games", 6, "--jobs", 1, *flags)
        assert result["forfeits"] == []
        return result, next(row["games"] for row in result["standings"] if row["bot"] == "jo")

    result, games = play()
    [absent] = result["left_out"]
    assert (absent["bot"], games) == ("jo", 0)
    assert "--show-built-ins" in absent["reason"]
    assert play("--show-built-ins")[1] > 0
    assert play()[0]["left_out"] == []


def test_a_hand_in_that_failed_is_tried_again_when_the_conditions_change():
    lay_out({"class/jo.py": HEIR})
    assert arena_json("ladder", "sync", "class", *FLAGS)["broken"] == ["jo"]
    assert arena_json("ladder", "sync", "class", "--show-built-ins")["joined"] == ["jo"]


def test_trust_frees_what_was_added_to_a_ladder_but_not_what_it_follows(marks):
    arena("ladder", "add", "class/", "--name", "own", *FLAGS)
    arena("ladder", "sync", "class", "--name", "contest", *FLAGS)
    assert arena("trust", "class").stdout.endswith("on: own.\n")
    for name, free in ("contest", []), ("own", ["ann", "ben", "build"]):
        arena("ladder", "run", "--name", name, "--games", 2, "--jobs", 1)
        assert marks() == free


def test_a_zip_in_a_zip_plays_by_its_path_as_it_does_in_a_contest(marks):
    save("team.zip", {"inner.zip": zip_of({"bot.py": Path("class/ann.py").read_text()})})
    assert arena_json("match", "./team.zip", "./idle.py", "--games", 2, *FLAGS)["forfeits"] == []
    assert marks() == []


def test_one_hand_in_so_far_is_still_a_hand_in(marks):
    shutil.rmtree("class/ben")
    lay_out({"class/README.md": "", "class/cat.pdf": ""})
    arena("ladder", "add", "class/", *FLAGS)
    assert marks() == []


@pytest.mark.bots_in_process
def test_a_seed_is_secret_once_a_hand_in_joins():
    arena("ladder", "add", "./mine.py", "./idle.py", *FLAGS)
    assert arena_json("ladder", "show")["seed"] is not None
    arena("ladder", "sync", "class")
    assert arena_json("ladder", "show")["seed"] is None


@pytest.mark.parametrize(
    "command", ["entries class", "league class/ --skip-broken", "ladder sync class"]
)
def test_without_bubblewrap_the_refusal_names_remedy_and_flag(command, marks, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent))
    note_the_environment()
    require_bubblewrap.cache_clear()
    said = refused(*command.split())
    assert "apt install bubblewrap" in said
    assert "--no-sandbox" in said
    assert (marks(), arena_json("runs")["runs"]) == ([], [])
