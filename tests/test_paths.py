"""Paths in a bot's output count from its own folder, whichever machine stored them."""

from pathlib import Path

import pytest

from arena.paths import short_paths, without_folders
from arena.referee.launch import Launch, as_authored, cannot_start

HASH = "0a" * 32


@pytest.mark.parametrize(
    ("bot", "path", "short"),
    [
        ("./class/ann", "/home/t/class/ann/src/ann/bot.py", "src/ann/bot.py"),
        ("../class/ann/bot.toml", "/home/t/class/ann/src/bot.py", "src/bot.py"),
        ("/home/t/class/ann/", "/home/t/class/ann/src/bot.py", "src/bot.py"),
        ("./class/ann.py", "/home/t/class/ann.py", "ann.py"),
        ("", f"/home/t/.arena/bots/{HASH}/files/src/bot.py", "src/bot.py"),
        ("", f"/srv/store/builds/{HASH[:16]}/{HASH[:32]}/src/main.rs", "src/main.rs"),
        ("", "/bot/src/bot.py", "src/bot.py"),
        ("", "/home/t/.venv/lib/python3.12/site-packages/numpy/core.py", "numpy/core.py"),
        ("", "/home/t/conda/lib/python3.13/json/decoder.py", "json/decoder.py"),
        ("", "/home/t/arena/arena/sdk/session.py", "arena/sdk/session.py"),
        ("", "/home/t/.venv/bin/python3", "python3"),
    ],
)
def test_a_path_counts_from_its_bot_or_its_package(bot, path, short):
    for shorten in (short_paths, without_folders):
        assert shorten(f"at f ({path}:3) {path}", bot) == f"at f ({short}:3) {short}"
    if not bot.startswith("/"):
        spaced = path.replace("/t/", "/My Documents/")
        assert short_paths(f"No such file: '{spaced}'", bot) == f"No such file: '{short}'"


def test_for_an_entrant_any_other_path_is_only_a_name():
    assert without_folders("read '/mnt/Class of 26/x.bin', /mnt/t/y.bin") == "read 'x.bin', y.bin"


def test_the_stores_folder_is_found_even_with_a_space_and_no_quotes():
    store = Path("/home/My Documents/.arena")
    assert short_paths(f"at {store}/bots/{HASH}/files/src/bot.py", store=store) == "at src/bot.py"
    assert without_folders("at /home/My Documents/class/x.bin", store=store) == "at x.bin"


def test_what_is_no_absolute_path_stays():
    text = "3 / 4 and/or 1/2, lib/python3.12/x.py, https://example.org/site-packages/x"
    assert short_paths(text, "./ann") == without_folders(text, "./ann") == text


def test_only_a_bot_of_ones_own_keeps_this_machines_paths():
    python, sdk = "/home/t/.venv/bin/python", "/home/t/src/arena/sdk/bot.py"
    own = Launch((python, "/copy/bot.py"), "/copy", paths=(("/copy/", "/home/t/mine/"),))
    assert as_authored(own, f"{sdk} /copy/bot.py") == f"{sdk} /home/t/mine/bot.py"
    handed_in = Launch(own.command, "/copy", paths=(("/copy/", ""),))
    told = str(cannot_start(handed_in, "/copy/run is missing", as_authored(handed_in, sdk)))
    assert "command: python bot.py\n" in told
    assert ("/copy" in told, "/home" in told) == (False, False)
