import copy
from dataclasses import replace

import pytest

from arena.game import CLASSIC, Ability, Attack, Cast, Dice, End, Game, Move, State, Unit, UnitClass
from arena.game.rules import with_map
from arena.positions import proof
from arena.positions.position import Goal, Position, play_turn, read_turn
from arena.positions.proof import WIN, GoalCheck, Search, lead, prove, whole_turns
from arena.positions.scoring import find_positions

TACTICS = {position.name: position for position in find_positions("tactics-1").positions}


def test_the_shipped_suite_keeps_its_size():
    assert len(TACTICS) == 26


@pytest.mark.parametrize("name", TACTICS)
def test_each_shipped_answer_is_proved(name):
    proof = prove(TACTICS[name])
    assert proof.doubt is None
    assert proof.right > 0
    assert proof.wrong > 0
    assert proof.secures > proof.otherwise


@pytest.mark.parametrize(
    ("goal", "doubt"),
    [
        (Goal(knock_out=(2,)), "no turn meets"),
        (Goal(survive_for=1), "every turn meets"),
        (Goal(hit=(2,)), "can do as well or better"),
    ],
)
def test_a_bad_goal_is_not_proved(goal, doubt):
    assert doubt in prove(replace(TACTICS["take the knock-out"], goal=goal)).doubt


def test_a_search_past_the_limit_proves_nothing(monkeypatch):
    monkeypatch.setattr(proof, "MAX_STEPS", 1000)
    assert "limit of 1,000 steps" in prove(TACTICS["two hits for one"]).doubt


@pytest.mark.parametrize("goal", [Goal(knock_out=(1,)), Goal(win_within=1)])
@pytest.mark.parametrize(("hp", "right"), [(38, True), (39, False)])
def test_a_knock_out_that_needs_luck_is_wrong(goal, hp, right):
    units = (
        Unit(0, "left", CLASSIC.classes["assassin"], 250, 0, 0, 10_000),
        Unit(1, "right", CLASSIC.classes["archer"], hp, 1, 0, 0),
    )
    judge = GoalCheck(Position("luck", State(CLASSIC, units), goal))
    assert judge.is_right(read_turn("attack 1,0")) == right


@pytest.mark.parametrize("name", ["step out of reach", "shoot and step back"])
def test_safety_is_told_square_by_square(name):
    position = TACTICS[name]
    danger = position.state.enemies[0]
    for turn in whole_turns(position.state):
        square = play_turn(position.state, turn).state.units[0].square
        shot = any(isinstance(action, Attack) for action in turn)
        safe = danger.distance_to(square) > 3
        assert GoalCheck(position).is_right(turn) == (safe and (shot or not position.goal.hit))


class Loaded(Dice):
    """Gives the listed rolls, and then asks for one more."""

    def __init__(self, rolls):
        self.rolls = list(rolls)

    def roll(self, low, high):
        if not self.rolls:
            raise LookupError(range(low, high + 1))
        return self.rolls.pop(0)

    def lucky(self, luck):
        return luck == 100 or bool(self.roll(0, 1))


def brute_force(game, side, until, dice, forced=None, rolls=(), action=None):
    """The real game, with every action and every roll, and no short cut."""
    state = game.state
    if game.outcome:
        return {side: WIN, "draw": 0}.get(game.outcome.winner, -WIN)
    if state.turn == until:
        return lead(state, side)
    if action is None:
        actions = [End(), *(Move(*one) for one in state.legal_moves())]
        actions += [Attack(*one) for one in state.legal_attacks()]
        actions += [Cast(name, *one) for name, aims in state.legal_casts().items() for one in aims]
        if forced is not None and state.turn == 0:
            actions, forced = forced[:1] or [End()], forced[1:]
        pick = max if state.actor.side == side else min
        return pick(brute_force(game, side, until, dice, forced, (), one) for one in actions)
    after = copy.copy(game)
    after.events, after.dice = [], Loaded(rolls)
    try:
        after.play(action)
    except LookupError as more:
        return dice(
            brute_force(game, side, until, dice, forced, (*rolls, one), action)
            for one in more.args[0]
        )
    return brute_force(after, side, until, dice, forced)


def tiny_state(seed, spread):
    dice = Dice(seed)
    kinds = [
        UnitClass(f"c{n}", 9, dice.roll(2, 4), 0, dice.roll(1, 2), n == 0, dice.roll(1, 4), 1)
        for n in range(3)
    ]
    rules = replace(
        CLASSIC,
        width=4,
        height=1,
        bar_full=10,
        start_bar=(0, 0),
        refill=((6, 6 + spread), (3, 3 + spread), (0, spread)),
        inactive_limit=dice.roll(1, 4),
        classes={kind.name: kind for kind in kinds},
    )
    sides, columns = ["left", dice.pick(["left", "right"]), "right"], dice.sample(range(4), 3)
    units = tuple(
        Unit(n, sides[n], kinds[n], dice.roll(1, 7), columns[n], 0, dice.roll(0, 9) if n else 10)
        for n in range(3)
    )
    return State(rules, units)


def with_mechanics(state, seed):
    dice = Dice(seed + 1000)
    changes = {
        "speed": dice.pick([-3, -1, 2, 5]),
        "turns": dice.roll(1, 2),
        "bar": dice.roll(-9, 9),
    }
    abilities = {
        "hex": Ability("hex", 1, 2, 0, "enemies", dice.pick([0, 2]), defense=-50, **changes),
        "aid": Ability("aid", 1, 2, 0, "friends", heal=2, attack=2, **changes),
    }
    kinds = [
        replace(one.kind, luck=dice.pick([0, 30, 100]), mp=1, abilities=(dice.pick([*abilities]),))
        for one in state.units
    ]
    rules = replace(
        with_map(state.rules, ["".join(dice.pick("..*T") for _ in range(4))]),
        attack_jitter=0,
        turn_limit=dice.pick([3, 9]),
        abilities=abilities,
        classes={kind.name: kind for kind in kinds},
    )
    effects = [{}, {}, {dice.pick([*abilities]): 1}]
    units = (one.replace(kind=kinds[one.id], mp=1, effects=effects[one.id]) for one in state.units)
    return State(rules, tuple(units))


@pytest.mark.parametrize("mechanics", [False, True])
@pytest.mark.parametrize("spread", [0, 1])
@pytest.mark.parametrize("seed", range(8))
def test_the_search_agrees_with_the_real_game(seed, spread, mechanics):
    """Exactly where bars are not rolled, and otherwise it errs only on the careful side."""
    state = tiny_state(seed, spread)
    state = with_mechanics(state, seed) if mechanics else state
    for turn in Dice(seed).sample(turns := list(whole_turns(state)), min(2, len(turns))):
        worst, best = (
            brute_force(Game.from_state(state, 0), "left", 3, dice, list(turn))
            for dice in (min, max)
        )
        low, high = (Search(state, 3, lucky=lucky).worth(turn) for lucky in (False, True))
        assert low <= worst <= best <= high
        assert spread or (low, high) == (worst, best)
