"""The gate's two policies, on made-up pairs."""

import random

import pytest

from arena.competitions.gate.policy import Tally
from arena.store.pairs import StoredPair


def trial(*scores, size=70, most=2000, turns=10, fresh=True, unfair=False):
    made = Tally(size, most)
    for left, right in scores:
        made.add(StoredPair(0, 0, 1, left, right, fresh, turns, bytes(range(64)), 4 * unfair), None)
    return made


WON, LOST, LEVEL = (2, 2), (0, 0), (2, 0)


def test_beat_decides_no_earlier_than_the_end_of_the_first_round():
    assert trial(*[WON] * 69).beat() is None
    assert trial(*[WON] * 70).beat()[0] == "pass"
    assert trial(*[LOST] * 70).beat()[0] == "fail"


def test_a_sweep_of_a_small_suite_needs_53_pairs():
    assert trial(*[WON] * 52, size=4).beat() is None
    assert trial(*[WON] * 53, size=4).beat()[0] == "pass"


def test_the_cap_is_inconclusive():
    assert trial(*[WON, LOST] * 40, most=80).beat()[0] == "inconclusive"


def test_repeats_are_no_evidence_and_the_opponents_forfeits_pass_nobody():
    for made in trial(*[WON] * 70, fresh=False), trial(*[WON] * 400, unfair=True):
        assert made.beat()[0] == "inconclusive"


def verdict(games, forfeited):
    """Of these games, if the opponent forfeits each for which `forfeited(points)`."""
    made = Tally(70, len(games))
    for pair in games:
        gifts = [forfeited(points) for points in pair]
        scores = (2 if gift else points for gift, points in zip(gifts, pair, strict=True))
        bits = 4 * gifts[0] + 8 * gifts[1]
        made.add(StoredPair(0, 0, 1, *scores, True, 1, bytes(range(64)), bits), None)
        if ruling := made.beat():
            return ruling[0]
    raise AssertionError


@pytest.mark.parametrize("seed", range(12))
def test_whenever_the_opponent_forfeits_it_turns_no_verdict_into_the_other(seed):
    rng = random.Random(seed)
    share = rng.uniform(0.4, 0.65)
    weights = 1 - share, 0.1, share
    games = [rng.choices((0, 1, 2), weights, k=2) for _ in range(400)]
    honest = verdict(games, lambda _: False)
    for when in {0}, {2}, {0, 1, 2}:
        for chance in 0.05, 1:
            got = verdict(games, lambda points: points in when and rng.random() < chance)  # noqa: B023
            assert got in (honest, "inconclusive") or honest == "inconclusive"
            if when == {2}:
                assert got != "fail" or honest == "fail"
            if when == {0}:
                assert got != "pass" or honest == "pass"


def test_strict():
    sweep = trial(WON, WON, size=2)
    assert sweep.strict(False, None)[0] == "pass"
    assert sweep.strict(False, trial(WON, size=2)) is None
    assert sweep.strict(False, trial(LOST, WON, size=2))[0] == "pass"
    assert "20 turns" in sweep.strict(False, trial(WON, WON, size=2, turns=9))[1]
    assert trial(WON, (2, 1), size=2).strict(False, None)[0] == "fail"
    assert trial(WON, LEVEL, size=2).strict(True, None)[0] == "pass"
    assert trial(WON, LOST, size=2).strict(True, None)[0] == "fail"
    assert trial(WON, WON, size=2, unfair=True).strict(False, None)[0] == "inconclusive"
