"""Who meets whom in a final, and who wins: no processes, and no store."""

from functools import cache
from itertools import combinations
from random import Random

import pytest

from arena.competitions.final.knockout import knockout_round, rounds_for
from arena.competitions.final.matching import augment
from arena.competitions.final.meetings import Meeting
from arena.competitions.final.ranking import Tally, knockout_order, swiss_order, tally
from arena.competitions.final.settings import FinalSettings
from arena.competitions.final.swiss import swiss_round

SWISS = FinalSettings(format="swiss", games=2, extra_pairs=1)
KNOCKOUT = FinalSettings(format="knockout", games=2, extra_pairs=1)


def play(couples, settings, half_points):
    meetings = [Meeting(*couple) for couple in couples]
    for meeting in meetings:
        meeting.decide(settings)
        while not meeting.decided_by:
            meeting.add(0, half_points(meeting))
            meeting.decide(settings)
    return meetings


def most_couples(nodes, allowed):
    """By trying them all."""

    @cache
    def best(left):
        if not left:
            return 0
        first, *rest = left
        taken = (tuple(x for x in rest if x != one) for one in rest if allowed(first, one))
        return max([best(tuple(rest)), *(1 + best(one) for one in taken)])

    return best(tuple(nodes))


def test_the_search_finds_a_largest_matching_of_any_graph():
    lots = Random(1)
    for _ in range(1000):
        nodes, density = list(range(lots.randint(2, 12))), lots.uniform(0.1, 0.5)
        edges = {frozenset(two) for two in combinations(nodes, 2) if lots.random() < density}
        mates = {}

        def allowed(one, other, edges=edges):
            return {one, other} in edges

        lots.shuffle(nodes)
        for node in nodes:
            if node not in mates:
                augment(node, nodes, allowed, mates)
        assert all(mates[other] == one and allowed(one, other) for one, other in mates.items())
        assert len(mates) == 2 * most_couples(nodes, allowed)


@pytest.mark.parametrize("bots", range(2, 12))
def test_a_swiss_pairs_everyone_with_the_fewest_rematches(bots):
    lots = Random(bots)
    for _ in range(12):
        rounds = []
        for _ in range(bots + 2):
            rows = tally(bots, rounds)

            def new(one, other, rows=rows):
                return other not in rows[one].opponents

            couples = swiss_round(rows)
            assert sorted(x for couple in couples for x in couple if x is not None) == [
                *range(bots)
            ]
            played = [couple for couple in couples if couple[1] is not None]
            assert len(played) == bots // 2
            fresh = sum(new(*couple) for couple in played)
            assert fresh == most_couples(range(bots), new)
            for bye in (bot for bot, other in couples if other is None):
                for row in (row for row in rows if row.byes < rows[bye].byes):
                    without = [bot for bot in range(bots) if bot != row.bot]
                    assert fresh < len(played) or most_couples(without, new) < fresh
            rounds.append(play(couples, SWISS, lambda _: lots.choice([0, 1, 2, 2, 4, None])))
        assert sum(row.points for row in tally(bots, rounds)) == len(rounds) * ((bots + 1) // 2)


def test_byes_go_round_even_among_rematches():
    rounds = []
    for _ in range(9):
        rounds.append(play(swiss_round(tally(3, rounds)), SWISS, lambda _: 4))
    assert [row.byes for row in tally(3, rounds)] == [3, 3, 3]


def test_in_a_swiss_the_upper_half_meets_the_lower_and_equals_meet():
    first = swiss_round(tally(9, []))
    assert first == [(0, 4), (1, 5), (2, 6), (3, 7), (8, None)]
    second = swiss_round(tally(9, [play(first, SWISS, lambda _: 4)]))
    assert second == [(0, 2), (1, 3), (8, 4), (5, 6), (7, None)]


def test_the_rematches_of_a_long_swiss_are_the_same_in_every_release():
    """Other pairings have as few, so another search for a matching would change its games."""
    met = "5867491 6789250 7593186 8972564 9658073 0246317 1405832 2130945 3014629 4321708"
    points = [5, 1, 4, 2, 4, 3, 4, 3, 5, 4]
    rows = [
        Tally(bot, points[bot], opponents=list(map(int, rivals)))
        for bot, rivals in enumerate(met.split())
    ]
    assert swiss_round(rows) == [(0, 2), (8, 5), (4, 1), (6, 9), (7, 3)]


def test_two_odd_halves_that_have_met_each_other_need_one_rematch():
    """Trying pairings in turn would not end."""
    rows = [Tally(bot, opponents=[*range(1 - bot % 2, 102, 2)]) for bot in range(102)]
    assert sum((one + other) % 2 for one, other in swiss_round(rows)) == 1


def test_swiss_tie_breaks_apply_in_their_order():
    rows = [
        Tally(4, points=2),
        Tally(3, points=1, opponents_points=3),
        Tally(2, points=1, opponents_points=2, game_points=3, games=4),
        Tally(0, points=1, opponents_points=2, game_points=4, games=8),
        Tally(1, points=1, opponents_points=2, game_points=2, games=4),
    ]
    assert sorted(Random(1).sample(rows, 5), key=swiss_order) == rows


@pytest.mark.parametrize("bots", [*range(2, 20), 40, 1000])
def test_a_bracket_keeps_the_best_apart_and_leaves_one_unbeaten(bots):
    by_seed, by_lot, lots = [], [], Random(bots)
    for left in range(rounds_for(bots), 0, -1):
        couples = knockout_round(bots, by_seed)
        playing = sorted(x for couple in couples for x in couple if x is not None)
        assert playing == [*range(min(bots, 2**left))]
        byes = sorted(bot for bot, other in couples if other is None)
        assert byes == [*range(max(0, 2**left - bots))]
        assert all(other is None or bot + other == 2**left - 1 for bot, other in couples)
        by_seed.append(play(couples, KNOCKOUT, lambda _: 2))
        by_lot.append(play(knockout_round(bots, by_lot), KNOCKOUT, lambda _: lots.randint(0, 4)))
    assert [row.bot for row in sorted(tally(bots, by_seed), key=knockout_order)] == [*range(bots)]
    places, (last,) = sorted(tally(bots, by_lot), key=knockout_order), by_lot[-1]
    assert [row.bot for row in places if not row.beaten] == [last.winner] == [places[0].bot]
    assert places[1].bot in (last.first, last.second)


@pytest.mark.parametrize(
    ("settings", "pairs", "out", "expected"),
    [
        (KNOCKOUT, [3], (), (5, "games")),
        (KNOCKOUT, [3], (5,), (5, "games")),
        (KNOCKOUT, [2], (), (None, "")),
        (KNOCKOUT, [None, 1], (), (2, "extra pairs")),
        (KNOCKOUT, [2, 2], (), (2, "seed")),
        (SWISS, [None, None], (), (None, "draw")),
        (SWISS, [2], (2,), (5, "walkover")),
        (SWISS, [], (2, 5), (None, "walkover")),
        (KNOCKOUT, [], (2, 5), (2, "walkover")),
    ],
)
def test_what_decides_a_tie(settings, pairs, out, expected):
    meeting = Meeting(5, 2)
    for number, half_points in enumerate(pairs):
        meeting.add(number, half_points)
    meeting.decide(settings, out)
    assert (meeting.winner, meeting.decided_by) == expected
