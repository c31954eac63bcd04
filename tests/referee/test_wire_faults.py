"""Real processes that break the protocol."""

import shlex

import psutil
import pytest

from arena.game import CLASSIC, random_setup
from arena.referee.client import Client, stop_clients
from arena.referee.driver import play_game
from arena.referee.launch import Launch
from arena.referee.protocol import GameSpec
from harness import arena, arena_json, raw_bot, refused, short_games


def client(*misdeed, transport="ipc"):
    return Client(Launch(tuple(shlex.split(raw_bot(*misdeed)[4:])), "/", transport))


@pytest.fixture(scope="module")
def honest():
    started = client()
    yield started
    stop_clients([started])


def play(honest, *misdeed, turn_ms=20_000, transport="ipc"):
    clients = {"left": client(*misdeed, transport=transport), "right": honest}
    spec = GameSpec(0, CLASSIC, random_setup(CLASSIC, 1), 1, turn_ms)
    try:
        return play_game(spec, clients)
    finally:
        stop_clients([clients["left"]])


KILL_SUPERVISOR = "import guards as g; g.signal_own(os.getppid(), 9, g.SUPERVISOR); sleep(60)"
MISDEEDS = {
    "empty frame": ("answer = b''", "bad_message", "empty"),
    "0xC1": ("answer = b'\\xc1'", "bad_message", "c1"),
    "cut-off map": ("answer = msgpack.packb(answer)[:-3]", "bad_message", "cut off"),
    "nil": ("answer = b'\\xc0'", "bad_message", "None"),
    "two frames": ("send(answer, answer); answer = None", "bad_message", "2 frames"),
    "no envelope": ("socket.send(msgpack.packb(answer)); answer = None", "bad_message", "REQ"),
    "nested arrays": ("answer = b'\\x91' * 1000 + b'\\x01'", "bad_message", "map"),
    "wrong type": ("answer['type'] = 'ready'", "bad_message", "'ready'"),
    "wrong id": ("answer['id'] += 5", "bad_message", "id"),
    "unknown action": ("answer['actions'] = [{'type': 'fly'}]", "bad_message", "fly"),
    "float": ("answer['actions'] = [dict(type='move', x=1.0, y=1)]", "bad_message", "1.0"),
    "off the board": ("answer['actions'] = [dict(type='move', x=9, y=1)]", "illegal_action", "9"),
    "gives up": ("answer |= dict(type='error', message='no idea')", "crash", "no idea"),
    "exits": ("print('last words'); os._exit(7)", "crash", "status 7"),
    "segfault": ("os.kill(os.getpid(), 11)", "crash", "signal 11"),
    "hangs up": ("socket.close(); sleep(600)", "crash", "closed its connection"),
    "kills its parent": (KILL_SUPERVISOR, "crash", "parent"),
}


@pytest.mark.parametrize(("code", "kind", "words"), MISDEEDS.values(), ids=MISDEEDS)
def test_a_misdeed_forfeits_with_a_reason(honest, code, kind, words):
    # With no clock, a referee that missed it would never return.
    record = play(honest, "turn", code, turn_ms=None)
    (fault,) = record.faults
    assert (fault.side, fault.kind) == ("left", kind)
    assert words in fault.detail
    assert (record.outcome.winner, record.outcome.reason) == ("right", "forfeit")


def test_a_crash_keeps_the_bots_last_words(honest):
    assert "last words" in play(honest, "turn", MISDEEDS["exits"][0]).faults[0].output


def test_a_frame_of_100_mb_costs_the_referee_nothing(honest):
    before = psutil.Process().memory_info().rss
    (fault,) = play(honest, "turn", "answer = bytes(100_000_000)").faults
    assert fault.kind == "crash"
    assert "64 KiB" in fault.detail
    assert psutil.Process().memory_info().rss - before < 20_000_000


def test_a_flood_of_frames_forfeits(honest):
    code = "send(*[bytes(60_000)] * 5000); answer = None"
    (fault,) = play(honest, "turn", code).faults
    assert fault.kind == "bad_message"
    assert "one frame" in fault.detail


@pytest.mark.parametrize("second", ["answer", "answer | {'id': answer['id'] + 1}"])
def test_a_second_answer_is_never_taken_for_the_next(second):
    slow = client("turn", "sleep(0.2)")  # time for the second answer to arrive
    move = "{'actions': [dict(type='move', x=2, y=2)]}"
    record = play(slow, "turn", f"send(answer); answer = {second} | {move}")
    stop_clients([slow])
    assert [fault.kind for fault in record.faults] == ["bad_message"]
    assert "Moved" not in repr(record.events)


def test_an_answer_stands_though_the_bot_then_exits(honest):
    record = play(honest, "result", "send(answer); socket.close(); context.term(); os._exit(0)")
    assert record.faults == []


@pytest.mark.parametrize("transport", ["ipc", "tcp"])
@pytest.mark.parametrize("when", ["hello", "turn"])
def test_a_peer_without_the_token_is_ignored(honest, when, transport):
    code = """
guess = msgpack.packb(answer | {'token': 'guess', 'actions': 1})
for junk in [guess], [b'\\xc1'] * 3, [bytes(10**5)]:
    with zmq.Context() as other, other.socket(zmq.DEALER) as stranger:
        stranger.linger = 200
        stranger.connect(os.environ['ARENA_ENDPOINT'])
        stranger.send_multipart([b'', *junk])
"""
    record = play(honest, when, code, transport=transport)
    assert record.faults == []
    assert record.outcome.reason == "inactivity"


def test_a_bot_that_ignores_quit_is_killed():
    stubborn = client("quit", "sleep(600)")
    stubborn.greet()
    (bot,) = psutil.Process(stubborn.process._supervisor.pid).children()
    stop_clients([stubborn])
    assert not bot.is_running()


def test_the_run_goes_on_after_a_fault_and_the_command_repeats_it():
    bot = raw_bot("turn", "answer = b'' if message['state']['units'][0]['y'] < 3 else answer")
    summary = arena_json("league", "random", "ninja", bot, "--games", 6, "--seed", 3)
    assert summary["games"] == 18
    forfeit = summary["forfeits"][-1]
    assert (forfeit["bot"], forfeit["fault"]) == ("raw", "bad_message")
    again = arena_json(*shlex.split(forfeit["command"])[1:])["forfeits"]
    assert (forfeit["turn"], forfeit["detail"]) in [(one["turn"], one["detail"]) for one in again]


def test_a_fault_in_answer_to_result_changes_no_outcome():
    flags = ("random", "--games", 4, "--seed", 1, *short_games())
    done = arena("match", raw_bot("result", "os._exit(1)"), *flags)
    assert "status 1" in done.stderr
    assert arena_json("match", raw_bot(), *flags)["digest"] in done.stdout


def test_a_pair_in_which_both_fail_before_the_first_turn_is_left_out():
    bot = raw_bot("start", "answer = b'' if message['game'] == 3 else answer")
    summary = arena_json("match", bot, bot, "--games", 6)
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
        ("hello", "del answer['name']", "lacks the field name"),
        ("hello", "answer['options'] = {'n': dict(type='int', default='x')}", "default"),
        ("start", "answer |= dict(type='error', message='refused option')", "refused option"),
    ],
)
def test_a_failure_before_the_first_ready_is_a_setup_error(when, code, words):
    assert words in refused("match", "random", raw_bot(when, code), "--games", 2)


def test_a_bot_with_the_wrong_token_never_joins():
    bot = raw_bot("hello", "answer['token'] = 'x'")
    assert "token" in refused("match", bot, bot, "--games", 2, "--startup-ms", 3000)
