"""No bot gains by forfeiting, whenever it does."""

import random
from collections import defaultdict
from itertools import combinations

import pytest

from arena.stats.elo import evidence_of
from arena.stats.ratings import fit_ratings
from harness import arena_json, write, write_bot


def evidence(schedule, forfeits):
    """Bot 0 forfeits these games at the start, so that all its forfeits look alike."""
    counts, seen = defaultdict(lambda: [0] * 5), set()
    for number, (bots, setup, games) in enumerate(schedule):
        lost = [bots[0] == 0 and (number, game) in forfeits for game in (0, 1)]
        games = tuple(
            (0, "forfeit") if gone else one for gone, one in zip(lost, games, strict=True)
        )
        fresh = (bots, setup, games) not in seen
        seen.add((bots, setup, games))
        points = evidence_of(games[0][0] + games[1][0], fresh, any(lost), False)
        if points is not None:
            counts[bots][points] += 1
    return counts


@pytest.mark.parametrize("seed", range(40))
def test_forfeits_never_raise_a_rating(seed):
    rng = random.Random(seed)
    bots, share = rng.randint(2, 5), rng.random()
    schedule = [
        (couple, setup, tuple((2 * (rng.random() < share), rng.random()) for _ in "lr"))
        for _ in range(rng.randint(1, 8))
        for setup in range(3)
        for couple in combinations(range(bots), 2)
    ]
    honest = evidence(schedule, set())
    for chosen in (
        lambda setup, points: points == 0,
        lambda setup, points: setup > 0,
        lambda setup, points: rng.random() < 0.3,
    ):
        forfeits = {
            (number, game)
            for number, (_, setup, games) in enumerate(schedule)
            for game in (0, 1)
            if chosen(setup, games[game][0])
        }
        counts = evidence(schedule, forfeits)
        assert sum(map(sum, counts.values())) == len(schedule)
        assert fit_ratings(counts, bots)[0].rating <= fit_ratings(honest, bots)[0].rating + 1e-6


def test_in_a_repeated_pair_only_the_forfeits_count():
    assert evidence_of(2, False, False, False) is None
    assert evidence_of(2, False, True, False) == 0
    assert evidence_of(2, False, False, True) == 4
    assert evidence_of(2, False, True, True) == 2


@pytest.mark.parametrize("order", [1, -1])
def test_forfeits_that_repeat_count_in_a_stored_run(order):
    setup = "[[setup]]\nlineup = ['{}']\nleft.squares = [[0, 0]]\nright.squares = [[5, 5]]\n"
    suite = "rules = { turn_limit = 2 }\n" + setup.format("archer") + setup.format("bomber")
    picky = write_bot("b.py", top="Bot.start = lambda self: self.lineups['left'].index('archer')")
    bots = (picky, write_bot("idle.py"))[::order]
    summary = arena_json(
        "match", *bots, "--setups", write("s.toml", suite), "--games", 12, "--jobs", 1
    )
    assert summary["pairs"][::order] == [3, 0, 3, 0, 0]
