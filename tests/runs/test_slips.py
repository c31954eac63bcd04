"""Slips that people make when they type a command."""

import os
from pathlib import Path

import pytest

from arena import api
from harness import arena, arena_json, refused, short_games, write, write_bot


@pytest.mark.bots_in_process
def test_a_challenger_from_the_folder_of_entries_does_not_play_itself():
    write_bot("class/ann.py")
    write_bot("class/bob.py")
    gauntlet = ("league", "./class/", "--gauntlet", "./class/ann.py", "--games", 2)
    summary = arena_json(*gauntlet, *short_games(2))
    assert sorted(row["bot"] for row in summary["standings"]) == ["ann", "bob"]


@pytest.mark.bots_in_process
def test_files_that_are_not_entries_are_named():
    write_bot("class/ann.py")
    write("class/bob.zip", "")
    write("class/.DS_Store", "")
    warnings = arena("league", "./class/", "random", "--games", 2, *short_games(2)).stderr
    assert "bob.zip" in warnings
    assert "DS_Store" not in warnings


@pytest.mark.parametrize("path", ["~no-such-user/class", "./" + "a" * 300], ids=["home", "long"])
def test_an_impossible_path_is_refused(path):
    assert "no such file or folder" in refused("league", path, "random")


def test_a_name_that_resumes_nothing_is_pointed_out():
    assert "no run named 'sprnig'" in refused("league", "--name", "sprnig", "--startup-ms", 1)


def test_a_trace_never_overwrites_a_bot():
    bot = write_bot("ann.py")
    source = Path(bot).read_text()
    assert "would overwrite" in refused("league", "--trace", bot, "random", "ninja", "--games", 2)
    assert Path(bot).read_text() == source


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_trace_that_cannot_be_written_says_why():
    assert "No space left" in refused("match", "random", "ninja", "--trace", "/dev/full")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.bots_in_process
def test_an_export_that_cannot_be_written_says_why():
    arena("match", "random", "random", "--games", 2, "--name", "m", *short_games(2))
    assert "it is a folder" in refused("export", "m", "--output", ".")
    full = arena("export", "m", "--output", "/dev/full", status=4).stderr
    assert full == "Error: cannot write: No space left on device.\n"


@pytest.mark.bots_in_process
def test_the_api_takes_paths_and_a_lone_name():
    write_bot("class/ann.py")
    write_bot("class/bob.py")
    summary = api.league(Path("class"), games=2, rules=Path(short_games(2)[1]))
    assert (summary["games"], summary["turns"]) == (2, 4)
    with pytest.raises(api.SetupError, match="no bot is named 'randum'"):
        api.regress("ninja", opponents="randum")


def test_the_api_names_the_near_keyword():
    with pytest.raises(api.SetupError, match="Did you mean 'games'"):
        api.match("random", "random", gmes=2)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('build = "make && make test"', 'Write ["sh", "-c", "make && make test"]'),
        ("options.depth = [1]", "'depth' is [1], but must be a number, text, true or false"),
    ],
)
def test_a_slip_in_bot_toml_is_explained(line, message):
    write("ann/bot.toml", f'run = "./ann"\n{line}')
    assert message in refused("match", "./ann", "random")


@pytest.mark.bots_in_process
def test_a_memory_limit_without_the_sandbox_is_pointed_out():
    match = ("match", "random", "random", "--games", 2, *short_games(2))
    assert "without --sandbox" in arena(*match, "--memory-mb", 200).stderr


@pytest.mark.bots_in_process
def test_a_mended_entry_is_told_why_it_stays_out():
    league = ("league", "./late.py", "random", "random", "--skip-broken", "--name", "x")
    arena(*league, "--games", 2, *short_games(2))
    write_bot("late.py")
    assert "even if mended" in arena(*league).stderr
