"""The previews of `arena play` against what the game then does."""

import random
from collections import Counter

import pytest

from any_rules import deep_scenario, legal_actions
from arena.game import Attack, Cast, Game, random_setup
from arena.service.play.previews import attack_preview, cast_preview
from arena.setups.choice import find_suite


def played(state, action, ticks, seed):
    """The state after that wait, the action's hits, and the game after the action."""
    game = Game.from_state(state, seed)
    if ticks:
        game.wait(ticks)
    before = game.state
    return before, {hit.unit: hit for hit in game.play(action)[0].hits}, game


def check_damage(shown, hit):
    if "low" in shown:
        assert shown["low"] <= hit.damage // (1 + hit.critical) <= shown["high"]
    else:
        assert hit.damage == 0
    assert "luck" in shown or not hit.critical


def check_gains(shown, before, after, hit, name, later):
    ability, old, new = before.rules.abilities[name], before.units[hit.unit], after.units[hit.unit]
    healed = new.hp - old.hp + hit.damage
    assert healed <= shown.get("heal", 0) if ability.power else healed == shown.get("heal", 0)
    if hit.unit == before.active:
        assert "bar" not in shown
    else:  # as the page works it out, `later` ticks after the server's answer
        bar = max(shown.get("last_bar", 0), shown.get("bar", 0) - later * before.speed_of(old))
        assert new.bar - old.bar == bar
    assert ("effect" in shown) == (name in new.effects)
    if "effect" in shown:
        assert f"for {new.effects[name]:,} turn" in shown["effect"]
        assert ("renewed" in shown["effect"]) == (name in old.effects)


def check(game, action, ticks, later, seed):
    """Returns the keys that the preview has."""
    # As the turn's first action, so that no other turn begins before the comparison.
    state = game.state.replace(moved=False)
    view, square = game.view(state.actor.side), (action.x, action.y)
    name = action.ability if isinstance(action, Cast) else None
    preview = cast_preview(view, name, square, ticks) if name else attack_preview(view, square)
    before, hits, after = played(state, action, ticks + later, seed)
    seen = [unit for unit in hits if not view.units[unit].hidden]
    assert [shown["unit"] for shown in preview["hits"]] == seen
    for shown in preview["hits"]:
        hit = hits[shown["unit"]]
        check_damage(shown, hit)
        if name and after.state.units[hit.unit].standing:
            check_gains(shown, before, after.state, hit, name, later)
    return [key for shown in preview["hits"] for key in shown]


@pytest.mark.parametrize("most_ticks", [0, 60], ids=["wait", "active"])
def test_a_preview_is_what_then_happens(most_ticks):
    rng, met = random.Random(1), Counter()
    shipped = [find_suite(rules=name).rules for name in ("tactics", "fog")]
    scenarios = [(rules, random_setup(rules, seed)) for rules in shipped for seed in range(3)]
    for rules, setup in scenarios + [deep_scenario(seed, abilities=True) for seed in range(60)]:
        game = Game(rules, setup, 1)
        while not game.outcome and game.state.turn < 40:
            actions = legal_actions(game.view(game.state.actor.side))
            aims = [one for one in actions if isinstance(one, Attack | Cast)]
            for action in rng.sample(aims, min(3, len(aims))):
                ticks, later = rng.randint(0, most_ticks), rng.randint(0, most_ticks)
                met.update(check(game, action, ticks, later, rng.getrandbits(32)))
            game.play(rng.choice(aims or actions))
    assert min(met[key] for key in ("low", "luck", "heal", "bar", "effect")) > 20
