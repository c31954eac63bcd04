"""Small games for the examples of a rule, drawn as maps with the units on them."""

from dataclasses import replace

from arena.game import CLASSIC, Game, State, Unit, UnitClass
from arena.game.rules import with_map

_PLAIN = {"hp": 100, "attack": 30, "defense": 0, "range": 1, "area": 0, "speed": 10, "move": 2}


def kind(name="pawn", **stats):
    return UnitClass(name, **_PLAIN | stats)


def staged(picture, left, right, seed=0, abilities=(), **changes):
    """A game without jitter in which unit 0 is to act. A team is a list of (class, x, y)."""
    placed = [("left", *one) for one in left] + [("right", *one) for one in right]
    rules = replace(
        CLASSIC,
        classes={one.name: one for _, one, _, _ in placed},
        abilities={one.name: one for one in abilities},
        **{"deploy_columns": 1, "attack_jitter": 0} | changes,
    )
    units = tuple(
        Unit(number, side, one, one.hp, x, y, 0 if number else rules.bar_full, mp=one.mp)
        for number, (side, one, x, y) in enumerate(placed)
    )
    return Game.from_state(State(with_map(rules, picture.split()), units), seed)


def changed(game, number, seed=0, **fields):
    """The same game, with other values for one unit."""
    units = game.state.units_with(game.state.units[number].replace(**fields))
    return Game.from_state(game.state.replace(units=units), seed)
