"""The command that repeats a forfeit, when the cause lies in the games before it."""

import shlex

import pytest

from harness import arena, arena_json, short_games, write_bot

HOARDS = """
if self not in KEPT:
    KEPT.append(self)
assert len(KEPT) < 4
return End()
"""


@pytest.mark.parametrize(
    "run",
    [
        ("match", "random", "--games", 6, "--first-pair", 5),
        pytest.param(
            ("league", "random", "offensive", "--games", 2), marks=pytest.mark.bots_in_process
        ),
    ],
)
def test_a_fault_in_the_fourth_game_of_a_process_says_so_and_repeats(run):
    bot = write_bot("hoarder.py", HOARDS, top="KEPT = []")
    summary = arena_json(run[0], bot, *run[1:], "--jobs", 1, *short_games())
    (forfeit,) = summary["forfeits"]
    assert forfeit["games_before"] == 3
    assert "(its process had played 3 games before)" in arena("show", summary["name"]).stdout
    repeated = arena_json(*shlex.split(forfeit["command"])[1:], "--name", "again")
    assert [(one["game"], one["detail"]) for one in repeated["forfeits"]] == [
        ("again/3", forfeit["detail"])
    ]
    if run[0] == "match":
        assert "--games 4 " in forfeit["command"]
        assert "--first-pair 5 --jobs 1" in forfeit["command"]
