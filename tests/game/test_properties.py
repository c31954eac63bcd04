"""What holds at every step of random games under random rules."""

from functools import reduce
from itertools import product
from random import Random

import pytest

from any_rules import small_rules
from arena.game import Attack, Dice, End, Game, IllegalActionError, Move, apply, random_setup
from arena.game.play import opening

pytestmark = pytest.mark.parametrize("seed", range(25))


def start(seed):
    rules = small_rules(chance := Random(seed))
    return rules, random_setup(rules, seed, size=chance.randint(1, 8))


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
