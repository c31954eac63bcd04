"""The simulator against arena.game, event for event."""

from dataclasses import replace
from itertools import product

from hypothesis import example, given
from hypothesis import strategies as st

from any_rules import SEEDS, examples, scenarios
from arena import sim
from arena.game import (
    CLASSIC,
    Attack,
    Attacked,
    Began,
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

    @examples(300)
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


@examples(50)
@given(scenarios(), SEEDS, st.integers(1, 10**6))
def test_bars_that_overflowed_during_a_wait_act_in_the_same_order(scenario, seed, ticks):
    game = Game(*scenario, seed)
    game.wait(ticks)
    position = sim.from_state(game.state, game.dice.state)
    while not game.outcome:
        assert play(position, End()) == game.play(End())


@examples(200)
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
