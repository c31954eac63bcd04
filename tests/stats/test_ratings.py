import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.stats.elo import estimate_elo
from arena.stats.ratings import fit_ratings

EVEN = [100, 100, 100, 100, 100]


def test_two_players_agree_with_the_match_estimate():
    counts = [332, 433, 498, 333, 334]
    (first, second), match = fit_ratings({(0, 1): counts}, 2), estimate_elo(counts)
    assert first.rating - second.rating == pytest.approx(match.elo, abs=0.05)
    assert first.high - first.low == pytest.approx(match.error, abs=0.05)


def test_a_chain_adds_up():
    three_to_one = [0, 0, 0, 10_000, 0]
    ratings = fit_ratings({(0, 1): three_to_one, (1, 2): three_to_one}, 3)
    step = 400 * math.log10(3)
    assert [r.rating for r in ratings] == pytest.approx([step, 0, -step], abs=0.1)


def test_the_same_wins_are_less_certain_when_pairs_go_together():
    together = fit_ratings({(0, 1): [100, 0, 0, 0, 100]}, 2)[0]
    independent = fit_ratings({(0, 1): [50, 0, 100, 0, 50]}, 2)[0]
    assert together.high / independent.high == pytest.approx(math.sqrt(2), rel=0.02)


@pytest.mark.parametrize("counts", [[0] * 5, [0, 0, 1, 0, 0], [0, 0, 0, 0, 1]])
def test_a_single_pair_proves_nothing(counts):
    first, _ = fit_ratings({(0, 1): counts}, 2)
    assert first.low < -100
    assert first.high > 100


def test_a_sweep_separates_and_level_pairs_leave_doubt():
    winner, loser = fit_ratings({(0, 1): [0, 0, 0, 0, 20]}, 2)
    assert loser.high < winner.low
    assert fit_ratings({(0, 1): [0, 0, 100, 0, 0]}, 2)[0].high > 5


def test_an_absent_player_is_unknown_and_blurs_nobody():
    first, _, absent = fit_ratings({(0, 1): EVEN}, 3)
    assert absent.rating == 0
    assert absent.high > 1900
    assert first.high == pytest.approx(fit_ratings({(0, 1): EVEN}, 2)[0].high)


def test_groups_that_never_met_cannot_be_ranked():
    assert all(r.high > 900 for r in fit_ratings({(0, 1): EVEN, (2, 3): EVEN}, 4))


def test_a_hundred_players_who_each_sweep_all_below():
    pairs = {(i, j): [0, 0, 0, 0, 1000] for j in range(100) for i in range(j)}
    ratings = [r.rating for r in fit_ratings(pairs, 100)]
    assert ratings == sorted(set(ratings), reverse=True)


@settings(derandomize=True, deadline=None)
@given(
    st.dictionaries(
        st.permutations(range(5)).map(lambda order: tuple(order[:2])),
        st.lists(st.sampled_from([0, 0, 0, 1, 7, 10**6]), min_size=5, max_size=5),
    ),
    st.permutations(range(5)),
)
def test_neither_order_nor_numbering_matters(pairs, renamed):
    ratings = fit_ratings(pairs, 5)
    assert all(-math.inf < r.low < r.rating < r.high < math.inf for r in ratings)
    assert sum(r.rating for r in ratings) == pytest.approx(0, abs=1e-3)
    assert fit_ratings({(j, i): c[::-1] for (i, j), c in reversed(pairs.items())}, 5) == ratings
    moved = fit_ratings({(renamed[i], renamed[j]): c for (i, j), c in pairs.items()}, 5)
    assert [moved[i].low for i in renamed] == pytest.approx([r.low for r in ratings], abs=0.1)


@pytest.mark.parametrize("key", [(0, 0), (0, 2), (-1, 0)])
def test_bad_pairings(key):
    with pytest.raises(ValueError, match="not a pairing"):
        fit_ratings({key: EVEN}, 2)
