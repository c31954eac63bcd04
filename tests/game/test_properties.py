"""What holds at every step of random games under random rules."""

from dataclasses import replace
from functools import reduce
from itertools import product
from random import Random

import pytest

from arena.game import (
    CLASSIC,
    Attack,
    Dice,
    End,
    Game,
    IllegalActionError,
    Move,
    UnitClass,
    apply,
    random_setup,
)
from arena.game.play import opening

pytestmark = pytest.mark.parametrize("seed", range(25))


def start(seed):
    roll = Random(seed).randint
    stats = [(1, 120), (0, 60), (-80, 80), (0, 4), (0, 2), (1, 90), (0, 4)]
    width = roll(2, 7)
    rules = replace(
        CLASSIC,
        width=width,
        height=roll(1, 5),
        deploy_columns=roll(1, width // 2),
        attack_jitter=roll(0, 9),
        inactive_limit=roll(3, 20),
        turn_limit=roll(10, 50),
        classes={name: UnitClass(name, *(roll(*span) for span in stats)) for name in "abc"},
    )
    return rules, random_setup(rules, seed, size=roll(1, 8))


def legal(state):
    moves = [Move(*square) for square in state.legal_moves()]
    return moves + [Attack(*square) for square in state.legal_attacks()]


def steps(seed):
    """The game before each of its actions, and once more when it is over."""
    game, random = Game(*start(seed), seed), Random(seed)
    while not game.outcome:
        yield game
        game.play(random.choice([End(), *legal(game.state)]))
    yield game


def test_the_events_give_the_state(seed):
    first = opening(*start(seed), Dice(seed))
    for game in steps(seed):
        assert reduce(apply, game.events, first) == game.state


def test_exactly_the_listed_actions_are_legal_and_the_rest_change_nothing(seed):
    for game in steps(seed):
        if game.outcome:
            break
        state, accepted = game.state, []
        columns, rows = range(-1, state.rules.width + 1), range(-1, state.rules.height + 1)
        for kind, x, y in product((Move, Attack), columns, rows):
            trial = Game.from_state(state, seed)
            try:
                trial.play(kind(x, y))
                accepted.append(kind(x, y))
            except IllegalActionError:
                after = trial.state, trial.events, trial.dice.state, trial.outcome
                assert after == (state, [], seed, None)
        assert accepted == legal(state)


def test_every_position_is_sound(seed):
    for game in steps(seed):
        state = game.state
        squares = [unit.square for unit in state.units if unit.standing]
        assert len(squares) == len(set(squares))
        assert all(0 <= unit.hp <= unit.kind.hp for unit in state.units)
        assert all(unit.standing or unit.bar == 0 for unit in state.units)
        assert game.outcome or state.actor.bar >= state.rules.bar_full
        assert state.turn <= state.rules.turn_limit
