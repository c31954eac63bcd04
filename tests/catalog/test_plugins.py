"""Broken plugins. tests/packaging installs a sound one with pip."""

import sys

import pytest

from harness import arena, short_games, write

HOOK = "from arena.sdk import BotSpec, hookimpl\n@hookimpl\ndef {}():\n    return {}\n"
IMPOSTOR = "[BotSpec(name='random', version='9', target='broken:Bot')]"


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("import nothing_here", "nothing_here"),
        ("raise SystemExit(1)", "SystemExit"),
        (HOOK.format("arena_bot", "[]"), "arena_bot"),
        ("def arena_bots(): return []", "@hookimpl"),
        (HOOK.format("arena_bots", "['mine']"), "BotSpec"),
        (HOOK.format("arena_bots", IMPOSTOR), "second bot named 'random'"),
    ],
)
@pytest.mark.bots_in_process
def test_a_broken_plugin_is_named_and_the_other_bots_work(tmp_path, source, words, monkeypatch):
    write("site/broken.py", source)
    write("site/aaa-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: aaa\nVersion: 1\n")
    write("site/aaa-1.dist-info/entry_points.txt", "[atb_arena]\nbad = broken\n")
    monkeypatch.syspath_prepend(tmp_path / "site")
    done = arena("match", "random", "ninja", "--games", 2, *short_games(2))
    sys.modules.pop("broken", None)
    assert "Warning: the plugin 'bad' of aaa" in done.stderr
    assert words in done.stderr
    assert "2 games" in done.stdout
