"""Nothing that one bot does, while it plays or between runs, stops a run for the others."""

import shutil
from pathlib import Path

import pytest

from arena.competitions.ladder.play import play_ladder
from arena.competitions.ladder.settings import LadderSettings
from harness import (
    arena,
    arena_json,
    refused,
    short_games,
    write,
    write_bot,
)
from stopping import stop_after

pytestmark = pytest.mark.bots_in_process

FIELD = ("ninja", "random", "--seed", 1, "--turn-ms", 60_000)


def test_a_bot_that_rewrites_its_data_stops_no_league_during_it_or_after():
    act = "open('memory', 'a').write('x'); 1 / 0"
    write_bot("b/bot.py", act)
    write("b/memory", "")
    league = ("league", "./b", *FIELD, *short_games(), "--name", "x")
    arena(*league, "--games", 2)
    assert "plays from a copy" in arena(*league, "--games", 4).stderr
    shutil.rmtree("b")
    assert arena_json("league", "--name", "x", "--games", 6)["games"] == 18


def test_a_bot_that_no_longer_starts_is_benched_once_the_league_is_told_to_skip_it(tmp_path):
    bot = write_bot("b.py", top=f"assert not os.path.exists({str(tmp_path / 'sulk')!r})")
    league = ("league", bot, *FIELD, *short_games(), "--name", "x")
    arena(*league, "--games", 2)
    Path("sulk").touch()
    assert "--skip-broken" in refused(*league, "--games", 8)
    summary = arena_json(*league, "--games", 8, "--skip-broken")
    assert ([one["bot"] for one in summary["left_out"]], summary["games"]) == (["b"], 8)


def test_a_ladder_goes_on_without_a_damaged_bot_and_takes_it_back_when_mended():
    bot = write_bot("b.py")
    arena("ladder", "add", bot, *FIELD, *short_games())
    next(Path(".arena/bots").rglob("b.py")).write_text("")
    summary = arena_json("ladder", "run", "--games", 4)
    assert summary["games"] == 4
    assert "has been changed" in summary["left_out"][0]["reason"]
    assert "already" in refused("ladder", "add", bot)
    summary = arena_json("ladder", "run", "--games", 8)
    assert summary["left_out"] == []
    assert all(row["games"] for row in summary["standings"])


def test_a_ladder_that_is_stopped_inside_a_group_plays_the_games_of_an_unbroken_one(context):
    for name in "ab":
        arena(
            "ladder", "add", write_bot("b.py"), "offensive", *FIELD, *short_games(), "--name", name
        )
    unbroken = arena_json("ladder", "run", "--name", "a", "--games", 40)["digest"]
    arena("ladder", "run", "--name", "b", "--games", 6)
    stop_after(14, play_ladder, context, 34, LadderSettings(name="b"))
    resumed = arena_json("ladder", "run", "--name", "b", "--games", 20)
    assert resumed["digest"] == unbroken


def test_a_killed_freeze_leaves_nothing_once_another_is_made():
    write(".arena/bots/.tmp1/draft/files/weights.bin", "")
    arena("ladder", "add", write_bot("b.py"))
    assert not list(Path(".arena/bots").glob(".*"))
