"""The store's format, and the commands that read it."""

import csv
import io
import json
import sqlite3
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from arena.store import database
from arena.store.database import Store
from arena.store.migrations import MIGRATIONS
from arena.store.runs import create_run
from harness import ROOT, arena, arena_json, note_the_environment, raw_bot, refused, write


def sql(statement):
    with closing(sqlite3.connect(".arena/arena.db", isolation_level=None)) as store:
        return store.execute(statement).fetchall()


@pytest.fixture
def version_1():
    write(".arena/arena.db", "")
    Path(".arena/arena.db").write_bytes((ROOT / "tests/data/store-1.db").read_bytes())
    return json.loads((ROOT / "tests/data/store-1.json").read_text())


@pytest.mark.bots_in_process
def test_a_version_1_store_opens_whole_and_goes_on(version_1):
    shown = arena_json("show", "kept")
    for key in ("seed", "games", "turns", "digest", "cross_table", "by_side", "by_lineup"):
        assert shown[key] == version_1[key]
    assert sql("PRAGMA user_version") == [(len(MIGRATIONS),)]
    assert sql("PRAGMA journal_mode") == [("wal",)]
    arena("replay", "kept/5", "--verify")
    assert "ZeroDivisionError" in arena("replay", "crashed/0").stdout
    longer = arena_json("league", "--name", "kept", "--games", 6)
    fresh = ("league", "random", "offensive", "ninja", "--games", 6, "--seed", shown["seed"])
    assert longer["digest"] == arena_json(*fresh)["digest"]


def test_a_newer_format_is_refused_untouched(version_1):
    sql("PRAGMA user_version = 99")
    before = Path(".arena/arena.db").read_bytes()
    assert "format 99" in refused("runs")
    assert Path(".arena/arena.db").read_bytes() == before


def test_a_migration_that_fails_changes_nothing(version_1, monkeypatch):

    def failing(db, _root):
        db.execute("DROP TABLE faults")
        db.execute("NONSENSE")

    monkeypatch.setattr(database, "MIGRATIONS", (*MIGRATIONS, failing))
    with pytest.raises(sqlite3.OperationalError), Store.from_environment() as store:
        store.create()
    assert sql("PRAGMA user_version") == [(1,)]
    assert sql("SELECT count(*) FROM faults") == [(2,)]


def test_damage_gets_a_clear_error(version_1):
    sql("UPDATE replays SET digest = x'00'")
    assert "damaged" in refused("replay", "kept/0")
    write(".arena/arena.db", "not a database" * 100)
    assert "damaged" in refused("runs")


@pytest.mark.bots_in_process
def test_reading_makes_no_store_and_arena_home_moves_it(monkeypatch):
    assert "no runs" in arena("runs").stdout
    monkeypatch.setenv("ARENA_HOME", "some/where")
    note_the_environment()
    together = threading.Barrier(3)

    def race(_):
        with Store.from_environment() as store:
            together.wait()
            create_run(store, None, "match", 1, {})

    with ThreadPoolExecutor(3) as racers:
        list(racers.map(race, range(3)))
    assert {run["name"] for run in arena_json("runs")["runs"]} == {f"match-{n}" for n in (1, 2, 3)}
    assert not Path(".arena").exists()
    monkeypatch.setenv("ARENA_HOME", write("a-file", ""))
    note_the_environment()
    assert "ARENA_HOME" in refused("match", "ninja", "random")


@pytest.mark.bots_in_process
def test_the_longest_classic_games_take_under_3_kb():
    sizes = []
    for games in 2, 22:  # the difference leaves out what an empty store takes
        arena("match", "random", "random", "--games", games, "--seed", 1, "--name", "m")
        sizes.append(Path(".arena/arena.db").stat().st_size)
    assert 0 < (sizes[1] - sizes[0]) / 20 < 3000


@pytest.mark.bots_in_process
def test_totals_and_filters_agree_with_the_games():
    league = ("league", "random", "ninja", "offensive", "--setups", "example", "--seed", 2)
    summary = arena_json(*league, "--games", 8, "--name", "x")
    games = arena_json("games", "x")["games"]
    wins = Counter(
        (game[game["winner"]], game["winner"]) for game in games if game["winner"] != "draw"
    )
    assert +Counter({(r["bot"], r["side"]): r["wins"] for r in summary["by_side"]}) == wins
    by_lineup = Counter()
    for game in arena_json("games", "x", "--bot", "ninja", "--outcome", "win")["games"]:
        lineup = arena_json("replay", game["game"])["setup"][game["winner"]]["lineup"]
        by_lineup["+".join(sorted(lineup))] += 1
    rows = [row for row in summary["by_lineup"] if row["bot"] == "ninja"]
    assert +Counter({row["lineup"]: row["wins"] for row in rows}) == by_lineup
    for row in summary["standings"]:
        assert 0 < row["median_ms"] <= row["worst_ms"]
        lost = arena_json("games", "x", "--bot", row["bot"], "--outcome", "loss")
        assert lost["total"] == row["losses"]
    assert "--bot" in refused("games", "x", "--outcome", "win")


def test_games_filter_by_fault(version_1):
    assert arena_json("games", "crashed", "--fault")["total"] == 2
    assert arena_json("games", "crashed", "--fault", "timeout")["total"] == 0
    assert arena_json("games", "crashed", "--fault", "crash", "--bot", "random")["total"] == 0


def test_delete_takes_one_run_and_all_that_is_its_own(version_1):
    assert "Did you mean 'kept'" in refused("delete", "crashed", "kep")
    arena("delete", "kept")
    assert [run["name"] for run in arena_json("runs")["runs"]] == ["crashed"]
    for table, rows in {"replays": 2, "games": 2, "pairs": 1, "entrants": 2}.items():
        assert sql(f"SELECT count(*) FROM {table}") == [(rows,)]


def test_exports_keep_a_formula_as_text():
    bot = raw_bot("hello", "answer['name'] = '=1+1'")
    summary = arena_json("league", bot, "random", "--games", 2, "--name", "';--")
    rows = list(csv.DictReader(io.StringIO(arena("export", "';--").stdout)))
    assert [row["left"] for row in rows] == ["'=1+1", "random"]
    assert "'=1+1" in arena("export", "';--", "--standings").stdout
    arena("export", "';--", "-o", "out.json")
    exported = json.loads(Path("out.json").read_text())
    assert (exported["digest"], exported["played"][0]["left"]) == (summary["digest"], "=1+1")
