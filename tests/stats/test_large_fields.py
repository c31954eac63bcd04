"""Fields too large for a full matrix, and ladders that play at tables."""

from itertools import chain

import numpy as np
import pytest

from arena.stats import pairings
from arena.stats.matchmaking import TABLE_BOTS, choose_tables
from arena.stats.ratings import Fit, fit_ratings


def play(counts, truth, chosen, random):
    for first, second in chosen:
        wins = random.binomial(2, 1 / (1 + 10 ** ((truth[second] - truth[first]) / 400)))
        counts.setdefault((first, second), [0] * 5)[2 * wins] += 1


@pytest.mark.parametrize("seed", range(6))
def test_the_sparse_fit_is_the_dense_one(seed, monkeypatch):
    """In groups that few pairs link, or none, and with one player who has not played."""
    random, counts, players = np.random.default_rng(seed), {}, 61
    truth = random.normal(0, 500, players)
    chosen = [
        (10 * group + random.choice(10 + (group < seed), 2, replace=False)).tolist()
        for group in random.integers(6, size=400)
    ]
    play(counts, truth, chosen, random)
    dense = fit_ratings(counts, players)
    monkeypatch.setattr(pairings, "_MOST_DENSE", 0)
    for full, sparse in zip(dense, fit_ratings(counts, players), strict=True):
        ends = full.low, full.rating, full.high
        assert (sparse.low, sparse.rating, sparse.high) == pytest.approx(ends, abs=1e-3)
    assert Fit(counts, players).ratings([7])[0].high == pytest.approx(dense[7].high, abs=1e-3)


def ladder(counts, truth, active, groups, random):
    tables = []
    for _ in range(groups):
        chosen = choose_tables(counts, len(truth), active, 4, int(random.integers(2**32)))
        play(counts, truth, chain(*chosen), random)
        tables += chosen
    return tables


@pytest.mark.parametrize("seed", range(3))
def test_tables_are_small_reach_everyone_early_and_find_the_ratings(seed):
    random, counts = np.random.default_rng(seed), {}
    truth = random.permutation(np.linspace(-500, 500, 40))
    tables = ladder(counts, truth, range(40), 12, random)
    assert max(len(set(chain(*table))) for table in tables) <= TABLE_BOTS
    assert set(chain(*[*chain(*tables)][:100])) == set(range(40))
    ratings = [rating.rating for rating in fit_ratings(counts, 40)]
    assert np.sqrt(np.mean((ratings - truth) ** 2)) < 45


def test_a_newcomer_sits_at_the_next_table_and_a_retired_bot_at_none():
    random, counts = np.random.default_rng(1), {}
    truth = [*np.linspace(-500, 500, 30), 100]
    ladder(counts, truth, range(30), 8, random)
    tables = ladder(counts, truth, range(1, 31), 1, random)
    assert sum(30 in pairing for pairing in tables[0]) > len(tables[0]) / 3
    assert 0 not in chain(*chain(*tables))


def test_the_tables_depend_on_the_results_and_the_seed_alone():
    counts = {(0, 1): [1, 0, 2, 0, 3], (5, 2): [0, 0, 0, 1, 4]}
    turned = {(second, first): row[::-1] for (first, second), row in reversed(counts.items())}
    chosen = choose_tables(counts, 20, range(20), 3, 7)
    assert chosen == choose_tables(turned, 20, range(20)[::-1], 3, 7)
    assert chosen != choose_tables(counts, 20, range(20), 3, 8)
