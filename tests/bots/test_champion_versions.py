"""One installed name in several versions, through the real command."""

import sqlite3
from contextlib import closing

import pytest

from arena.catalog.finder import Finder
from arena.store.database import Store
from harness import arena, arena_json, refused, short_games, write, write_bot


def find(text):
    return Finder(Store.from_environment(), pytest.fail).find(text)


def test_the_name_alone_is_the_last_version_and_each_is_listed():
    listed = {bot["name"]: bot["version"] for bot in arena_json("bots")["bots"]}
    assert (listed["champion"], listed["champion@1.0"]) == ("3.0", "1.0")
    assert find("champion").identity == find("champion@3.0").identity == "champion@3.0"
    assert find("champion@1.0").identity == "champion@1.0"
    assert find("champion@1.0").built_in


def test_both_versions_play_with_no_release():
    summary = arena_json(
        "match",
        "champion",
        "champion@1.0",
        "--games",
        2,
        "--turn-ms",
        0,
        "--jobs",
        1,
        *short_games(),
    )
    assert (summary["bots"], summary["forfeits"]) == (["champion", "champion@1.0"], [])


@pytest.mark.bots_in_process
def test_a_run_goes_on_with_the_version_that_the_name_meant_when_it_began():
    flags = "--seed", 1, "--turn-ms", 0, "--jobs", 1, *short_games()
    whole = arena_json("match", "champion@2.0:work=20", "random", "--games", 4, *flags)
    arena("match", "champion@2.0:work=20", "random", "--games", 2, "--name", "old", *flags)
    with closing(sqlite3.connect(".arena/arena.db")) as db, db:
        db.execute("UPDATE entrants SET details = replace(details, '@2.0:', ':')")
    resumed = arena_json("match", "champion:work=20", "random", "--games", 4, "--name", "old")
    assert resumed["digest"] == whole["digest"]


def test_an_unknown_version_is_refused_with_the_installed_ones():
    assert "champion@1.0" in refused("match", "champion@1.1", "random")


@pytest.mark.bots_in_process
def test_a_release_wins_over_an_installed_version():
    assert find("ninja@1.0").built_in
    gate = "--opponent", "random", "--setups", "smoke", "--policy", "strict", "--jobs", 1
    arena("release", "ninja", "--version", "1.0", *gate)
    released = find("ninja@1.0")
    assert not released.built_in
    assert released.identity == released.content


@pytest.mark.bots_in_process
def test_a_ladder_keeps_its_built_in_bot_when_a_release_takes_that_name():
    def digest(name):
        return arena_json("ladder", "run", "--name", name, "--games", 4, "--jobs", 1)["digest"]

    for name in ("before", "after"):
        arena("ladder", "add", "tactician", "random", "--seed", 1, "--name", name)
    before = digest("before")
    gate = "--opponent", write_bot("idle.py"), "--setups", "smoke", "--policy", "strict"
    write("tactician.py", "from arena_bots.offensive import Offensive\nclass Mine(Offensive): pass")
    arena("release", "./tactician.py", "--version", "1.0", *gate, "--jobs", 1)
    assert not find("tactician@1.0").built_in
    assert digest("after") == before
    final = arena_json("league", "--from", "after", "--format", "knockout", "--games", 2)
    assert final["winner"] == "tactician"


@pytest.mark.alone
def test_on_the_clock_it_is_never_late():
    flags = ("--games", 2, "--turn-ms", 150, "--jobs", 1, "--seed", 1)
    assert arena_json("match", "champion:clock=true", "random", *flags)["wins"] == 2
