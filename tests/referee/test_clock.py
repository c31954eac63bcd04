"""Deadlines. These run alone, as load delays the wake-ups that they count on."""

import re

import pytest

from arena.system import usable_cores
from harness import arena, arena_json, raw_bot, short_games, write_bot

pytestmark = pytest.mark.alone


def test_start_up_is_not_on_the_turns_clock():
    slow = write_bot("slow.py", top="time.sleep(3)")
    summary = arena_json("match", slow, "random", "--games", 2, "--turn-ms", 100, *short_games())
    assert summary["forfeits"] == []


def test_a_late_answer_is_a_timeout_and_never_the_next_answer():
    late = raw_bot("turn", "sleep(0.3 if message['game'] == 0 else 0)")
    summary = arena_json("match", late, "random", "--games", 2, "--turn-ms", 100)
    (forfeit,) = summary["forfeits"]
    assert (forfeit["fault"], forfeit["game"]) == ("timeout", "match-1/0")
    assert int(re.search(r"after (\d+) ms, with 100 ms", forfeit["detail"])[1]) >= 100


def test_a_bot_within_its_time_is_safe_on_every_core():
    calm = write_bot("calm.py", "time.sleep(0.05); return End()")
    cores = usable_cores()
    flags = ("--games", 2 * cores, "--jobs", cores, "--turn-ms", 100, *short_games(8))
    done = arena("match", calm, calm, *flags)
    assert "forfeit" not in done.stdout
    assert done.stderr == ""


def test_the_clock_runs_over_both_requests_of_a_turn():
    act = "time.sleep(0.3); return End() if state.moved else Move(*state.legal_moves()[0])"
    summary = arena_json("match", write_bot("b.py", act), "random", "--games", 2, "--turn-ms", 500)
    assert [one["fault"] for one in summary["forfeits"]] == ["timeout"] * 2


def test_endless_output_does_not_stop_the_clock():
    loud = write_bot("loud.py", "while time.process_time() < 120: os.write(1, bytes(65536))")
    summary = arena_json("match", loud, "random", "--games", 2, "--turn-ms", 200)
    assert [one["fault"] for one in summary["forfeits"]] == ["timeout"] * 2
