import math
from dataclasses import astuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.stats.elo import estimate_elo


def test_the_values_that_fastchess_publishes():
    e = estimate_elo([332, 433, 498, 333, 334])
    assert f"{e.elo:.2f} {e.error:.2f} {e.los:.2%}" == "-8.64 10.33 5.05%"
    assert not e.significant


@pytest.mark.parametrize("counts", [[0] * 5, [0, 0, 1, 0, 0], [0, 0, 0, 0, 1], [2, 0, 0, 0, 0]])
def test_a_pair_or_two_prove_nothing(counts):
    estimate = estimate_elo(counts)
    assert estimate.low < -100
    assert estimate.high > 100
    assert not estimate.significant


def test_a_longer_sweep_proves_more():
    short, long = estimate_elo([0, 0, 0, 0, 10]), estimate_elo([0, 0, 0, 0, 100])
    assert short.significant
    assert 0 < short.low < long.low < long.elo < long.high


def test_level_pairs_leave_doubt():
    estimate = estimate_elo([0, 0, 100, 0, 0])
    assert (estimate.elo, estimate.los) == (0, 0.5)
    assert estimate.error > 10


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.just(0) | st.integers(0, 50) | st.integers(0, 10**9), min_size=5, max_size=5))
def test_any_counts_give_a_finite_consistent_mirrored_estimate(counts):
    ours, theirs = estimate_elo(counts), estimate_elo(counts[::-1])
    assert all(map(math.isfinite, astuple(ours)))
    assert ours.low < ours.elo < ours.high
    assert ours.significant == (not 0.025 <= ours.los <= 0.975)
    assert (ours.elo, ours.low) == pytest.approx((-theirs.elo, -theirs.high), abs=1e-3)


@pytest.mark.parametrize("counts", [[1, 2, 3], [1, 2, -3, 4, 5]])
def test_bad_counts(counts):
    with pytest.raises(ValueError, match="five numbers"):
        estimate_elo(counts)
