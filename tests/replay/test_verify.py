"""Tampered records are caught by the rules alone, and the place is named."""

import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

from arena.game import Outcome
from arena.game.board import opponent
from arena.replay.file import dump_replay, read_replay
from arena.replay.verify import verify
from harness import ROOT
from records import random_replay

GOLDEN = (ROOT / "tests/data/replay-1.json").read_text()


def tampered(change, *, digest=False):
    data = json.loads(GOLDEN)
    if not digest:
        del data["digest"]
    change(data)
    Path("game.json").write_text(json.dumps(data))
    return read_replay(Path("game.json"))


def first(data, kind):
    return next(event for event in data["events"] if event["type"] == kind)


def forfeit(data, side, turn, events=None, stage="turn"):
    data["events"] = data["events"][:events]
    data["faults"] = [{"side": side, "kind": "crash", "stage": stage, "turn": turn}]
    data["outcome"] = {"winner": opponent(side), "reason": "forfeit"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d: first(d, "attacked")["hits"][0].update(damage=99), "damage 99 .* give attacked"),
        (lambda d: first(d, "ended").update(bar=9), r"in turn 0: the record has ended \(.*bar 9\)"),
        (lambda d: first(d, "moved").update(x=0, y=5), r"^events\[2\], in turn 0: .*cannot move"),
        (lambda d: first(d, "waited").update(unit=3), r"^events\[1\].* has waited \(unit 3"),
        (lambda d: d["outcome"].update(winner="draw"), "^outcome: the record has a draw"),
        (lambda d: d.update(outcome=None), "^outcome: the record has a void game"),
        (lambda d: d.update(seed=8), r"^events\[0\], in turn 0"),
        (lambda d: d["rules"]["classes"]["archer"].update(attack=60), "the record has attacked"),
        (lambda d: d["rules"].update(turn_limit=3), "in turn 2: the game is over"),
        (lambda d: d["events"].pop(), "the game is not over and no fault ends it"),
        (lambda d: d["events"].pop(0), r"^events\[0\].*give began"),
        (lambda d: d["events"].clear(), "there are no events"),
        (lambda d: d["events"].append(d["events"][0]), "but the events go on"),
        (lambda d: d["events"].insert(1, d["events"][0]), "a turn begins before"),
        (lambda d: d["outcome"].update(reason="forfeit"), "by forfeit, but the rules give"),
        (lambda d: forfeit(d, "left", 5), r"^faults\[0\].*already over"),
        (lambda d: forfeit(d, "left", 0, stage="start"), "could not have begun"),
        (lambda d: forfeit(d, "left", 0, 0, stage="place"), "has its squares"),
        (lambda d: forfeit(d, "left", 5, 1), "the events stop in turn 0"),
        (lambda d: d["notes"].update({"900": "x"}), "turn 900, which never began"),
    ],
)
def test_the_departure_is_named(change, message):
    assert re.search(message, verify(tampered(change)))


def test_the_digest_catches_what_the_rules_cannot_and_survives_a_copy():
    def change(data):
        data["rules"]["classes"]["fighter"]["hp"] += 1  # no fighter plays

    assert verify(tampered(change)) is None
    replay = tampered(change, digest=True)
    assert verify(replay).startswith("digest:")
    assert dump_replay(replay)["digest"] == json.loads(GOLDEN)["digest"]


def test_a_forfeit_cannot_be_pinned_on_the_other_side():
    replays = [random_replay(seed) for seed in range(200)]
    forfeited = [r for r in replays if [f.stage for f in r.record.faults] == ["turn"]]
    assert len(forfeited) > 10
    for replay in forfeited:
        (fault,) = replay.record.faults
        replay.record.faults = [replace(fault, side=opponent(fault.side))]
        replay.record.outcome = Outcome(fault.side, "forfeit")
        assert f"that turn was {fault.side}'s" in verify(replay)


def test_no_event_but_a_move_or_a_wait_can_be_left_out():
    events = json.loads(GOLDEN)["events"]
    for number, event in enumerate(events):
        if event["type"] not in ("moved", "waited"):
            assert verify(tampered(lambda data, number=number: data["events"].pop(number)))
