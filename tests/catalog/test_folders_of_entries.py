"""Which names mean a folder of entries, and which mean one bot of one's own."""

import zipfile
from pathlib import Path

import pytest

from arena.errors import Invalid
from arena.submissions.entries import find_field
from harness import arena, arena_json, need, refused, write
from shooters import SDK, WORDS, lay_out, lay_out_duel, shooter

pytestmark = pytest.mark.bots_in_process
BOT = shooter("True")
LEAGUE = "--games", 2, *WORDS


@pytest.fixture(autouse=True)
def duel(scratch_folder):
    need("bwrap")
    lay_out_duel()


def yardsticks(league):
    return {row["bot"]: row["yardstick"] for row in league["standings"]}


def test_a_league_takes_a_folder_of_entries_by_its_bare_name():
    lay_out({"ann.py": BOT, "ben/bot.py": BOT}, "entries")
    league = arena_json("league", "entries", "random", "--name", "x", *LEAGUE)
    assert yardsticks(league) == {"ann": False, "ben": False, "random": True}
    assert arena_json("league", "./entries", "random", "--name", "x", "--games", 4)["games"] == 12


def test_a_ladder_takes_it_too():
    lay_out({"ann.py": BOT, "ben.py": shooter("False")}, "entries")
    arena("ladder", "add", "entries", "random", *WORDS)
    ladder = arena_json("ladder", "run", "--games", 6)
    assert yardsticks(ladder) == {"ann": False, "ben": False, "random": True}


@pytest.mark.parametrize("folder", [".", "course"])
def test_a_league_file_takes_the_folder_that_is_beside_it(folder):
    lay_out({"cat.py": BOT, "dan.py": BOT}, "entries")
    lay_out({"cat.py": BOT, "dan.py": BOT}, "course/random")
    lay_out({"ann.py": BOT, "ben.py": BOT}, "course/entries")
    file = write(f"{folder}/league.toml", 'bots = ["entries", "random"]')
    expected = {"cat", "dan", "random"} if folder == "." else {"ann", "ben", "random"}
    assert set(yardsticks(arena_json("league", file, *LEAGUE))) == expected


def test_an_installed_bot_keeps_its_name_and_a_bot_of_ones_own_needs_its_path(store):
    lay_out({"ninja/ann.py": BOT, "ninja/ben.py": BOT, "mine/bot.py": BOT})
    assert find_field(store, ["ninja"], print).bots == ["ninja"]
    assert "say ./mine" in refused("league", "mine", "random")


@pytest.mark.parametrize("command", ["league ./entries random", "ladder add entries"])
def test_a_hand_in_named_bot_toml_does_not_make_the_folder_a_bot_of_ones_own(command, tmp_path):
    manifest = f"build = ['touch', '{tmp_path}/ran']\nrun = 'true'"
    lay_out({"bot.toml": manifest, "ann.py": BOT, "ben/bot.py": BOT}, "entries")
    said = refused(*command.split())
    assert "ann.py, ben" in said
    assert "say entries/bot.toml" in said
    assert "move it into a folder of its own" in said
    assert not Path("ran").exists()


def test_both_ways_out_work():
    lay_out({"bot.toml": SDK, "bot.py": BOT, "ann.py": BOT, "ben.py": BOT}, "mine")
    own = arena_json("league", "./mine/bot.toml", "random", *LEAGUE)
    assert set(yardsticks(own)) == {"mine", "random"}
    Path("mine/cat").mkdir()
    for name in "bot.toml", "bot.py":
        Path("mine", name).rename(Path("mine/cat", name))
    assert set(yardsticks(arena_json("league", "./mine", *LEAGUE))) == {"ann", "ben", "cat"}


@pytest.mark.parametrize(
    ("files", "is_one_bot"),
    [
        ({"a.py": BOT}, True),
        ({"a.py": BOT, "train.py": "", "data/x": "", "data.zip": "x.csv"}, True),
        ({"bot.py": "import a", "a.py": f"import b\n{BOT}", "b.py": BOT, "c.py": BOT}, True),
        ({"bot.toml": "run = 'python -m a'", "a.py": BOT}, True),
        ({"a.py": BOT, "b.py": BOT}, False),
        ({"a/bot.toml": "", "b/bot.py": ""}, False),
        ({"a.zip": "x/agent.py", "b.zip": "bot.toml"}, False),
        ({"bot.toml": "run = ", "a.py": BOT, "b.py": BOT}, False),
    ],
)
def test_two_other_bots_beside_a_bot_toml_look_like_entries(files, is_one_bot, store):
    lay_out({"bot.toml": SDK, "bot.py": BOT} | files, "in")
    for path in Path("in").glob("*.zip"):
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr(files[path.name], "")
    if is_one_bot:
        assert find_field(store, ["./in"], print).bots == ["./in"]
    else:
        with pytest.raises(Invalid, match="also holds other bots"):
            find_field(store, ["./in"], print)
