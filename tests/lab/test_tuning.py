"""`arena tune`, on a bot whose best options are known."""

import re
import signal
import sys
import textwrap
from pathlib import Path

import pytest

from arena.errors import SetupError
from arena.referee.messages import Option
from arena.tuning.games import PairResult, measure, measure_gain
from arena.tuning.space import read_space
from harness import arena, arena_json, eventually, in_this_folder, refused, start_arena, write

# It attacks only with `dial` from 6 to 8. Everyone is in range, and whoever has more HP wins.
DIAL = """
    import os, time
    from arena.sdk import *

    class Dial(Bot):
        name = "dial"
        dial: int = option(0, min=0, max=9)
        loose: float = option(1.0)

        @classmethod
        def warm_up(cls):
            with open("starts", "a") as file:
                file.write("x")

        def act(self, state):
            while self.dial and os.path.exists("stall"):
                open("stalled", "w").close()
                time.sleep(0.01)
            return [Attack(*state.enemies[0].square), End()] if 6 <= self.dial <= 8 else End()

    if __name__ == "__main__":
        serve(Dial)
"""
CLASSES = ("fighter", "black_belt", "archer", "assassin", "bomber")


@pytest.fixture
def flags():
    write("dial.py", in_this_folder() + textwrap.dedent(DIAL))
    rules = "turn_limit = 8\n" + "".join(f"[classes.{one}]\nrange = 10\n" for one in CLASSES)
    quick = "--games 4 --seed 1 --jobs 1 --turn-ms 0"
    return ["--rules", write("near.toml", rules), *quick.split()]


@pytest.mark.bots_in_process
def test_it_finds_the_best_option_and_a_stop_changes_nothing(flags):
    whole = arena_json("tune", "./dial.py", *flags, "--trials", 12)
    assert 6 <= whole["options"]["dial"] <= 8
    assert whole["arguments"] == [f"./dial.py:dial={whole['options']['dial']}"]
    assert whole["recommended"] == "tuned"
    assert whole["left_alone"] == {"loose": 1.0}
    assert whole["defaults"]["score"] == 0.5 < whole["tuned"]["low"]
    assert (whole["games"], whole["gain"]["significant"], whole["forfeits"]) == (20, True, {})
    assert "no runs" in arena("runs").stdout

    Path("stall").touch()
    with start_arena("tune", "./dial.py", *flags, "--trials", 12, "--name", "a/b") as stopped:
        eventually(Path("stalled").exists)
        stopped.send_signal(signal.SIGINT)
        assert "arena tune ./dial.py --name a/b" in stopped.communicate(timeout=60)[1]
    Path("stall").unlink()
    assert arena_json("tune", "./dial.py", "--name", "a/b") == whole | {"name": "a/b"}

    assert "different --games" in refused("tune", "./dial.py", "--name", "a/b", "--games", 8)
    write("dial.py", Path("dial.py").read_text() + "# edited\n")
    assert "different bot" in refused("tune", "./dial.py", "--name", "a/b")


def test_it_tunes_a_command_and_prints_words_that_another_command_takes(flags):
    bot = f"cmd:{sys.executable} dial.py"
    words = arena_json("tune", bot, *flags, "--trials", 6, "--option", "dial=1,7")["arguments"]
    assert Path("starts").read_text() == "xx"  # one process for each side, for all the trials
    assert words == [bot, "--set", "dial.dial=7"]
    assert arena_json("match", *words, bot, *flags)["wins"] == 4


@pytest.mark.bots_in_process
def test_it_recommends_the_defaults_if_they_measured_better(flags):
    write("dial.py", DIAL.replace("option(0,", "option(7,"))
    result = arena_json("tune", "./dial.py", *flags, "--trials", 1, "--option", "dial=1,2")
    assert result["gain"]["score"] < 0
    assert (result["recommended"], result["arguments"]) == ("defaults", ["./dial.py"])


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "optuna", None)
    assert "needs the extra `tune`" in refused("tune", "offensive")


DECLARED = {"depth": Option("int", 2, 1, 5), "mood": Option("string", "calm")}


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        (["dept"], "Did you mean 'depth'"),
        (["depth=0:3"], "must be from 1 to 5"),
        (["depth=4:2"], "lower end first"),
        (["depth=1.5,2"], "a whole number"),
        (["depth", "depth=1:2"], "twice"),
        (["mood"], "--option mood=a,b,c"),
        ([], "no free option"),
    ],
)
def test_a_bad_range_is_refused(asked, message):
    with pytest.raises(SetupError, match=re.escape(message)):
        read_space("bot", DECLARED, asked, pinned={"depth"})


def test_repeated_pairs_are_no_evidence():
    won, lost = [PairResult(4, b"a")] * 100, [PairResult(0, b"b")] * 100
    assert measure(won).pairs == [0, 0, 0, 0, 1]
    assert not measure_gain(won, lost).significant


@pytest.mark.bots_in_process
def test_a_journal_that_was_cut_short_goes_on_and_a_damaged_one_is_named(flags):
    whole = arena_json("tune", "./dial.py", *flags, "--trials", 3, "--name", "Zoe\u0301")
    [journal] = Path(".arena/tuning").iterdir()
    journal.write_bytes(journal.read_bytes()[:-20])
    again = ("tune", "./dial.py", "--jobs", 1, "--name", "Zo\xe9")
    assert arena_json(*again) == whole
    journal.write_bytes(journal.read_bytes().replace(b"{", b"?", 1))
    assert f"is damaged. Delete {journal.absolute()}" in refused(*again)
