"""What a newcomer reads when something goes wrong."""

import pytest

from arena.cli.output import wrapped
from harness import arena, refused, short_games, write, write_bot

pytestmark = pytest.mark.bots_in_process


def test_a_long_last_cell_goes_on_below_itself():
    rows = [["ann", "word " * 20], ["bob", ""]]
    lines = list(wrapped(["Entrant", "Detail"], rows, 49))
    assert [first for first, _ in lines] == ["ann", "", "", "bob"]
    assert max(len(last) for _, last in lines) <= 40
    assert " ".join(last for _, last in lines).split() == ["word"] * 20


def test_a_league_of_entries_that_stops_names_the_way_on():
    write_bot("class/ann.py")
    write_bot("class/bob.py")
    write("class/cat.py", "raise ValueError('no weights')")
    assert "With --skip-broken" in refused("league", "class", "--no-sandbox")


def test_a_broken_hand_in_is_told_its_cause_once():
    write_bot("class/ann.py")
    write("class/cat.py", "raise ValueError('no weights')")
    arena("ladder", "sync", "class", "--no-sandbox", *short_games())
    told = arena("show", "ladder", "--bot", "cat").stdout
    assert told.count("could not start") == 1
    assert "|     |" not in told
    assert arena("ladder", "show").stdout.startswith("Ladder\n")


def test_debug_tells_the_recorded_fault():
    bot = write_bot("wild.py", "return Attack(-5, -5)")
    arena("match", bot, bot, "--games", 2, "--name", "m")
    told = arena("debug", "m/0", write_bot("calm.py"), "--turn", 0).stdout
    assert "cannot attack [-5, -5]" in told
