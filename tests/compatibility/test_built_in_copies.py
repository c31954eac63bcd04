"""An older store's frozen copy of a built-in bot plays as the installed one, unless it differs."""

import shutil
import sqlite3
import tarfile
from contextlib import closing
from dataclasses import replace

import pytest

from arena.catalog.finder import Finder
from arena.catalog.frozen import find_frozen, freeze
from arena.catalog.plugins import installed_bots, versioned
from arena.store.built_in_copies import built_in_copied_as
from arena.store.entrants import list_entrants
from arena.store.runs import get_run
from harness import ROOT, arena_json, refused, short_games, write

pytestmark = pytest.mark.bots_in_process
RANDOM = "17f70a96ccfec15255399275d455bf646588ba859cfda3621b07eab24ac0e3ce"


@pytest.fixture(autouse=True)
def _unpacked(scratch_folder):
    with tarfile.open(ROOT / "tests/data/0.2.0/store.tar.xz") as archive:
        archive.extractall(filter="data")


def digest(bot):
    result = arena_json("match", bot, "ninja", "--games", 2, "--seed", 1, *short_games())
    assert result["forfeits"] == []
    return result["digest"]


def test_a_ladders_copies_are_the_installed_versions_under_their_old_hashes(store):
    for entrant in list_entrants(store, get_run(store, "ladder")):
        bot = Finder(store, print).find(entrant.text)
        assert (bot.built_in, bot.identity) == (True, entrant.content)
        assert versioned(bot.spec) == f"{entrant.name}@{entrant.version}"
    assert digest(f"random@{RANDOM[:12]}") == digest("random@1.0")


def test_every_built_in_bot_of_that_release_is_known_by_its_hash(store):
    copy = find_frozen(store, RANDOM)
    for spec in installed_bots(print).values():
        if versioned(spec) not in ("sparring@1.0", "champion@3.0") and "arena_bots" in spec.target:
            assert built_in_copied_as(replace(copy, main=spec.target).content()) == versioned(spec)


def test_a_release_of_a_built_in_bot_needs_no_run_to_tell_what_it_is(store):
    with closing(sqlite3.connect(store.file)) as db, db:
        db.execute("PRAGMA foreign_keys = ON")
        db.execute("DELETE FROM runs")
        row = "random", "7.0", RANDOM, "2026-01-01T00:00:00+00:00", '{"attack_first": 0.0}', "{}"
        db.execute("INSERT INTO releases VALUES (NULL, ?, ?, ?, ?, ?, ?)", row)
    assert Finder(store, print).find("random@7.0").built_in
    assert digest("random@7.0") == digest("random:attack_first=0.0")


def test_a_copy_that_a_developer_had_edited_is_never_replaced(store, tmp_path):
    stock = find_frozen(store, RANDOM)
    shutil.copytree(stock.root, tmp_path / "edited")
    write("edited/arena_bots/random.py", "class Random: ...")
    content = freeze(store, replace(stock, root=tmp_path / "edited"))
    bot = Finder(store, print).find(f"random@{content[:12]}")
    assert (bot.built_in, bot.source.root) == (False, store.root / "bots" / content / "files")
    write(stock.root / "arena_bots/random.py", "")
    assert "has been changed" in refused("match", f"random@{RANDOM[:12]}", "ninja")
