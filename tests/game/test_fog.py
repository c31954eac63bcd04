"""What a side sees, is told and can infer."""

from dataclasses import replace

import pytest

from arena.game import (
    Ability,
    Attack,
    Attacked,
    Belief,
    Cast,
    End,
    Game,
    Hit,
    IllegalActionError,
    Lost,
    Move,
    Moved,
    Sighted,
)
from staged import changed, kind, staged

PAWN, SCOUT = kind(sight=2), kind("scout", sight=9)
LANE = "." * 12


def foggy(picture, left, right, **changes):
    return staged(picture, left, right, fog=True, **changes)


def shown(game, side, number):
    unit = game.view(side).units[number]
    return unit.square, unit.hidden


def test_a_side_sees_what_is_in_sight_and_in_line_of_a_standing_unit():
    game = foggy(".T..........", [(PAWN, 0, 0), (PAWN, 7, 0)], [(PAWN, 11, 0)])
    assert game.state.seen_by("left") == {(x, 0) for x in (0, 1, 5, 6, 7, 8, 9)}
    assert changed(game, 1, hp=0).state.seen_by("left") == {(0, 0), (1, 0)}
    assert (shown(game, "left", 2), game.events_seen("left")) == (((11, 0), True), [])


def test_sight_means_nothing_without_fog():
    rules = foggy(LANE, [(PAWN, 0, 0)], [(PAWN, 11, 0)]).state.rules
    assert replace(rules, fog=False).classes["pawn"] == kind()


def test_a_move_to_an_unseen_square_is_refused_alike_whoever_stands_there():
    reasons = set()
    for x in 3, 4:
        game = foggy(LANE, [(kind("fast", sight=2, move=4), 0, 0)], [(PAWN, x, 0)])
        assert game.view("left").legal_moves() == [(1, 0), (2, 0)]
        with pytest.raises(IllegalActionError, match="unseen") as caught:
            game.play(Move(3, 0))
        reasons.add(str(caught.value))
    assert len(reasons) == 1


def test_a_target_must_be_seen_by_someone_and_a_splash_finds_the_unseen():
    bomber = kind("bomber", sight=1, range=6, area=1, attack=100)
    right = [(PAWN, 5, 0), (PAWN, 6, 0), (PAWN, 11, 0)]
    with pytest.raises(IllegalActionError, match="no enemy that its side sees"):
        foggy(LANE, [(bomber, 0, 0)], right).play(Attack(5, 0))
    game = foggy(LANE, [(bomber, 0, 0), (PAWN, 3, 0)], right)
    assert [unit.id for unit in game.view("left").hit_by((6, 0))] == [2]
    assert [unit.id for unit in game.view("left").enemies] == [2, 3, 4]
    game.play(Attack(6, 0))
    assert game.events_seen("left") == [Attacked(0, 6, 0, (Hit(2, 100), Hit(3, 100)))]
    assert shown(game, "left", 3) == ((6, 0), False)


def test_a_hidden_unit_that_falls_keeps_the_square_last_seen():
    bomber = kind("bomber", sight=2, range=3, area=2, attack=100)
    game = foggy(LANE, [(PAWN, 6, 0), (PAWN, 2, 0), (PAWN, 11, 0)], [(bomber, 0, 0)])
    game.play(Move(4, 0))
    while game.state.active != 3:
        game.play(End())
    game.play(Attack(2, 0))
    assert (game.state.units[0].hp, shown(game, "right", 0)) == (0, ((6, 0), False))


def test_an_action_is_judged_on_the_view_that_the_last_one_left():
    archer = kind("archer", sight=2, range=5)
    game = foggy(LANE, [(archer, 0, 0)], [(PAWN, 4, 0)])
    assert game.view("left").after_move((2, 0)).legal_attacks() == []  # it cannot know yet
    game.play(Move(2, 0))
    assert game.events_seen("left") == [Moved(0, 2, 0), Sighted(1, 4, 0)]
    assert game.play(Attack(4, 0))[0].hits == (Hit(1, 30),)
    game = foggy(LANE, [(archer, 2, 0)], [(PAWN, 4, 0)])
    assert game.view("left").after_move((0, 0)).legal_attacks() == []
    game.play(Move(0, 0))
    with pytest.raises(IllegalActionError):
        game.play(Attack(4, 0))


@pytest.mark.parametrize(
    ("start", "end", "told", "unit"),
    [
        (0, 2, [Moved(0)], ((0, 0), True)),
        (2, 4, [Moved(0, 4, 0), Sighted(0, 4, 0)], ((4, 0), False)),
        (4, 5, [Moved(0, 5, 0)], ((5, 0), False)),
        (4, 2, [Moved(0), Lost(0)], ((4, 0), True)),
    ],
)
def test_what_the_enemy_is_told_of_a_move(start, end, told, unit):
    game = foggy(LANE, [(SCOUT, start, 0)], [(PAWN, 6, 0)])
    game.play(Move(end, 0))
    assert (game.events_seen("right"), shown(game, "right", 0)) == (told, unit)


def test_an_aim_is_told_if_it_was_seen_before_and_the_wiped_out_lose_sight():
    bomber = kind("bomber", sight=9, range=9, area=3, attack=100)
    left, hits = [(bomber, 0, 0), (PAWN, 7, 0), (PAWN, 5, 0)], (Hit(3, 100),)
    for x, told in (3, Attacked(0, hits=hits)), (4, Attacked(0, 4, 0, hits)):
        game = foggy(LANE, left, [(PAWN, 6, 0)])
        game.play(Attack(x, 0))
        assert game.events_seen("right") == [told, Lost(1), Lost(2)]


def test_no_game_goes_on_from_a_view():
    game = foggy(LANE, [(PAWN, 0, 0)], [(PAWN, 11, 0)])
    with pytest.raises(ValueError, match="only a view"):
        Game.from_state(game.view("left"), 0)


def possible(game, *actions, opening=True, number=0):
    """The columns on which the right believes that a unit can be, after these actions."""
    belief = Belief("right")
    if opening:
        belief.update([], game.view("right"))
    for action in actions:
        game.play(action)
    view = game.view("right")
    belief.update(game.events_seen("right"), view)
    return [x for x, _ in belief.squares(view, view.units[number])]


@pytest.mark.parametrize("opening", [True, False])
def test_a_belief_follows_moves_walls_and_where_the_side_looked(opening):
    def after(picture, watcher, *actions):
        game = foggy(picture, [(SCOUT, 3, 0)], [(kind(sight=2, speed=99), watcher, 0)])
        return possible(game, *actions, opening=opening)

    assert after(LANE, 11, End()) == [3]
    assert after(LANE, 11, Move(2, 0)) == [1, 2, 4, 5]
    assert after("....#.......", 11, Move(2, 0)) == [1, 2]
    assert after(LANE, 7, Move(2, 0)) == [1, 2, 4]
    assert after(LANE, 8, Move(2, 0), End(), Move(6, 0)) == [1, 2]


@pytest.mark.parametrize("opening", [True, False])
def test_a_belief_narrows_to_the_squares_from_which_a_hit_can_have_come(opening):
    def after(*actions, **stats):
        game = foggy(LANE, [(kind("archer", sight=9, **stats), 3, 0)], [(kind(sight=1), 9, 0)])
        return possible(game, *actions, opening=opening)

    assert after(Move(5, 0), Attack(9, 0), range=5) == [4, 5]
    assert after(Move(5, 0), Attack(7, 0), range=2, area=2) == [5]


def test_a_belief_narrows_by_whom_a_splash_hit_and_missed():
    bomber = kind("bomber", sight=1, range=9, area=1, speed=99)
    for end, columns in (4, [4]), (2, [1, 2]):
        left = [(kind("fast", move=2, sight=9), 3, 0), (kind("slow", speed=1), 5, 0)]
        game = foggy(LANE, left, [(bomber, 11, 0), (kind("eye", sight=1, speed=1), 6, 0)])
        assert possible(game, Move(end, 0), End(), Attack(5, 0)) == columns


def test_a_belief_narrows_by_whom_an_enemy_healed():
    cure = Ability("cure", 1, 1, 0, "friends", heal=5)
    healer = kind("healer", mp=1, abilities=("cure",))
    game = foggy(LANE, [(healer, 3, 0), (PAWN, 0, 0)], [(PAWN, 11, 0)], abilities=[cure])
    assert possible(game, Move(1, 0), Cast("cure", 0, 0)) == [1]
