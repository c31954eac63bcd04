"""The simulator against arena.game, event for event."""

import pickle
from dataclasses import replace
from itertools import product

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from any_rules import SEEDS, deep_scenarios, examples, legal_actions, scenarios
from arena import sim
from arena.game import (
    CLASSIC,
    Attack,
    Attacked,
    Began,
    Cast,
    Dice,
    End,
    Ended,
    Game,
    Hit,
    Move,
    Moved,
    damage,
    random_setup,
)
from arena.game.limits import MAX_STAT


def play(position, action):
    """Play an action, and tell its events from the position's fields alone."""
    units = position.units[: position.unit_count]
    actor, turn, tick = position.active, position.turn, position.tick
    units["last_hit"] = 0
    events = []
    if isinstance(action, Move):
        sim.move(position, action.x, action.y)
        events.append(Moved(actor, units[actor].x, units[actor].y))
    elif isinstance(action, Attack):
        sim.attack(position, action.x, action.y)
        hits = tuple(Hit(n, unit.last_hit) for n, unit in enumerate(units) if unit.last_hit)
        events.append(Attacked(actor, action.x, action.y, hits))
    else:
        sim.end_turn(position)
    outcome, ticks = sim.outcome(position), position.tick - tick
    if position.turn > turn and not (outcome and outcome.reason == "annihilation"):
        events.append(Ended(actor, units[actor].bar - ticks * units[actor].speed))
        events += [] if outcome else [Began(position.active, ticks)]
    return events


def test_whole_games_are_the_same():
    endings, too_far = set(), replace(CLASSIC, width=20, turn_limit=2)

    @examples(120)
    @given(scenarios(), SEEDS)
    @example((too_far, random_setup(too_far, 1)), 1)
    def check(scenario, seed):
        game, dice = Game(*scenario, seed), Dice(seed + 1)
        position = sim.from_state(game.state, game.dice.state)
        while not game.outcome:
            moves, attacks = game.state.legal_moves(), game.state.legal_attacks()
            assert list(map(tuple, sim.legal_moves(position).tolist())) == moves
            assert list(map(tuple, sim.legal_attacks(position).tolist())) == attacks
            actions = [End()]
            actions += [Move(*dice.pick(moves))] * 2 if moves else []
            actions += [Attack(*dice.pick(attacks))] * 3 if attacks else []
            action = dice.pick(actions)
            assert play(position, action) == game.play(action)
            assert sim.to_state(position, game.state.rules) == game.state
            assert (position.dice, sim.outcome(position)) == (game.dice.state, game.outcome)
            assert sim.outcome(sim.from_state(game.state)) == game.outcome
        winners = {"left": sim.LEFT, "right": sim.RIGHT, "draw": sim.DRAW}
        assert sim.winner(position) == winners[game.outcome.winner]
        endings.add((game.outcome.winner, game.outcome.reason))

    check()
    assert endings == {
        *product(["left", "right", "draw"], ["inactivity", "turn_limit"]),
        *product(["left", "right"], ["annihilation"]),
    }


@examples(20)
@given(scenarios(), SEEDS, st.integers(1, 10**6))
def test_bars_that_overflowed_during_a_wait_act_in_the_same_order(scenario, seed, ticks):
    game = Game(*scenario, seed)
    game.wait(ticks)
    position = sim.from_state(game.state, game.dice.state)
    while not game.outcome:
        assert play(position, End()) == game.play(End())


@examples(60)
@given(SEEDS, st.integers(-(2**61), 2**61), st.integers(0, 2**62))
def test_rolls_are_the_same(seed, low, span):
    position, dice = sim.positions(1)[0], Dice(seed)
    sim.seed(position, seed)
    for _ in range(3):
        assert sim.roll(position, low, low + span) == dice.roll(low, low + span)


def test_damage_is_the_same():
    attacks = [-MAX_STAT, *range(-2, 80), MAX_STAT, 2 * MAX_STAT]
    for attack, defense in product(attacks, [-MAX_STAT, *range(-120, 121, 5), MAX_STAT]):
        assert sim.damage(attack, defense) == damage(attack, defense)


def test_whole_games_are_the_same_on_maps_with_luck_abilities_and_fog():
    met = set()

    @examples(120)
    @given(deep_scenarios(), SEEDS)
    def check(scenario, seed):
        rules, game, dice = scenario[0], Game(*scenario, seed), Dice(seed + 1)
        position, names = sim.positions(1)[0], sorted(rules.abilities)
        sim.copy(sim.from_state(game.state, game.dice.state), position)
        while not game.outcome:
            legal = legal_actions(game.view(game.state.actor.side))
            listed = [Move(*one) for one in sim.legal_moves(position).tolist()]
            listed += [Attack(*one) for one in sim.legal_attacks(position).tolist()]
            for number, name in enumerate(names):
                listed += [Cast(name, *one) for one in sim.legal_casts(position, number).tolist()]
            assert {*listed, End()} == set(legal)
            kind = dice.pick(sorted({one.type for one in legal}))
            action = dice.pick([one for one in legal if one.type == kind])
            if isinstance(action, Cast):
                sim.cast(position, names.index(action.ability), action.x, action.y)
            else:
                play(position, action)
            for event in game.play(action):
                met.update([event.type, *(hit.critical for hit in getattr(event, "hits", ()))])
            assert sim.to_state(position, rules) == game.state
            assert (position.dice, sim.outcome(position)) == (game.dice.state, game.outcome)
            if not game.outcome and dice.lucky(20):  # it goes on from any state, effects and all
                position = sim.from_state(game.state, game.dice.state)

    check()
    assert met >= {"cast", True}


@examples(40)
@given(deep_scenarios(), SEEDS)
def test_paths_lines_and_sight_are_the_same(scenario, seed):
    state, dice = Game(*scenario, seed).state, Dice(seed)
    position, board = pickle.loads(pickle.dumps(sim.from_state(state))), state.rules.board
    squares = list(product(range(state.rules.width), range(state.rules.height)))
    for _ in range(40):
        a, b = dice.pick(squares), dice.pick(squares)
        cost = board.path_cost(a, b)
        assert sim.path_cost(position, *a, *b) == (sim.NO_PATH if cost is None else cost)
        assert sim.next_step(position, *a, *b) == (board.next_step(a, b) or a)
        assert sim.clear_line(position, *a, *b) == board.clear_line(a, b)
        assert sim.sees(position, sim.RIGHT, *a) == state.sees("right", a)


def test_a_view_is_refused():
    rules = replace(CLASSIC, width=20, fog=True)
    with pytest.raises(ValueError, match="hidden by fog"):
        sim.from_state(Game(rules, random_setup(rules, 1), 1).view("left"))
