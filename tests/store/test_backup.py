import errno
import os
import shutil
import sqlite3
import subprocess
import tarfile
import threading
from contextlib import closing
from pathlib import Path

import pytest

from arena.errors import SetupError
from arena.store.backup import back_up
from arena.store.database import Store
from arena.store.runs import create_run
from harness import ROOT, arena, arena_json, need, refused, short_games, write, write_bot


def restore(file, folder):
    os.mkdir(folder)
    with tarfile.open(file) as archive:
        archive.extractall(folder, filter="data")
    return Path(folder, ".arena")


def sql(store, query):
    with closing(sqlite3.connect(Path(store, "arena.db"))) as store:
        return store.execute(query).fetchone()[0]


@pytest.mark.bots_in_process
def test_a_restored_store_goes_on_as_the_original_does_without_the_entries(monkeypatch):
    need("tar")
    write_bot("in/a.py")
    write_bot("in/b/bot.py", "open('data.txt').close(); return End()")
    write("in/b/data.txt", "")
    flags = "--jobs", 1, *short_games(3)
    arena("ladder", "sync", "in", *flags)
    arena("league", "./in/", "--name", "cup", "--games", 2, *flags)
    done = arena_json("backup", "all.tgz")
    assert (done["runs"], done["games"], done["frozen_bots"]) == (2, 2, 2)

    def go_on():
        commands = ("ladder", "run"), ("league", "--name", "cup")
        results = [arena_json(*words, "--games", 4, "--jobs", 1) for words in commands]
        assert not any(one["forfeits"] or one["left_out"] for one in results)
        return [(one["games"], one["digest"]) for one in results]

    original = go_on()
    for folder in "in", ".arena":
        shutil.rmtree(folder)
    os.mkdir("elsewhere")
    monkeypatch.chdir("elsewhere")
    subprocess.run(["tar", "-xf", "../all.tgz"], check=True)
    assert go_on() == original


def test_a_backup_is_of_one_moment_while_the_store_is_written():
    started, stop = threading.Event(), threading.Event()

    def keep_writing():
        with Store.from_environment().create() as store:
            while not stop.wait(0.001):
                with store.transaction():
                    for _ in range(2):
                        create_run(store, None, "match", 1, {"filler": "x" * 5000})
                started.set()

    (writer := threading.Thread(target=keep_writing)).start()
    try:
        assert started.wait(60)
        backups = [back_up(Store.from_environment(), Path(f"{number}.tar")) for number in range(5)]
    finally:
        stop.set()
        writer.join()
    for number, backup in enumerate(backups):
        store = restore(backup.file, str(number))
        assert sql(store, "PRAGMA integrity_check") == "ok"
        assert sql(store, "SELECT count(*) FROM runs") == backup.runs > 0
        assert backup.runs % 2 == 0


def test_a_store_of_0_2_0_is_copied_as_it_is_with_its_releases_and_journals():
    with tarfile.open(ROOT / "tests/data/0.2.0/store.tar.xz") as archive:
        archive.extractall(filter="data")
    (journal,) = Path(".arena/tuning").glob("*.log")
    whole = journal.read_bytes()
    journal.write_bytes(whole + b'{"half a li')
    assert back_up(Store.from_environment(), Path("old.tar")).tunings == 1
    store = restore("old.tar", "new")
    assert sql(store, "PRAGMA user_version") == sql(".arena", "PRAGMA user_version") == 2
    assert (store / "tuning" / journal.name).read_bytes() == whole
    assert (store / "bots" / sql(store, "SELECT content FROM releases") / "source.json").exists()


def test_a_backup_never_harms_a_file_or_leaves_half_of_one(monkeypatch):
    assert "no store" in refused("backup", "b.tgz")
    with Store.from_environment().create():
        write("b.tgz", "mine")
    problems = {"b.tgz": "--force", ".": "folder", ".arena/b": "inside", "no/b": "cannot write"}
    for file, problem in problems.items():
        with pytest.raises(SetupError, match=problem):
            back_up(Store.from_environment(), Path(file))

    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        with pytest.raises(SetupError, match="No space"):
            back_up(Store.from_environment(), Path("b.tgz"), overwrite=True)
    assert (sorted(os.listdir()), Path("b.tgz").read_text()) == ([".arena", "b.tgz"], "mine")
    assert "tar -xf" in arena("backup", "b.tgz", "--force").stdout
    assert tarfile.is_tarfile("b.tgz")


def test_a_backup_is_private_and_can_be_unpacked_over_a_store_that_was_killed():
    with Store.from_environment().create() as store:
        create_run(store, "old", "match", 1, {})
    back_up(Store.from_environment(), Path("all.tar"))
    assert Path("all.tar").stat().st_mode & 0o077 == 0
    with Store.from_environment() as store:
        create_run(store, "new", "match", 1, {})
        shutil.copytree(".arena", "killed/.arena")  # with its log, as a kill leaves it
    with tarfile.open("all.tar") as archive:
        archive.extractall("killed", filter="data")
    assert sql("killed/.arena", "SELECT group_concat(name) FROM runs") == "old"
