"""Simulated ladders."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from arena.stats.matchmaking import ROTA, choose_pairings
from arena.stats.ratings import fit_ratings

SEVEN = [0, 150, 300, 450, 600, 750, 900]


def play(pairs, truth, pairings, random):
    for first, second in pairings:
        wins = random.binomial(2, 1 / (1 + 10 ** ((truth[second] - truth[first]) / 400)))
        pairs.setdefault((first, second), [0] * 5)[2 * wins] += 1


def run(pairs, truth, active, total, batch=8, seed=0):
    random, history = np.random.default_rng(seed), []
    while len(history) < total:
        pairings = choose_pairings(pairs, len(truth), active, batch, seed)
        assert len(pairings) == batch
        play(pairs, truth, pairings, random)
        history += pairings
    return history


def settled():
    pairs = {}
    play(pairs, SEVEN, list(combinations(range(7), 2)) * 50, np.random.default_rng(9))
    return pairs


@pytest.mark.parametrize("batch", [1, 5, 8])
@pytest.mark.parametrize("newcomer", [-3000, 400, 3000])
def test_nobody_starves(newcomer, batch):
    history = run(settled(), [*SEVEN, newcomer], range(8), 200, batch)
    window = ROTA * 8
    for start in range(len(history) - window + 1):
        assert set(np.ravel(history[start : start + window])) == set(range(8))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("newcomer", "peer"), [(950, 6), (-50, 0)])
def test_a_newcomer_mostly_meets_its_peers_even_the_leader(newcomer, peer, seed):
    pairs = settled()
    history = run(pairs, [*SEVEN, newcomer], range(8), 80, seed=seed)
    opponents = Counter(first for first, second in history if second == 7)
    assert opponents.total() > 60
    assert opponents[peer] > opponents.total() / 3
    ratings = [one.rating for one in fit_ratings(pairs, 8)]
    assert ratings[7] - ratings[peer] == pytest.approx(newcomer - SEVEN[peer], abs=150)


def test_a_bot_that_always_loses_does_not_take_over_and_all_pairings_are_played():
    history = run({}, [*SEVEN, -5000], range(8), 800)
    assert sum(7 in pairing for pairing in history) < len(history) / 3
    assert set(history) == set(combinations(range(8), 2))


def test_a_new_ladder_starts_with_everyone():
    assert sorted(np.ravel(choose_pairings({}, 12, range(12), 6, 0))) == list(range(12))


def test_retired_bots_never_play():
    assert set(run(settled(), SEVEN, [6, 0, 3], 80)) == {(0, 3), (0, 6), (3, 6)}
    assert set(run(settled(), SEVEN, [5, 1], 16)) == {(1, 5)}


def test_the_choice_depends_on_the_results_and_the_seed_alone():
    pairs = settled()
    turned = {(b, a): counts[::-1] for (a, b), counts in reversed(pairs.items())}
    chosen = choose_pairings(pairs, 9, range(9), 24, -1)
    assert chosen == choose_pairings(turned, 9, range(9)[::-1], 24, -1)
    assert pairs == settled()
    assert choose_pairings({}, 9, range(9), 8, 0) != choose_pairings({}, 9, range(9), 8, 1)


@pytest.mark.parametrize("active", [[], [1], [1, 1], [0, 3], [-1, 0]])
def test_it_needs_two_players(active):
    with pytest.raises(ValueError, match="two or more"):
        choose_pairings({}, 3, active, 8, 0)
