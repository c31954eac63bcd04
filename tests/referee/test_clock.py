"""Deadlines. Those that load could spoil, by delaying a wake-up, run alone."""

import re

import pytest

from arena.system import usable_cores
from harness import arena, raw_bot, short_games
from scripted_client import play_left


@pytest.mark.alone
def test_start_up_is_not_on_the_turns_clock(raw):
    assert play_left(raw("hello", "sleep(0.4)"), turn_ms=100).faults == []


@pytest.mark.alone
def test_a_late_answer_is_a_timeout_and_never_the_next_answer(raw):
    late = raw("turn", "sleep(0.3 if message['game'] == 0 else 0)")
    (fault,) = play_left(late, turn_ms=100).faults
    assert fault.kind == "timeout"
    assert int(re.search(r"after (\d+) ms, with 100 ms", fault.detail)[1]) >= 100
    assert play_left(late, turn_ms=100, number=1).faults == []


@pytest.mark.alone
def test_a_bot_within_its_time_is_safe_on_every_core():
    calm, cores = raw_bot("turn", "sleep(0.05)"), usable_cores()
    flags = ("--games", 2 * cores, "--jobs", cores, "--turn-ms", 100, *short_games(6))
    done = arena("match", calm, calm, *flags)
    assert "forfeit" not in done.stdout
    assert done.stderr == ""


@pytest.mark.alone
def test_the_clock_runs_over_both_requests_of_a_turn(raw):
    code = "sleep(0.3)\nif not message['state']['moved']:"
    code += " answer['actions'] = [dict(type='move', x=1, y=0)]"
    (fault,) = play_left(raw("turn", code), turn_ms=500).faults
    assert fault.kind == "timeout"
    assert "what was left of the turn's 500 ms" in fault.detail


def test_endless_output_does_not_stop_the_clock(raw):
    loud = raw("turn", "while time.process_time() < 120: os.write(1, bytes(65536))")
    assert [fault.kind for fault in play_left(loud, turn_ms=200).faults] == ["timeout"]
