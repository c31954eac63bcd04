"""The rules of docs/02-rules.md, one by one."""

from dataclasses import replace

import pytest

from arena.game import (
    CLASSIC,
    Attack,
    Attacked,
    Began,
    End,
    Ended,
    Game,
    Hit,
    IllegalActionError,
    Move,
    Moved,
    Outcome,
    State,
    Unit,
)
from arena.game.play import next_turn


def unit(name, x, y, hp=None, bar=0):
    kind = CLASSIC.classes[name]
    return Unit(0, "left", kind, kind.hp if hp is None else hp, x, y, bar)


def position(left, right, seed=0, **changes):
    """A game in which the first unit on the left is to act."""
    units = [*left, *(u.replace(side="right") for u in right)]
    numbered = tuple(u.replace(id=number) for number, u in enumerate(units))
    return Game.from_state(State(replace(CLASSIC, **changes), numbered), seed)


def duel(seed=0, **changes):
    return position([unit("fighter", 2, 2)], [unit("archer", 3, 2)], seed, **changes)


@pytest.mark.parametrize(
    ("fighter", "assassin", "began"),  # speeds 40 and 80
    [
        (0, 0, Began(1, 125)),
        (9960, 0, Began(0, 1)),
        (9959, 0, Began(0, 2)),
        (10_000, 9999, Began(0, 0)),
        (9960, 9920, Began(0, 1)),  # together: the lower id
        (9960, 9921, Began(1, 1)),  # in the same tick, but earlier in it
        (10_030, 10_059, Began(0, 0)),  # the first to fill, not the fullest
        (10_030, 10_061, Began(1, 0)),
    ],
)
def test_whose_turn(fighter, assassin, began):
    game = position([unit("fighter", 0, 0, bar=fighter)], [unit("assassin", 5, 5, bar=assassin)])
    assert next_turn(game.state) == began


def test_ticks_fill_standing_bars_without_a_cap():
    right = [unit("assassin", 5, 5, bar=9990), unit("assassin", 4, 4, hp=0)]
    game = position([unit("fighter", 0, 0)], right)
    ended, began = game.play(End())
    assert (began, game.state.tick) == (Began(1, 1), 1)
    assert [u.bar for u in game.state.units] == [ended.bar + 40, 10_070, 0]


def test_waiting_fills_bars_and_keeps_the_turn():
    game = duel()
    game.wait(1000)
    assert (game.state.active, game.state.tick, game.state.units[1].bar) == (0, 1000, 35_000)
    with pytest.raises(IllegalActionError, match="at least 1 tick"):
        game.wait(0)


@pytest.mark.parametrize(
    ("actions", "bars", "inactive"),
    [
        ([End()], (2500, 5000), 8),
        ([Move(2, 3), End()], (1000, 2000), 8),
        ([Attack(3, 2), End()], (1000, 2000), 0),
        ([Move(3, 3), Attack(3, 2)], (0, 500), 0),
        ([Attack(3, 2), Move(0, 2)], (0, 500), 0),
    ],
)
def test_the_end_of_a_turn(actions, bars, inactive):
    for seed in range(20):
        game = Game.from_state(duel().state.replace(inactive_turns=7), seed)
        for action in actions:
            assert game.state.turn == 0
            game.play(action)
        assert bars[0] <= game.events[-2].bar <= bars[1]
        assert (game.state.turn, game.state.inactive_turns) == (1, inactive)


def test_units_do_not_block_the_way_and_the_fallen_occupy_nothing():
    game = position([unit("fighter", 0, 0)], [unit("archer", 1, 0), unit("archer", 2, 0, hp=0)])
    assert game.play(Move(2, 0)) == [Moved(0, 2, 0)]


@pytest.mark.parametrize(
    ("actions", "why"),
    [
        ([Move(2, 2)], "it already stands there"),
        ([Move(3, 2)], "unit 1 stands there"),
        ([Move(4, 3)], "3 away, and its move is 2"),
        ([Move(2, -1)], "off the 6×6 board"),
        ([Move(2, 3), Move(2, 4)], "already moved"),
        ([Attack(6, 2)], "off the 6×6 board"),
        ([Attack(3, 3)], "2 away, and its range is 1"),
        ([Attack(2, 3)], "must hit someone"),
        ([Attack(3, 2), Attack(3, 2)], "already attacked"),
    ],
)
def test_illegal_actions(actions, why):
    game = duel()
    for action in actions[:-1]:
        game.play(action)
    with pytest.raises(IllegalActionError, match=why):
        game.play(actions[-1])


@pytest.mark.parametrize(
    ("square", "hit"),
    [((2, 2), [2, 3]), ((3, 2), [4]), ((1, 3), [2, 3]), ((1, 2), [3])],
    ids=["its own", "a friend's", "empty", "an enemy's"],
)
def test_an_area_attack_hits_standing_enemies_in_id_order(square, hit):
    right = [unit("archer", *at) for at in [(2, 3), (1, 2), (4, 2)]] + [unit("archer", 2, 1, hp=0)]
    game = position([unit("bomber", 2, 2), unit("fighter", 3, 2)], right, attack_jitter=0)
    assert game.play(Attack(*square)) == [Attacked(0, *square, tuple(Hit(n, 26) for n in hit))]
    archers = [274 if number in hit else 300 for number in (2, 3, 4)]
    assert [u.hp for u in game.state.units] == [300, 500, *archers, 0]


@pytest.mark.parametrize(
    ("attacker", "target", "rolls"),
    [("black_belt", "fighter", {48, 49}), ("assassin", "archer", {38, 39, 40})],
)
def test_jitter(attacker, target, rolls):
    games = [position([unit(attacker, 0, 0)], [unit(target, 0, 1)], seed) for seed in range(40)]
    assert {game.play(Attack(0, 1))[0].hits[0].damage for game in games} == rolls


def test_a_knockout_reports_the_roll_and_empties_hp_and_bar():
    right = [unit("archer", 0, 1, hp=1, bar=9999), unit("archer", 5, 5)]
    game = position([unit("fighter", 0, 0)], right, attack_jitter=0)
    assert game.play(Attack(0, 1))[0].hits == (Hit(1, 26),)
    assert (game.state.units[1].hp, game.state.units[1].bar, game.outcome) == (0, 0, None)


@pytest.mark.parametrize("before", [[], [Move(1, 1)]])
def test_annihilation_ends_the_game_at_once(before):
    game = position([unit("fighter", 0, 0)], [unit("archer", 0, 1, hp=1)], turn_limit=1)
    game.state = game.state.replace(inactive_turns=29)
    for action in [*before, Attack(0, 1)]:
        game.play(action)
    assert game.outcome == Outcome("left", "annihilation")
    assert isinstance(game.events[-1], Attacked)
    assert (game.state.turn, game.state.inactive_turns) == (1, 0)
    with pytest.raises(IllegalActionError, match="over"):
        game.play(End())


@pytest.mark.parametrize(
    ("turn_limit", "turns", "reason"),
    [(5000, 30, "inactivity"), (30, 30, "inactivity"), (29, 29, "turn_limit")],
)
@pytest.mark.parametrize(
    ("hps", "winner"),
    [((1, 1), "right"), ((99, 0), "left"), ((101, 0), "right"), ((100, 0), "draw")],
)
def test_at_a_limit_units_count_and_then_hp(turn_limit, turns, reason, hps, winner):
    right = [unit("archer", 5, y, hp=hp) for y, hp in enumerate(hps)]
    game = position([unit("fighter", 0, 0, hp=100)], right, turn_limit=turn_limit)
    for _ in range(turns):
        game.play(End())
    assert game.outcome == Outcome(winner, reason)
    assert isinstance(game.events[-1], Ended)
