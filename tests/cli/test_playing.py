"""`arena bots`, `arena match` and `arena league`, as a user runs them."""

import os
import pty
import subprocess
import sys

import pytest

from arena import api
from arena.settings.shared import REFERENCES
from harness import ARENA, arena, arena_json, raw_bot, refused, short_games, write, write_bot


def test_bots_lists_the_references():
    listed = {bot["name"]: bot["version"] for bot in arena_json("bots")["bots"]}
    assert {listed[name] for name in REFERENCES} == {"1.0"}


@pytest.mark.bots_in_process
def test_a_match_rounds_up_to_pairs_and_repeats_from_its_printed_seed():
    first = arena_json("match", "offensive", "random", "--games", 5)
    assert first["games"] == first["wins"] + first["losses"] + first["draws"] == 6
    again = api.match("offensive", "random", games=6, seed=first["seed"], jobs=1)
    assert (again["digest"], again["turns"]) == (first["digest"], first["turns"])


@pytest.mark.bots_in_process
def test_seed_0_is_a_seed_like_any_other():
    runs = [
        arena_json("match", "ninja", "random", "--games", 2, "--seed", seed) for seed in (0, 0, 1)
    ]
    assert runs[0]["seed"] == 0
    assert runs[0]["digest"] == runs[1]["digest"] != runs[2]["digest"]


@pytest.mark.parametrize("setups", ["random", "placement"])
@pytest.mark.bots_in_process
def test_a_seeded_bot_ties_every_pair_with_itself(setups):
    summary = arena_json("match", "ninja", "ninja", "--games", 10, "--setups", setups)
    assert summary["bots"] == ["ninja", "ninja#2"]
    assert summary["wins"] == summary["losses"] > 0


@pytest.mark.bots_in_process
def test_the_default_league_is_the_six_references():
    summary = arena_json("league", "--games", 2, "--seed", 1, "--startup-ms", 400_000)
    standings = summary["standings"]
    assert {row["bot"] for row in standings} == set(REFERENCES)
    assert (summary["games"], summary["forfeits"]) == (30, [])
    assert standings[-1]["bot"] == "random"
    assert all(row["low"] < row["rating"] < row["high"] and row["games"] == 10 for row in standings)


@pytest.mark.worker_in_process
def test_options_reach_the_bot_by_name_by_set_and_from_bot_toml():
    source = """
        from arena.sdk import *
        class Mine(Bot):
            n: int = option(1)
            def act(self, state):
                raise ValueError(f"n={self.n}")
        if __name__ == "__main__":
            serve(Mine)
    """
    write("mine/b.py", source)
    write("mine/bot.toml", "name = 'folder'\nrun = 'python b.py'\n[options]\nn = 5\n")
    bots = ("mine/b.py", "mine/b.py:n=2", f"cmd:{sys.executable} mine/b.py", "./mine")
    forfeits = arena_json("league", *bots, "--games", 2, "--jobs", 1, "--set", "Mine.n=3")[
        "forfeits"
    ]
    seen = {(one["bot"], one["detail"][-3:]) for one in forfeits}
    assert seen == {("b", "n=1"), ("b:n=2", "n=2"), ("Mine", "n=3"), ("folder", "n=5")}


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["minimax:depht=3"], "Did you mean 'depth'"),
        (["minimax:depth=-1"], "depth is -1, but must be from"),
        (["minmax"], "Did you mean 'minimax'"),
        (["minimax:depth"], "key=value"),
        (["cmd:"], "not a command"),
        (["cmd:echo 'x"], "No closing quotation"),
        (["./"], "bot.toml"),
        (["ninja", "--games", 0], "--games is 0"),
        (["ninja", "--seed", -1], "--seed is -1"),
        (["ninja", "--jobs", 0], "--jobs is 0"),
        (["ninja", "--rules", "clasic"], "Did you mean 'classic'"),
        (["ninja", "--setups", "absent.toml"], "absent.toml"),
    ],
)
@pytest.mark.bots_in_process
def test_bad_input_is_refused_before_any_game(args, words):
    assert words in refused("match", "random", *args, "--startup-ms", 400_000)


def test_markup_in_a_name_stays_text():
    bot = raw_bot("hello", "answer['name'] = '[bold]x[/] :smile: \\x1b[2J'")
    assert (
        "[bold]x[/] :smile:" in arena("league", bot, "random", "--games", 2, *short_games(1)).stdout
    )


@pytest.mark.bots_in_process
def test_a_pipe_gets_no_progress_bar_and_a_terminal_does():
    args = ("league", write_bot("b.py"), "random", "--games", "4", "--jobs", "1", *short_games())
    piped = arena(*args)
    assert piped.stderr == ""
    assert "\x1b" not in piped.stdout
    assert "Cross-table" in piped.stdout
    screen, terminal = pty.openpty()
    env = os.environ | {"TERM": "xterm"}
    subprocess.run([ARENA, *args], stdout=subprocess.DEVNULL, stderr=terminal, env=env, check=True)
    assert b"4/4" in os.read(screen, 65536)
