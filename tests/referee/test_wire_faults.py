"""Real processes that break the protocol."""

import shlex

import psutil
import pytest

from arena.referee.client import greet, stop_clients
from arena.referee.launch import CannotStartError
from harness import arena, arena_json, raw_bot, refused, short_games
from scripted_client import SlowClient, play_left

KILL_SUPERVISOR = "import guards as g; g.signal_own(os.getppid(), 9, g.SUPERVISOR); sleep(60)"
MISDEEDS = {
    "empty frame": ("answer = b''", "bad_message", "empty"),
    "two frames": ("send(answer, answer); answer = None", "bad_message", "2 frames"),
    "no envelope": ("socket.send(msgpack.packb(answer)); answer = None", "bad_message", "REQ"),
    "float": ("answer['actions'] = [dict(type='move', x=1.0, y=1)]", "bad_message", "1.0"),
    "off the board": ("answer['actions'] = [dict(type='move', x=9, y=1)]", "illegal_action", "9"),
    "gives up": ("answer |= dict(type='error', message='no idea')", "crash", "no idea"),
    "exits": ("print('last words'); os._exit(7)", "crash", "status 7"),
    "segfault": ("os.kill(os.getpid(), 11)", "crash", "signal 11"),
    "hangs up": ("socket.close(); sleep(600)", "crash", "closed its connection"),
    "kills its parent": (KILL_SUPERVISOR, "crash", "parent"),
}


@pytest.mark.parametrize(("code", "kind", "words"), MISDEEDS.values(), ids=MISDEEDS)
def test_a_misdeed_forfeits_with_a_reason(raw, code, kind, words):
    # With no clock, a referee that missed it would never return.
    record = play_left(raw("turn", code), turn_ms=None)
    (fault,) = record.faults
    assert (fault.side, fault.kind) == ("left", kind)
    assert words in fault.detail
    assert (record.outcome.winner, record.outcome.reason) == ("right", "forfeit")


def test_a_crash_keeps_the_bots_last_words(raw):
    assert "last words" in play_left(raw("turn", MISDEEDS["exits"][0])).faults[0].output


def test_a_frame_of_100_mb_costs_the_referee_nothing(raw):
    before = psutil.Process().memory_info().rss
    (fault,) = play_left(raw("turn", "answer = bytes(100_000_000)")).faults
    assert fault.kind == "crash"
    assert "64 KiB" in fault.detail
    assert psutil.Process().memory_info().rss - before < 20_000_000


def test_a_flood_of_frames_forfeits(raw):
    code = "send(*[bytes(60_000)] * 5000); answer = None"
    (fault,) = play_left(raw("turn", code)).faults
    assert fault.kind == "bad_message"
    assert "one frame" in fault.detail


@pytest.mark.parametrize("second", ["answer", "answer | {'id': answer['id'] + 1}"])
def test_a_second_answer_is_never_taken_for_the_next(raw, second):
    move = "{'actions': [dict(type='move', x=1, y=0)]}"
    twice = raw("turn", f"send(answer); answer = {second} | {move}")
    record = play_left(twice, opponent=SlowClient(0.3))  # time for the second answer to arrive
    assert [fault.kind for fault in record.faults] == ["bad_message"]
    assert "Moved" not in repr(record.events)


def test_an_answer_stands_though_the_bot_then_exits(raw):
    record = play_left(raw("result", "send(answer); socket.close(); context.term(); os._exit(0)"))
    assert record.faults == []


@pytest.mark.parametrize("transport", ["ipc", "tcp"])
@pytest.mark.parametrize("when", ["hello", "turn"])
def test_a_peer_without_the_token_is_ignored(raw, when, transport):
    code = """
guess = msgpack.packb(answer | {'token': 'guess', 'actions': 1})
for junk in [guess], [b'\\xc1'] * 3, [bytes(10**5)]:
    with zmq.Context() as other, other.socket(zmq.DEALER) as stranger:
        stranger.linger = 200
        stranger.connect(os.environ['ARENA_ENDPOINT'])
        stranger.send_multipart([b'', *junk])
"""
    record = play_left(raw(when, code, transport=transport))
    assert record.faults == []
    assert record.outcome.reason == "turn_limit"


def test_a_bot_that_ignores_quit_is_killed(raw):
    stubborn = raw("quit", "sleep(600)")
    stubborn.greet()
    (bot,) = psutil.Process(stubborn.process.pid).children()
    stop_clients([stubborn])
    assert not bot.is_running()


def test_the_run_goes_on_after_a_fault_and_the_command_repeats_it():
    bot = raw_bot("turn", "answer = b'' if message['state']['units'][0]['y'] < 3 else answer")
    flags = ("--games", 6, "--seed", 3, "--jobs", 1, *short_games())
    summary = arena_json("league", "random", raw_bot(), bot, *flags)
    assert summary["games"] == 18
    forfeit = summary["forfeits"][-1]
    assert forfeit["fault"] == "bad_message"
    again = arena_json(*shlex.split(forfeit["command"])[1:])["forfeits"]
    assert (forfeit["turn"], forfeit["detail"]) in [(one["turn"], one["detail"]) for one in again]


def test_a_fault_in_answer_to_result_changes_no_outcome():
    flags = (raw_bot(), "--games", 4, "--seed", 1, "--jobs", 1, *short_games())
    done = arena("match", raw_bot("result", "os._exit(1)"), *flags)
    assert "status 1" in done.stderr
    assert arena_json("match", raw_bot(), *flags)["digest"] in done.stdout


def test_a_pair_in_which_both_fail_before_the_first_turn_is_left_out():
    bot = raw_bot("start", "answer = b'' if message['game'] == 3 else answer")
    summary = arena_json("match", bot, bot, "--games", 6, "--jobs", 1, *short_games(2))
    assert (summary["games"], summary["void_pairs"], summary["forfeits"]) == (4, 1, [])


def test_an_illegal_placement_forfeits():
    bot = raw_bot("place", "answer['squares'][0] = [2, 2]")
    summary = arena_json("match", bot, "random", "--games", 2, "--setups", "placement")
    assert [one["fault"] for one in summary["forfeits"]] == ["illegal_action"] * 2
    assert "[2, 2]" in summary["forfeits"][0]["detail"]


@pytest.mark.parametrize(
    ("when", "code", "words"),
    [
        ("hello", "answer['protocol'] = 2", "protocol 2"),
        ("hello", "answer['options'] = {'n': dict(type='int', default='x')}", "default"),
        ("start", "answer |= dict(type='error', message='refused option')", "refused option"),
    ],
)
def test_a_failure_before_the_first_ready_is_a_setup_error(when, code, words):
    assert words in refused("match", raw_bot(), raw_bot(when, code), "--games", 2)


def test_a_bot_with_the_wrong_token_never_joins(raw):
    bot = raw("hello", "answer['token'] = 'x'; send(answer); sleep(0.2); sys.exit()")
    with pytest.raises(CannotStartError, match="not a msgpack map with the token"):
        greet(bot)
