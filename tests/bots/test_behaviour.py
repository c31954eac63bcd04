"""Each reference in positions where its description leaves one answer."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given

from any_rules import SEEDS, deep_scenarios, examples, scenarios
from arena import sim
from arena.game import CLASSIC, Attack, End, Game, Move, State, Unit
from arena_bots import candidates
from in_process import play_turn, start_bot

SEARCHERS = ["montecarlo", "minimax", "mcts"]


def facing(actor, *enemies):
    """A state with one unit on the left, to act. A unit is a class, a square and perhaps HP."""
    units = []
    for number, (name, square, *hp) in enumerate([actor, *enemies]):
        kind = CLASSIC.classes[name]
        side, bar = ("right", 9000) if number else ("left", CLASSIC.bar_full)
        units.append(Unit(number, side, kind, hp[0] if hp else kind.hp, *square, bar))
    return State(CLASSIC, tuple(units))


def answers(name, state, seeds=40, **options):
    return Counter(tuple(start_bot(name, seed, **options).act(state)) for seed in range(seeds))


def test_random_attacks_first_three_times_in_four():
    counts = answers("random", facing(("archer", (2, 2)), ("fighter", (3, 2))), seeds=1000)
    assert 700 < sum(n for turn, n in counts.items() if turn[0] == Attack(3, 2)) < 800


def test_random_goes_to_every_reachable_square():
    state = facing(("fighter", (0, 0)), ("fighter", (5, 5)))
    assert set(answers("random", state)) == {(Move(*one), End()) for one in state.legal_moves()}


def test_offensive_weighs_distance_against_hp_and_then_stands_still():
    state = facing(("archer", (0, 0)), ("fighter", (1, 0), 250), ("fighter", (3, 0), 200))
    assert set(answers("offensive", state)) == {(Attack(1, 0), End())}
    assert set(answers("offensive", state, distance_weight=0)) == {(Attack(3, 0), End())}


def test_offensive_closes_in_by_any_nearest_square_and_attacks():
    state = facing(("fighter", (0, 0)), ("fighter", (2, 1)))
    expected = {(Move(2, 0), Attack(2, 1)), (Move(1, 1), Attack(2, 1))}
    assert set(answers("offensive", state)) == expected


@pytest.mark.parametrize(
    ("hp", "turn"),
    [
        pytest.param(25, [[Attack(1, 0), Move(2, 0)]], id="foreseen"),
        pytest.param(26, [[Attack(1, 0)], [Move(2, 0)]], id="left to the dice"),
    ],
)
def test_offensive_sees_a_knockout_and_heads_for_the_next_enemy(hp, turn):
    state = facing(("fighter", (0, 0)), ("archer", (1, 0), hp), ("fighter", (5, 0)))
    assert play_turn(Game.from_state(state, 0), start_bot("offensive")) == turn


@pytest.mark.parametrize(("retarget", "step"), [(0.0, Move(2, 0)), (1.0, Move(0, 2))])
def test_offensive_remembers_its_target(retarget, step):
    bot = start_bot("offensive", retarget=retarget)
    bot.act(facing(("fighter", (0, 0)), ("fighter", (5, 0), 100), ("fighter", (0, 5))))
    later = facing(("fighter", (0, 0)), ("fighter", (5, 0), 100), ("fighter", (0, 5), 50))
    assert bot.act(later) == [step, End()]


def test_ninja_hits_the_most_and_retreats():
    state = facing(("bomber", (2, 2)), ("fighter", (4, 1)), ("fighter", (4, 3)))
    for seed in range(20):
        turn = play_turn(Game.from_state(state, 0), start_bot("ninja", seed))
        attack, move = (action for answer in turn for action in answer)
        assert attack == Attack(4, 2)
        assert all(enemy.distance_to((move.x, move.y)) > 2 for enemy in state.enemies)


def test_ninja_approaches_when_it_cannot_attack():
    state = facing(("fighter", (0, 0)), ("fighter", (3, 0)))
    assert set(answers("ninja", state)) == {(Move(2, 0), Attack(3, 0))}


def step_by_step(game, bot):
    """A scripted turn that sees the true state after every action."""
    turn, bot.state = game.state.turn, game.state
    for action in filter(None, bot.script()):
        game.play(action)
        bot.state = game.state
        if game.state.turn > turn:
            return
    game.play(End())


@pytest.mark.parametrize("name", ["random", "offensive", "ninja"])
@examples(25)
@given(scenario=scenarios(), seed=SEEDS)
def test_sending_a_turn_whole_changes_nothing(name, scenario, seed):
    events = []
    for take_turn in (play_turn, step_by_step):
        game = Game(*scenario, seed)
        bots = {"left": start_bot(name, 1), "right": start_bot(name, 2)}
        while not game.outcome:
            take_turn(game, bots[game.state.actor.side])
        events.append(game.events)
    assert events[0] == events[1]


@pytest.mark.parametrize("name", ["random", "offensive"])
@examples(60)
@given(scenario=scenarios() | deep_scenarios(fog=False), seed=SEEDS)
def test_a_playout_policy_is_its_bot_roll_for_roll(name, scenario, seed):
    game = Game(*scenario, seed)
    position = sim.from_state(game.state, game.dice.state)
    bots = {"left": start_bot(name), "right": start_bot(name)}
    while not game.outcome:
        bot = bots[game.state.actor.side]
        bot.dice = game.dice
        # Some turns are under way when the policy takes over.
        if game.state.turn % 5 == 1 and (squares := game.state.legal_moves()):
            game.play(Move(*squares[0]))
            sim.move(position, *squares[0])
        elif game.state.turn % 5 == 3 and (squares := game.state.legal_attacks()):
            game.play(Attack(*squares[0]))
            sim.attack(position, *squares[0])
        if not game.outcome:
            step_by_step(game, bot)
        getattr(sim, f"play_{name}")(position, 1)
        assert sim.to_state(position, game.state.rules) == game.state


@examples(50)
@given(scenario=scenarios(), seed=SEEDS)
def test_candidates_are_all_attacks_the_moves_into_range_and_staying(scenario, seed):
    state, found = Game(*scenario, seed).state, np.empty(candidates.MAX_CANDIDATES, np.int64)
    count = candidates.list_children(sim.from_state(state, seed), 6, found)
    *actions, stay = (candidates.as_action(one, state.rules) for one in found[:count].tolist())
    attacks, moves = (
        [(one.x, one.y) for one in actions if isinstance(one, kind)] for kind in (Attack, Move)
    )
    assert (attacks, stay) == (state.legal_attacks(), End())
    if near := [one for one in state.legal_moves() if state.after_move(one).enemies_in_range()]:
        assert moves == near
    else:
        assert len(set(moves) & set(state.legal_moves())) == len(moves) <= 6


@pytest.mark.parametrize("name", SEARCHERS)
def test_a_searcher_takes_the_knockout(name):
    state = facing(("archer", (0, 0)), ("fighter", (1, 0)), ("black_belt", (0, 1), 10))
    assert set(answers(name, state)) == {(Attack(0, 1),)}


@pytest.mark.parametrize("name", SEARCHERS)
def test_a_searcher_moves_in_for_the_win_by_any_equal_square(name):
    state = facing(("fighter", (0, 0), 1), ("assassin", (2, 1), 1))
    assert set(answers(name, state)) == {(Move(2, 0), Attack(2, 1)), (Move(1, 1), Attack(2, 1))}
