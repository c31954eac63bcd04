"""Paths, lines, cover and goals."""

import pickle
from dataclasses import replace
from fractions import Fraction
from itertools import product
from math import inf
from random import Random

import pytest

from arena.game import (
    CLASSIC,
    Attack,
    Dice,
    End,
    Game,
    Hit,
    IllegalActionError,
    Move,
    Outcome,
    RulesError,
    Setup,
    Team,
    Terrain,
    random_setup,
)
from arena.game.board import Board
from arena.game.rules import with_map
from arena.game.terrain import BUILT_IN
from staged import changed, kind, staged

PAWN = kind()
LEGEND = BUILT_IN | {"s": Terrain("swamp", 5, -20, opaque=False, goal=False)}


def board(rows):
    return Board(tuple(tuple(LEGEND[symbol] for symbol in row) for row in rows))


def random_rows(seed, symbols):
    chance = Random(seed)
    width, height = chance.randint(2, 7), chance.randint(1, 6)
    rows = ["".join(chance.choices(symbols, k=width)) for _ in range(height)]
    return rows, list(product(range(width), range(height)))


def test_the_lines_from_one_square():
    ground = board(["........", ".#......", "........", "..#.T...", ".#.~....", "........"])
    blocked = ["".join("x."[ground.clear_line((1, 3), (x, y))] for x in range(8)) for y in range(6)]
    assert blocked == [".x...xxx", "....xxxx", "...xxxxx", "...xxxxx", "..xxxxxx", "xxxxxxxx"]


def is_clear(a, b, opaque):
    """By cutting the line with each square in exact fractions, with no walk from a to b."""
    touched = []
    for square in opaque - {a, b}:
        enters, leaves = Fraction(0), Fraction(1)
        for start, end, centre in zip(a, b, square, strict=True):
            if start == end:
                leaves = leaves if start == centre else -1
            else:
                edges = sorted(
                    Fraction(2 * (centre - start) + side, 2 * (end - start)) for side in (-1, 1)
                )
                enters, leaves = max(enters, edges[0]), min(leaves, edges[1])
        if enters < leaves:
            return False
        if enters == leaves:
            touched.append(enters)
    return len(touched) == len(set(touched))


@pytest.mark.parametrize("seed", range(12))
def test_lines_are_those_of_geometry(seed):
    rows, squares = random_rows(seed, "....~T#")
    ground, opaque = board(rows), {(x, y) for x, y in squares if rows[y][x] in "T#"}
    for a in squares:
        clear = {b for b in squares if is_clear(a, b, opaque)}
        assert {b for b in squares if ground.clear_line(a, b)} == clear
        assert {b for b in squares if ground.clear_line(b, a)} == clear
        near = {b for b in clear if abs(a[0] - b[0]) + abs(a[1] - b[1]) <= 3}
        assert ground.in_line(a, 3) == near


@pytest.mark.parametrize("seed", range(20))
def test_paths_are_the_cheapest_of_all(seed):
    rows, squares = random_rows(seed, "...Ts~#" if seed else ".")
    ground = board(rows)
    costs = {(x, y): cost for x, y in squares if (cost := LEGEND[rows[y][x]].cost)}
    best = dict.fromkeys(product(costs, costs), inf)
    for a, b in best:
        if (apart := abs(a[0] - b[0]) + abs(a[1] - b[1])) <= 1:
            best[a, b] = apart * costs[b]
    for via, a, b in product(costs, repeat=3):
        best[a, b] = min(best[a, b], best[a, via] + best[via, b])
    for a, b in product(costs, squares):
        cost, step = best.get((a, b), inf), ground.next_step(a, b)
        assert ground.path_cost(a, b) == (None if cost == inf else cost)
        if cost in (0, inf):
            assert step is None
        else:
            assert abs(a[0] - step[0]) + abs(a[1] - step[1]) == 1
            assert costs[step] + best[step, b] == cost
    for a, move in product(costs, (0, 1, 3, 7)):
        assert list(ground.reach(a, move)) == [b for b in costs if best[a, b] <= move]


def test_a_move_pays_for_the_squares_entered_and_passes_units():
    game = staged("T.T.. .#...", [(kind(move=3), 0, 0)], [(kind("foe"), 1, 0)])
    assert game.state.legal_moves() == [(0, 1), (2, 0)]


@pytest.mark.parametrize(
    ("square", "why"),
    [
        ((0, 1), "impassable water"),
        ((0, 2), "no path leads there"),
        ((2, 0), "the cheapest path there costs 3, and its move is 2"),
    ],
)
def test_a_refused_move_has_its_reason(square, why):
    with pytest.raises(IllegalActionError, match=why):
        staged(".T.. ~... .#..", [(PAWN, 0, 0)], [(PAWN, 3, 0)]).play(Move(*square))


def test_an_attack_needs_a_line_to_its_aim_and_its_splash_does_not():
    game = staged(".#..", [(kind("bomber", range=3, area=1), 0, 0)], [(PAWN, 2, 0)])
    assert (game.state.legal_attacks(), game.state.enemies_in_range()) == ([(1, 0)], [])
    with pytest.raises(IllegalActionError, match="no clear line"):
        game.play(Attack(2, 0))
    assert game.play(Attack(1, 0))[0].hits == (Hit(1, 30),)


@pytest.mark.parametrize(("ground", "dealt"), [(".", 27), ("T", 23), ("s", 33)])
def test_the_defense_of_the_targets_square_is_added(ground, dealt):
    game = staged(f"T{ground}", [(PAWN, 0, 0)], [(kind("foe", defense=10), 1, 0)], legend=LEGEND)
    assert game.play(Attack(1, 0))[0].hits == (Hit(1, dealt),)


@pytest.mark.parametrize(
    ("limit", "reason"), [("turn_limit", "turn_limit"), ("inactive_limit", "inactivity")]
)
@pytest.mark.parametrize(
    ("picture", "winner"), [("*...", "left"), ("*..*", "right"), (".*..", "right")]
)
def test_goals_decide_before_units(limit, reason, picture, winner):
    game = staged(picture, [(PAWN, 0, 0)], [(PAWN, 2, 0), (PAWN, 3, 0)], **{limit: 1})
    game.play(End())
    assert game.outcome == Outcome(winner, reason)


def test_a_fallen_unit_holds_no_goal():
    game = staged("*..*", [(PAWN, 0, 0), (PAWN, 1, 0)], [(PAWN, 2, 0), (PAWN, 3, 0)], turn_limit=1)
    game = changed(changed(changed(game, 3, hp=0), 1, hp=0), 0, hp=1)
    game.play(End())
    assert game.outcome.winner == "left"


def test_units_start_on_passable_squares_and_as_many_as_both_sides_can():
    rules = with_map(CLASSIC, ["#.T~", "~*..", "..#~"])
    assert rules.deploy_squares("left") == [(0, 2), (1, 0), (1, 1), (1, 2)]
    narrow = replace(rules, deploy_columns=1)
    assert random_setup(narrow, 1).right.squares == ((3, 1),)
    dice = Dice(5)
    for _ in range(3):  # the lineup
        dice.draw()
    squares = dice.sample(rules.deploy_squares("left"), 3)
    assert list(random_setup(rules, 5).left.squares) == squares
    with pytest.raises(RulesError, match=r"\[0, 0\], which is impassable wall"):
        Game(rules, Setup(Team(("archer",), ((0, 0),)), Team(("archer",), ((3, 1),))), 0)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["..##"], "the right has no room"),
        (["....", "..?."], r"row 2 \(y = 1\) has the unknown symbol '\?' at x = 2"),
        (["....", "..."], "row 2 .* has 3 squares"),
    ],
)
def test_a_bad_map_is_refused(rows, message):
    with pytest.raises(RulesError, match=message):
        with_map(CLASSIC, rows)


@pytest.mark.parametrize("rules", [CLASSIC, with_map(CLASSIC, ["..T..", ".#..."])])
def test_a_game_can_be_pickled_once_its_board_is_worked_out(rules):
    game = Game(rules, random_setup(rules, 1), 1)
    moves = game.state.legal_moves()
    again = pickle.loads(pickle.dumps(game))
    assert (again.state, again.state.legal_moves()) == (game.state, moves)
