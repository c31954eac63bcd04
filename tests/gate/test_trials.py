"""The gate's two policies, on made-up pairs."""

from arena.gate.trials import Trial
from arena.store.pairs import StoredPair


def trial(*scores, size=70, most=2000, turns=10, fresh=True, unfair=False):
    made = Trial(size, most)
    for left, right in scores:
        made.add(StoredPair(0, 0, 1, left, right, fresh, turns, bytes(range(64))), None, unfair)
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


def test_repeats_and_the_opponents_forfeits_are_no_evidence():
    for made in trial(*[WON] * 70, fresh=False), trial(*[WON] * 70, unfair=True):
        assert sum(made.evidence) == 0
        assert made.beat()[0] == "inconclusive"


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
