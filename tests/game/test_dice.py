"""The dice are frozen: a failure here means that stored games no longer replay."""

import doctest
from pathlib import Path

from arena.game import CLASSIC, Attack, Dice, End, Game, Setup, Team, damage, random_setup
from arena.game.play import opening


def test_splitmix64_gives_its_published_sequence():
    dice = Dice(1234567)
    assert [dice.draw() for _ in range(5)] == [
        6457827717110365317,
        3203168211198807973,
        9817491932198370423,
        4593380528125082431,
        16408922859458223821,
    ]


def test_the_vectors_in_the_manual():
    manual = Path(__file__).parents[2] / "docs/02-rules.md"
    result = doctest.testfile(str(manual), module_relative=False, encoding="utf-8")
    assert result.attempted > 10
    assert result.failed == 0


def test_a_roll_includes_both_ends_and_always_takes_one_draw():
    dice, twin = Dice(0), Dice(0)
    assert dice.roll(4, 4) == 4
    twin.draw()
    assert dice.state == twin.state
    assert {dice.roll(-1, 1) for _ in range(50)} == {-1, 0, 1}


def test_the_order_of_rolls_in_a_game():
    left = Team(("bomber",), ((1, 0),), (9999,))
    setup = Setup(left, Team(("archer", "fighter"), ((4, 0), (4, 1))))
    for seed in range(20):
        dice = Dice(seed)
        bars = [9999, dice.roll(0, 5000), dice.roll(0, 5000)]
        state = opening(CLASSIC, setup, Dice(seed))
        assert [unit.bar for unit in state.units] == bars
        game = Game(CLASSIC, setup, seed)
        game.state = game.state.after_move((2, 0)).replace(moved=False)
        hits = game.play(Attack(4, 0))[0].hits
        assert [hit.damage for hit in hits] == [damage(30 + dice.roll(-1, 1), d) for d in (15, 45)]
        assert game.play(End())[0].bar == dice.roll(1000, 2000)


def test_the_order_of_draws_in_a_random_setup():
    dice, names = Dice(5), ["archer", "assassin", "black_belt", "bomber", "fighter"]
    lineup = tuple(names[dice.roll(0, 4)] for _ in range(3))
    teams = []
    for columns in (0, 1), (4, 5):
        free = [(x, y) for x in columns for y in range(6)]
        teams.append(Team(lineup, tuple(free.pop(dice.roll(0, last)) for last in (11, 10, 9))))
    assert random_setup(CLASSIC, 5) == Setup(*teams)
