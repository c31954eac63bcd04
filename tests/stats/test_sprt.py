"""The sequential test: published values, edge cases, and error rates by simulation."""

import functools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.stats.sprt import Sprt


def test_the_published_value():
    test, counts = Sprt(0.5, 2.5), [223, 9863, 21279, 10037, 246]
    assert test.llr(counts) == pytest.approx(-3.07, abs=0.005)
    assert test.bound == pytest.approx(2.944, abs=0.0005)
    assert test.decide(counts) == "H0"


def test_a_clean_sweep_needs_53_pairs():
    assert [Sprt(0, 20).decide([0, 0, 0, 0, pairs]) for pairs in (52, 53)] == [None, "H1"]


@pytest.mark.parametrize(("result", "decision"), list(enumerate(["H0", "H0", "H0", "H1", "H1"])))
def test_pairs_that_all_end_alike_settle_it_but_not_at_once(result, decision):
    counts = [[pairs * (one == result) for one in range(5)] for pairs in (0, 1, 100, 10**15)]
    assert [Sprt(0, 20).decide(row) for row in counts] == [None, None, decision, decision]
    assert Sprt(0, 20).llr(counts[0]) == 0


def test_whole_pairs_give_the_binomial_ratio():
    win = 1 / (1 + 10 ** (-50 / 400))
    expected = 60 * math.log(2 * win) + 40 * math.log(2 - 2 * win)
    assert Sprt(0, 50).llr([40, 0, 0, 0, 60]) == pytest.approx(expected, abs=0.001)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.lists(st.integers(0, 3) | st.integers(0, 10**9), min_size=5, max_size=5),
    st.lists(st.floats(-1000, 1000), min_size=2, max_size=2, unique=True).map(sorted),
)
def test_the_ratio_is_finite_and_the_same_from_the_other_side(counts, bounds):
    llr = Sprt(*bounds).llr(counts)
    assert math.isfinite(llr)
    assert -Sprt(-bounds[1], -bounds[0]).llr(counts[::-1]) == pytest.approx(llr, 1e-6, 0.01)


@pytest.mark.parametrize("bounds", [(5, 5), (20, 0), (0, math.inf), (math.nan, 5), (-1001, 0)])
def test_bad_bounds_are_refused(bounds):
    with pytest.raises(ValueError, match="ELO0"):
        Sprt(*bounds)


def chances(elo, level):
    """`level` is the share of the most pairs that can be split at this Elo."""
    score = 1 / (1 + 10 ** (-elo / 400))
    split = level * 2 * min(score, 1 - score)
    return [1 - score - split / 2, 0, split, 0, score - split / 2]


@pytest.mark.parametrize("level", [0, 0.5, 0.9])
@pytest.mark.parametrize("bounds", [(0, 100), (0, 200), (-100, 100), (0, 600)], ids=str)
def test_error_rates_when_deciding_from_the_first_pair(bounds, level):
    random, runs = np.random.default_rng(3), 500
    decide = functools.cache(Sprt(*bounds).decide)

    def run(shape):
        counts = [0] * 5
        while True:
            for result in random.choice(5, 50, p=shape).tolist():
                counts[result] += 1
                if decision := decide(tuple(counts)):
                    return decision

    for elo, wrong in zip(bounds, ["H1", "H0"], strict=True):
        rate = sum(run(chances(elo, level)) == wrong for _ in range(runs)) / runs
        print(bounds, level, wrong, rate)
        assert rate < 0.05 + 3 * math.sqrt(0.05 * 0.95 / runs)
