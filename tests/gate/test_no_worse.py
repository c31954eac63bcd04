"""The rule of `keep` and `ratchet`, and the gate's warnings, on made-up pairs."""

import random
from itertools import count, repeat

import pytest

from arena.competitions.gate.margin import Lead, rests_on
from arena.competitions.gate.no_worse import NO_WORSE_TEST, NoWorse
from arena.competitions.gate.policy import Tally
from arena.competitions.gate.settings import GateSettings
from arena.errors import SetupError
from arena.stats.paired import in_score
from arena.stats.sprt import Sprt
from arena.store.pairs import StoredPair

PLAYS = count(1)


def pair(left, right, forfeited=0, play=None):
    return StoredPair(0, 0, 1, left, right, True, 1, (play or next(PLAYS)).to_bytes(64), forfeited)


def scoring(rng, score):
    return pair(*(2 * (rng.random() < score) for _ in "lr"))


def ruled(couples, size=70, most=10_000, head_to_head=False):
    rule = NoWorse(size, most, head_to_head)
    for couple in couples:
        rule.add(*couple)
        if ruling := rule.ruling():
            return ruling[0], rule.pairs, ruling[1]
    raise AssertionError


@pytest.mark.parametrize("size", [4, 70])
def test_identical_play_passes_after_70_pairs_whatever_the_score(size):
    verdict, pairs, reason = ruled(((one := pair(0, 0), one) for _ in count()), size)
    assert (verdict, pairs) == ("pass", 70)
    assert "move for move" in reason


def test_one_game_that_differs_ends_the_short_cut_though_the_scores_are_equal():
    alike = ((one := pair(0, 0), one) for _ in count())
    couples = [(pair(0, 0), pair(0, 0)), *(next(alike) for _ in range(300))]
    assert ruled(couples) == ("pass", 170, "it does no worse")


def test_repeats_pass_only_if_identical():
    assert ruled(repeat((pair(2, 0, play=1), pair(2, 0, play=1))), 4)[0] == "pass"
    assert "repeating" in ruled(repeat((pair(2, 2, play=1), pair(2, 0, play=2))), 4)[2]


@pytest.mark.parametrize(("score", "loss"), [(0.5, 0.0855), (0.9, 0.0357), (0.02, 0.0271)])
def test_the_margin_is_60_elo_or_the_score_that_they_are_at_the_edge(score, loss):
    hypotheses = in_score(NO_WORSE_TEST, score)
    assert (hypotheses.mean0, hypotheses.mean1) == pytest.approx((-loss, 0), abs=1e-4)


@pytest.mark.parametrize(("baseline", "worse"), [(None, 0.4145), (0.5, 0.4145), (0.9, 0.8643)])
def test_an_equal_bot_passes_and_one_60_elo_worse_does_not(baseline, worse):
    rng = random.Random(1)

    def passes(score):
        couples = ((scoring(rng, score), baseline and scoring(rng, baseline)) for _ in count())
        return ruled(couples, head_to_head=not baseline)[0] == "pass"

    assert sum(passes(baseline or 0.5) for _ in range(20)) >= 19
    assert sum(passes(worse) for _ in range(20)) <= 1


@pytest.mark.parametrize("head_to_head", [False, True])
@pytest.mark.parametrize("chance", [0.1, 1])
def test_no_forfeit_by_another_passes_a_worse_candidate(head_to_head, chance):
    rng = random.Random(2)

    def given(one):  # the opponent forfeits pairs that it would have won
        return pair(2, 2, 12) if one.points == 0 and rng.random() < chance else one

    def thrown(one):  # the baseline does
        return pair(0, 0, 3) if one.points == 4 and rng.random() < chance else one

    for own, other in (given, lambda one: one), (lambda one: one, thrown), (given, thrown):
        couples = (
            (own(scoring(rng, 0.35)), None if head_to_head else other(scoring(rng, 0.5)))
            for _ in count()
        )
        assert ruled(couples, most=1000, head_to_head=head_to_head)[0] != "pass"


@pytest.mark.parametrize("spoilt", [pair(2, 2, 12), pair(None, None)])
def test_alike_forfeits_are_not_identical_play(spoilt):
    assert ruled(repeat((spoilt, spoilt)))[0] == "inconclusive"


def test_a_forfeit_does_not_make_a_level_pair_of_a_repeat_where_level_is_enough():
    tally = Tally(4, 200, Sprt(-60, 0))
    while not (ruling := tally.beat()):
        tally.add(pair(2, 2, 4), None)
    assert ruling[0] == "inconclusive"


@pytest.mark.parametrize("size", [1, 4, 70, 100])
def test_the_fewest_pairs_are_those_of_the_best_results(size):
    tally = Tally(size, 2000)
    while not tally.beat():
        tally.add(pair(2, 2), None)
    assert tally.pairs == Tally(size, 1).fewest_pairs()
    for head_to_head in True, False:
        best = ((pair(2, 2), None if head_to_head else pair(2, 0)) for _ in count())
        pairs = ruled(best, size, head_to_head=head_to_head)[1]
        assert pairs == NoWorse(size, 1, head_to_head).fewest_pairs()


def test_the_games_still_needed_are_near_to_those_that_it_then_takes():
    rng, said, taken = random.Random(3), 0, 0
    for _ in range(40):
        rule = NoWorse(70, 10_000, False)
        while not rule.ruling():
            rule.add(scoring(rng, 0.5), scoring(rng, 0.5))
            if rule.pairs == 150 and not rule.ruling():
                said += rule.more_pairs()
        taken += max(rule.pairs - 150, 0)
    assert 0.6 < said / taken < 1.7


def test_a_margin_rests_on_a_part_only_if_the_rest_shows_no_lead():
    def rests(part, rest, needed=True):
        leads = [Lead(0, one, 0) for one in [*part, *rest]]
        return rests_on([*part, *[0] * len(rest)], leads, needed)

    assert rests([2] * 30, [2, -2] * 20)
    assert not rests([2] * 30, [2] * 20)
    assert not rests([2], [2, 2, 0])
    assert not rests([], [-2])
    assert not rests([2] * 5, [2, -2] * 20, needed=False)
    assert rests([2] * 30, [-2] * 30, needed=False)


@pytest.mark.parametrize(
    "flags",
    [
        {"bounds": (5, 5)},
        {"bounds": (0, float("nan"))},
        {"bounds": (0, 5, 10)},
        {"bounds": "05"},
        {"bounds": (0, 5), "policy": "strict"},
        {"bounds": (0, 5), "policy": "keep"},
    ],
)
def test_bad_bounds_are_refused(flags):
    with pytest.raises(SetupError, match="--bounds"):
        GateSettings.read(flags)
