import shutil
from pathlib import Path

import pytest

from arena.catalog.finder import Finder
from arena.catalog.frozen import find_frozen, freeze
from arena.catalog.sources import command_source, file_source, list_files
from arena.errors import SetupError
from harness import write, write_bot


def test_a_file_brings_the_neighbours_that_it_imports():
    write("bot.py", "import os as system, first\nfrom pack.deep import x")
    for name in ("second.py", "unused.py", "pack/deep.py", "pack/weights.bin", "log.txt"):
        write(name, "")
    write("first.py", "def f():\n    x = 1; import second, bot")
    files = file_source(Path("bot.py").resolve()).files
    assert files == ("bot.py", "first.py", "pack/deep.py", "pack/weights.bin", "second.py")


def test_a_folders_hash_follows_its_files_not_its_place_or_its_litter():
    write("a/bot.toml", "")
    write("a/src/x.c", "1")
    hashes = [list_files(Path("a").resolve(), "", ["out/"]).content()]
    shutil.move("a", "b")
    for name in (".git/HEAD", "run.log", "out/x", "env/pyvenv.cfg", "arena-releases.toml"):
        write(f"b/{name}", "")
    for name in "out/y", "src/x.c", ".book":
        write(f"b/{name}", "2")
        hashes.append(list_files(Path("b").resolve(), "", ["out/"]).content())
    assert [hashes.index(one) for one in hashes] == [0, 0, 2, 3]


def test_a_command_is_its_scripts_and_not_its_logs():
    words = ["node", write("bot.js", ""), write("moves.txt", "")]
    assert command_source(words, Path.cwd()).files == ("./bot.js",)


def test_a_frozen_copy_keeps_run_bits_and_links_and_holds_what_a_link_out_leads_to(store):
    Path(write("a/run", "")).chmod(0o755)
    write("common/weights", "1")
    for name, target in {"same": "run", "out": "../common", "up": ".."}.items():
        Path("a", name).symlink_to(target)
    source = list_files(Path("a").resolve())
    assert source.files == ("out/weights", "run", "same")
    assert freeze(store, source) == source.content()
    root = find_frozen(store, source.content()).root
    assert (root / "same").is_symlink()
    assert (root / "same").stat().st_mode & 0o100
    assert not (root / "out").is_symlink()
    with pytest.raises(SetupError, match="link out of"):
        list_files(Path("a").resolve(), confined=True)


def room_taken():
    statuses = [path.lstat() for path in Path(".arena").rglob("*")]
    return sum({one.st_ino: one.st_size for one in statuses}.values())


def test_large_files_are_stored_once_whatever_else_changes_and_old_snapshots_go(store):
    size = 3_000_000
    for version in range(7):
        write_bot("mine/bot.py", top=f"# {version}")
        if not version:
            Path("mine/weights").write_bytes(b"w" * size)
        source = Finder(store, print).find("./mine").source
    freeze(store, source)
    assert size < room_taken() < 1.2 * size
    assert len(list(Path(".arena/snapshots").rglob("bot.py"))) == 4


def test_an_edit_that_keeps_a_large_files_size_and_date_is_seen(store):
    write_bot("mine/bot.py")
    contents = set()
    for byte in b"a", b"b", b"a":
        with open("mine/weights", "wb") as file:
            file.write(byte * 500_000)
        shutil.copystat("mine/bot.py", "mine/weights")
        for _ in range(3):
            bot = Finder(store, print).find("./mine")
        assert (bot.source.root / "weights").read_bytes()[:1] == byte
        contents.add(bot.content)
    assert len(contents) == 2
