"""Nothing that one bot does, while it plays or between runs, stops a run for the others."""

import shutil
import signal
import sqlite3
from contextlib import closing
from pathlib import Path

from harness import (
    arena,
    arena_json,
    eventually,
    refused,
    short_games,
    start_arena,
    write,
    write_bot,
)

FIELD = ("ninja", "random", "--seed", 1, "--turn-ms", 60_000)


def test_a_bot_that_rewrites_its_data_stops_no_league_during_it_or_after():
    act = "open('memory', 'a').write('x'); os._exit(1)"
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


def test_a_ladder_that_is_killed_inside_a_group_plays_the_games_of_an_unbroken_one(tmp_path):
    stall = tmp_path / "stall"
    act = f"""
        while self.seed % 8 == 0 and os.path.exists({str(stall)!r}):
            open({str(stall)!r}, "w").write("now"); time.sleep(0.05)
        return End()
    """
    bot = write_bot("b.py", act)
    for name in "ab":
        arena("ladder", "add", bot, "offensive", *FIELD, *short_games(40), "--name", name)
    unbroken = arena_json("ladder", "run", "--name", "a", "--games", 64)["digest"]
    arena("ladder", "run", "--name", "b", "--games", 6)
    stall.touch()
    run = start_arena("ladder", "run", "--name", "b", "--games", 58, "--jobs", 1)
    eventually(stall.read_text)
    run.send_signal(signal.SIGKILL)
    run.communicate()
    stall.unlink()
    with closing(sqlite3.connect(".arena/arena.db")) as db:
        (pairs,) = db.execute("SELECT pairs FROM runs WHERE name = 'b'").fetchone()
    resumed = arena_json("ladder", "run", "--name", "b", "--games", 64 - 2 * pairs)
    assert resumed["digest"] == unbroken


def test_a_killed_freeze_leaves_nothing_once_another_is_made():
    write(".arena/bots/.tmp1/draft/files/weights.bin", "")
    arena("ladder", "add", write_bot("b.py"))
    assert not list(Path(".arena/bots").glob(".*"))
