"""Critical hits, casts and their effects."""

import pytest

from arena.game import (
    Ability,
    Attack,
    Began,
    Cast,
    Casted,
    Dice,
    End,
    Ended,
    Hit,
    IllegalActionError,
    Move,
    Outcome,
    RulesError,
    damage,
)
from staged import changed, kind, staged

PAWN = kind()


def ability(name="spell", on="enemies", cost=2, reach=3, area=1, **does):
    return Ability(name, cost, reach, area, on, **does)


def casting(*abilities, seed=0, picture="......", **changes):
    """A mage and a friend on the left, and two enemies on [3, 0] and [4, 0]."""
    mage = kind("mage", mp=5, luck=100, range=3, abilities=tuple(one.name for one in abilities))
    left, right = [(mage, 0, 0), (PAWN, 1, 0)], [(PAWN, 4, 0), (PAWN, 3, 0)]
    return staged(picture, left, right, seed, abilities, **changes)


def until_its_next_turn(game):
    game.play(End())
    while game.state.active:
        game.play(End())


@pytest.mark.parametrize("luck", [0, 1, 40, 100])
def test_each_hit_rolls_its_jitter_and_then_its_luck(luck):
    bomber, foe = kind("bomber", area=1, luck=luck), kind(defense=45)
    for seed in range(150):
        game = staged("...", [(bomber, 0, 0)], [(foe, 2, 0), (foe, 1, 0)], seed, attack_jitter=9)
        dice, due = Dice(seed), []
        for target in 1, 2:
            dealt = damage(30 + dice.roll(-9, 9), 45)
            critical = luck > 0 and dice.roll(0, 99) < luck
            due.append(Hit(target, dealt * (1 + critical), critical))
        assert game.play(Attack(1, 0))[0].hits == tuple(due)
        assert game.dice.state == dice.state


def test_a_critical_hit_doubles_the_minimum():
    game = staged("..", [(kind("weak", attack=0, luck=100), 0, 0)], [(PAWN, 1, 0)])
    assert game.play(Attack(1, 0))[0].hits == (Hit(1, 2, critical=True),)


def test_power_rolls_a_jitter_for_each_target_and_is_never_critical():
    game, dice = casting(ability(power=50), seed=7, attack_jitter=9), Dice(7)
    hits = tuple(Hit(target, 50 + dice.roll(-9, 9)) for target in (2, 3))
    assert game.play(Cast("spell", 3, 0)) == [Casted(0, "spell", 3, 0, hits)]
    assert (game.dice.state, game.state.actor.mp) == (dice.state, 3)


def test_a_heal_rolls_nothing_reaches_the_caster_and_stops_at_full_hp():
    game = changed(changed(casting(ability(on="friends", heal=30)), 0, hp=90), 1, hp=10)
    assert game.play(Cast("spell", 0, 0))[0].hits == (Hit(0, 0), Hit(1, 0))
    assert ([unit.hp for unit in game.state.units[:2]], game.dice.state) == ([100, 40], 0)


def test_a_cast_counts_as_the_attack():
    game = casting(ability(on="friends", heal=1), inactive_limit=1, picture="...... ......")
    game.play(Cast("spell", 0, 0))
    assert (game.state.legal_attacks(), game.state.legal_casts()) == ([], {})
    for action in Attack(3, 0), Cast("spell", 0, 0):
        with pytest.raises(IllegalActionError, match="already attacked"):
            game.play(action)
    assert game.play(Move(0, 1))[1] == Ended(0, Dice(0).roll(0, 500))
    assert (game.outcome, game.state.inactive_turns) == (None, 0)


def test_a_cast_can_end_the_game():
    game = casting(ability(power=100))
    game.play(Cast("spell", 3, 0))
    assert (game.outcome, game.state.turn) == (Outcome("left", "annihilation"), 1)


@pytest.mark.parametrize(
    ("cast", "why"),
    [
        (Cast("other", 3, 0), r"no such ability \(it has spell, dear\)"),
        (Cast("dear", 3, 0), "costs 6 MP, and it has 5"),
        (Cast("spell", 4, 0), "4 away, and its range is 3"),
        (Cast("spell", 3, 0), "no clear line"),
        (Cast("spell", 1, 0), "no enemy stands within 1"),
    ],
)
def test_a_refused_cast_has_its_reason(cast, why):
    game = casting(ability(power=9), ability("dear", cost=6, power=9), picture="..#...")
    assert game.state.legal_casts() == {"spell": [(2, 0)]}
    with pytest.raises(IllegalActionError, match=why):
        game.play(cast)


def test_a_target_takes_the_damage_and_only_if_it_stands_the_rest():
    game = casting(ability(power=40, heal=15, bar=-50, speed=-5, turns=2))
    game = changed(changed(game, 2, hp=40, bar=900, effects={"spell": 1}), 3, bar=30)
    game.play(Cast("spell", 3, 0))
    after = [(unit.hp, unit.bar, unit.effects) for unit in game.state.units[2:]]
    assert after == [(0, 0, {}), (75, 0, {"spell": 2})]


def test_a_bar_that_a_cast_fills_acts_next():
    game = casting(ability(on="friends", area=0, bar=10_500))
    game.play(Cast("spell", 1, 0))
    assert game.play(End())[1] == Began(1, 0)


def test_effects_add_up_have_floors_and_never_alter_power():
    curse = ability("curse", attack=-50, defense=-30, speed=-50, turns=3)
    bless = ability("bless", "friends", attack=5, defense=10, speed=5, turns=3)
    game = casting(curse, bless, ability(power=20))
    game = changed(game, 0, effects={"bless": 1, "curse": 1})
    state = game.state
    stats = [ask(state.actor) for ask in (state.attack_of, state.defense_of, state.speed_of)]
    assert stats == [0, -20, 1]
    assert changed(game, 0).play(Cast("spell", 2, 0))[0].hits == (Hit(3, 20),)
    game = changed(changed(game, 0, effects={"bless": 1}), 3, effects={"bless": 1})
    assert game.play(Attack(3, 0))[0].hits == (Hit(3, 2 * damage(35, 10), critical=True),)


def test_an_effect_loses_a_turn_as_its_unit_ends_one_and_a_new_cast_sets_it_anew():
    game = casting(ability(on="friends", area=0, attack=5, turns=3))
    left = []
    for casts in True, True, False, False:
        if casts:
            game.play(Cast("spell", 0, 0))
        until_its_next_turn(game)
        left.append((game.state.actor.effects.get("spell"), game.state.attack_of(game.state.actor)))
    assert left == [(2, 35), (2, 35), (1, 35), (None, 30)]
    assert (game.state.actor.mp, game.state.legal_casts()) == (1, {})


@pytest.mark.parametrize(("turns", "began"), [(1, Began(0, 900)), (2, Began(0, 90))])
def test_the_next_actor_is_chosen_at_the_speeds_left_after_the_turn(turns, began):
    haste = ability(on="friends", area=0, speed=90, turns=turns)
    game = casting(haste, refill=((1000, 1000),) * 3)
    game.play(Cast("spell", 0, 0))
    assert game.play(End())[1] == began


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({}, "does nothing"),
        ({"power": -1}, "power is -1"),
        ({"heal": -1}, "heal is -1"),
        ({"heal": 1, "cost": 0}, "cost is 0"),
        ({"bar": 10**6 + 1}, "bar is 1000001"),
        ({"power": 1, "on": "friends"}, "needs on"),
        ({"heal": 1, "on": "all"}, "on is 'all'"),
        ({"speed": 1}, "needs turns"),
        ({"heal": 1, "turns": 1}, "needs attack, defense or speed"),
    ],
)
def test_a_bad_ability_is_refused(keys, message):
    with pytest.raises(RulesError, match=message):
        ability(**keys)


@pytest.mark.parametrize(
    ("stats", "message"),
    [
        ({"luck": 101}, "luck is 101"),
        ({"sight": 0}, "sight is 0"),
        ({"abilities": tuple("abcdefghi")}, "abilities is 9"),
        ({"abilities": ("a", "a")}, "'a' twice"),
    ],
)
def test_a_bad_class_is_refused(stats, message):
    with pytest.raises(RulesError, match=message):
        kind(**stats)
