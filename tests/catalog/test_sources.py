import shutil
from pathlib import Path

import pytest

from arena.catalog.frozen import find_frozen, freeze
from arena.catalog.sources import command_source, file_source, folder_source
from arena.errors import SetupError
from harness import write


def test_a_file_brings_the_neighbours_that_it_imports():
    write("bot.py", "import os, first\nfrom pack.deep import x")
    for name in ("second.py", "unused.py", "pack/deep.py", "pack/weights.bin", "log.txt"):
        write(name, "")
    write("first.py", "def f():\n    import second, bot")
    files = file_source(Path("bot.py").resolve()).files
    assert files == ("bot.py", "first.py", "pack/deep.py", "pack/weights.bin", "second.py")


def test_a_folders_hash_follows_its_files_not_its_place_or_its_litter():
    write("a/bot.toml", "")
    write("a/src/x.c", "1")
    before = folder_source(Path("a").resolve(), ["out/"]).content()
    shutil.move("a", "b")
    for name in (".git/HEAD", "run.log", "out/x", "env/pyvenv.cfg"):
        write(f"b/{name}", "")
    assert folder_source(Path("b").resolve(), ["out/"]).content() == before
    write("b/src/x.c", "2")
    assert folder_source(Path("b").resolve(), ["out/"]).content() != before


def test_a_command_is_its_scripts_and_not_its_logs():
    words = ["node", write("bot.js", ""), write("moves.txt", "")]
    assert command_source(words, Path.cwd()).files == ("./bot.js",)


def test_a_frozen_copy_keeps_run_bits_and_refuses_links_that_leave():
    Path(write("a/run", "")).chmod(0o755)
    Path("a/same").symlink_to("run")
    source = folder_source(Path("a").resolve(), [])
    assert freeze(source) == source.content()
    assert (find_frozen(source.content()).root / "same").stat().st_mode & 0o100
    Path("a/out").symlink_to("../secret")
    with pytest.raises(SetupError, match="link out of"):
        freeze(folder_source(Path("a").resolve(), []))
