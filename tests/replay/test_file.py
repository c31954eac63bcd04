"""Replay files: every game round-trips, and no file gives a traceback."""

import json
import tracemalloc
from pathlib import Path
from random import Random

import pytest

from arena.cli.drawing import say_game, say_output
from arena.errors import SetupError
from arena.replay.file import MAX_BYTES, dump_replay, read_replay, replay_text, write_replay
from arena.replay.narration import narrate
from arena.replay.verify import verify
from harness import ROOT
from records import random_replay

GOLDEN = ROOT / "tests/data/replay-1.json"
FILE = Path("game.json")


def read(data):
    FILE.write_bytes(data if isinstance(data, bytes) else json.dumps(data).encode())
    return read_replay(FILE)


def test_a_file_of_version_1_opens_and_verifies():
    replay = read_replay(GOLDEN)
    assert verify(replay) is None
    assert (replay.bots["right"].label, replay.record.notes) == ("rival", {1: "closing in"})
    assert replay_text(replay) == GOLDEN.read_text()


def test_any_game_round_trips_verifies_and_is_told():
    for seed in range(100):
        replay = random_replay(seed)
        write_replay(replay, FILE)
        again = read_replay(FILE)
        assert (again.bots, again.record) == (replay.bots, replay.record), seed
        assert json.loads(FILE.read_text()) == dump_replay(replay)
        assert verify(again) is None, seed
        turns = narrate(again)
        assert [event for turn in turns for event in turn.events] == replay.record.events
        assert all(turn.before.turn == turn.number and turn.sentences for turn in turns)


def test_a_byte_order_mark_and_crlf_change_nothing():
    assert read(b"\xef\xbb\xbf" + GOLDEN.read_bytes().replace(b"\n", b"\r\n")) == read_replay(
        GOLDEN
    )


def test_seven_keys_are_enough():
    data = json.loads(GOLDEN.read_text())
    keys = ("format", "rules", "setup", "seed", "bots", "events", "outcome")
    assert verify(read({key: data[key] for key in keys})) is None


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d: d.update(format=3, events=None), "has format 3.*Upgrade"),
        (lambda d: d.update(format=True), "format: expected `int`, got `bool`"),
        (lambda d: d.pop("seed"), "lacks the key `seed`"),
        (lambda d: d["events"][2].update(unit=4), r"events\[2\] names unit 4"),
        (lambda d: d["events"][2].update(x=6), r"events\[2\] names \[6, .*off the 6×6 board"),
        (lambda d: d["events"][2].update(x="1"), r"events\[2\].x: expected `int.*got `str`"),
        (lambda d: d["events"][2].update(x=-1), r"events\[2\] has the x -1"),
        (lambda d: d["events"][0].update(ticks=2**53 + 1), r"events\[0\] has the ticks 9007"),
        (lambda d: d["events"][0].update(type="waited", ticks=0), "waits 0 ticks"),
        (lambda d: d["events"][2].update(type="attacked"), r"events\[2\] has no hits"),
        (lambda d: d["rules"].update(classes=[]), "rules.classes: expected `object`"),
        (lambda d: d["rules"].update(width="6"), "rules.width: expected `int`"),
        (lambda d: d["events"][2].update(type="flew"), r"events\[2\].type: invalid value 'flew'"),
        (lambda d: d["notes"].update(first="x"), "notes: in a key, expected"),
        (lambda d: d["rules"].update(width=99), "width is 99"),
        (lambda d: d["setup"]["left"].update(squares=None), "left has not been placed"),
    ],
)
def test_a_bad_value_is_named_with_its_place(change, message):
    data = json.loads(GOLDEN.read_text())
    change(data)
    with pytest.raises(SetupError, match=f"^game.json: .*{message}"):
        read(data)


@pytest.mark.parametrize(
    ("content", "times", "message"),
    [
        (b"", 1, "not valid JSON"),
        (b"[]", 1, "not a replay"),
        (b'{\n"format": NaN\n}', 1, "not valid JSON in line 2"),
        (b'{"a":', 100_000, "nested too deeply"),
        (b"9", 10_000, "not a replay"),
        ("{}".encode("utf-16"), 1, "not UTF-8"),
        (b" ", MAX_BYTES + 1, "limit of 32,000,000 bytes"),
    ],
)
def test_a_file_that_is_no_replay_is_refused(content, times, message):
    with pytest.raises(SetupError, match=message):
        read(content * times)


BEGAN = {"type": "began", "unit": 0, "ticks": 0}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d: d.update(events=[BEGAN] * 25_000), None),
        (lambda d: d.update(junk=[[]] * 250_000), None),
        (lambda d: d["outcome"].update(junk=[{}] * 250_000), None),
        (lambda d: d["events"][1].update(junk=[{}] * 250_000), None),
        (lambda d: d.update(notes={str(n): "[1, 2], " * 500 for n in range(250)}), None),
        (lambda d: d.update(events=[BEGAN] * 25_000 + [7]), "events[25000]: expected `object`"),
        (lambda d: d.update(events=[{}] * 300_000), "events[0]: it lacks the key `type`"),
        (lambda d: d.update(seed=[[]] * 250_000), "seed: expected `int`, got `array`"),
        (lambda d: d.update(micros=[0] * 400_000), "micros: expected `array` of length <="),
        (lambda d: d["rules"].update(map=[[]] * 250_000), "rules holds far more values"),
        (lambda d: d["setup"]["left"].update(squares=[[0, 0]] * 100_000), "left has 100000"),
    ],
)
def test_a_large_file_takes_memory_in_proportion(change, message):
    data = json.loads(GOLDEN.read_text())
    read(data)  # so that no import is counted
    change(data)
    content, said = json.dumps(data).encode(), None
    FILE.write_bytes(content)
    tracemalloc.start()
    try:
        read_replay(FILE)
    except SetupError as error:
        said = str(error).removeprefix("game.json: ")[: len(message or "?")]
    finally:
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert said == message
    assert peak < 12 * len(content)


def slots(value):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(item, dict | list):
            yield from slots(item)


def test_a_mutated_file_is_shown_or_refused_in_one_line(capsys):
    deep = json.loads("[" * 150 + "]" * 150)
    odd = [None, True, -1, 0, 1, 3, 40, 2**53, 10**400, 0.5, "", "left", "\x1b[2J", [], {}, deep]
    seen, texts = set(), [replay_text(random_replay(seed)) for seed in range(30)]
    for seed in range(300):
        chance, data = Random(seed), json.loads(texts[seed % 30])
        parent, key = chance.choice(list(slots(data)))
        if chance.random() < 0.25:
            del parent[key]
        else:
            parent[key] = chance.choice(odd)
        try:
            replay = read(data)
        except SetupError as error:
            seen.add("refused" if str(error).isprintable() and len(str(error)) < 600 else error)
        else:
            seen.add("departs" if verify(replay) else "verified")
            say_game(replay, boards=False)
            say_output(replay)
    assert seen == {"refused", "departs", "verified"}
    assert "\x1b" not in capsys.readouterr().out
