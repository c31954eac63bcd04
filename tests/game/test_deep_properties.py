"""What holds at every step of random games with maps, luck, abilities and fog."""

from functools import reduce
from itertools import product

import pytest

from any_rules import deep_scenario, legal_actions
from arena.game import Attack, Belief, Cast, Dice, End, Game, IllegalActionError, Move, apply
from arena.game.board import SIDES, opponent
from arena.game.play import opening
from arena.game.state import with_unseen_hidden


def games(count, most_squares=100, **switches):
    for seed in range(count):
        rules, setup = deep_scenario(seed, **switches)
        if rules.width * rules.height <= most_squares:
            yield seed, rules, setup


def steps(seed, rules, setup):
    """The game before each of its actions, and once more when it is over."""
    game, dice = Game(rules, setup, seed), Dice(seed)
    while not game.outcome:
        yield game
        game.play(dice.pick(legal_actions(game.view(game.state.actor.side))))
    yield game


def test_exactly_the_actions_that_the_view_lists_are_legal():
    for seed, rules, setup in games(60, most_squares=42, turns=8):
        squares = list(product(range(-1, rules.width + 1), range(-1, rules.height + 1)))
        every = [kind(*square) for kind in (Move, Attack) for square in squares]
        every += [Cast(name, *square) for name in [*rules.abilities, "no"] for square in squares]
        for game in steps(seed, rules, setup):
            if game.outcome:
                break
            state, dice = game.state, game.dice.state
            listed = legal_actions(game.view(state.actor.side))
            assert listed == legal_actions(state)
            for action in listed:
                assert Game.from_state(state, 0).play(action)
            for action in set(every) - set(listed):
                try:
                    game.play(action)
                except IllegalActionError:
                    continue
                pytest.fail(f"{action} is taken in game {seed}")
            assert (game.state, game.dice.state) == (state, dice)


def test_what_is_planned_after_a_move_is_legal():
    for seed, rules, setup in games(40, fog=True, turns=15):
        for game in steps(seed, rules, setup):
            view = game.view(game.state.actor.side)
            for square in [] if game.outcome or view.attacked else view.legal_moves()[:3]:
                trial = Game.from_state(game.state, 0)
                trial.play(Move(*square))
                assert set(legal_actions(view.after_move(square))) <= set(
                    legal_actions(trial.state)
                )


def test_a_view_follows_from_its_events_and_hides_only_the_squares_of_the_unseen():
    for seed, rules, setup in games(100, fog=True):
        first = opening(rules, setup, Dice(seed))
        for game in steps(seed, rules, setup):
            truth = game.state
            for side in SIDES:
                view, seen = game.view(side), truth.seen_by(side)
                assert view.replace(units=truth.units) == truth
                for told, unit in zip(view.units, truth.units, strict=True):
                    assert told.replace(x=unit.x, y=unit.y, hidden=False) == unit
                    assert told.hidden == (unit.standing and unit.square not in seen)
                    assert told.square == unit.square or told.hidden or not unit.standing
        assert reduce(apply, game.events, first) == game.state
        for side in SIDES:
            told = reduce(apply, game.events_seen(side), with_unseen_hidden(first, side))
            assert told == game.view(side)


@pytest.mark.parametrize("late", [0, 3, 12])
def test_a_belief_holds_the_truth_and_draws_what_the_side_could_be_seeing(late):
    hidden = possible = unseen = 0
    for seed, rules, setup in games(70, fog=True):
        side = SIDES[seed % 2]
        belief, told = Belief(side), 0
        for number, game in enumerate(steps(seed, rules, setup)):
            if number < late:
                continue
            view, events = game.view(side), game.events_seen(side)
            belief.update(events[told:], view)
            told, seen = len(events), view.seen_by(side)
            for enemy in view.standing(opponent(side)):
                squares = belief.squares(view, enemy)
                assert game.state.units[enemy.id].square in squares, seed
                if enemy.hidden:
                    assert all(map(rules.board.passable, squares))
                    assert seen.isdisjoint(squares)
                    hidden, possible = hidden + 1, possible + len(squares)
                    unseen += rules.width * rules.height - len(seen)
            drawn = belief.draw(view, number)
            standing = [unit for unit in drawn.units if unit.standing]
            assert len({unit.square for unit in standing}) == len(standing)
            for unit, known in zip(drawn.units, view.units, strict=True):
                assert unit.square in belief.squares(view, known)
                assert unit == known.replace(x=unit.x, y=unit.y, hidden=False)
    assert hidden > 500
    assert possible < unseen / 3


def test_a_drawn_state_repeats_by_its_seed_and_can_be_played_on():
    differ = 0
    for seed, rules, setup in games(40, fog=True):
        *_, game = steps(seed, rules, setup)
        view, belief = game.view("left"), Belief("left")
        belief.update(game.events_seen("left"), view)
        assert belief.draw(view, 1) == belief.draw(view, 1)
        differ += belief.draw(view, 1) != belief.draw(view, 2)
        if not any(unit.hidden for unit in view.units):
            assert belief.draw(view, 1) is view
        elif view.actor.standing:
            assert Game.from_state(belief.draw(view, 1), 0).play(End())
    assert differ
