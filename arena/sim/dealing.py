"""Whole games on random squares, for balancing and benchmarks. Not part of the public API."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena import sim
from arena.game import Game, Rules, State, Unit, random_setup
from arena.sim._convert import unit_row
from arena.sim._play import begin_turn
from arena.sim._position import UNIT, unit_at
from arena.sim._queries import is_free, strength
from arena.sim._tables import terrain_at

Numbers = NDArray[np.int64]

DRAWN = -1  # as a unit's `x` or `bar`, until `deploy` has rolled it


class Results(NamedTuple):
    """How games ended. Each array has an entry for each game."""

    winner: Numbers
    turns: Numbers
    left_hp: Numbers
    right_hp: Numbers


def play_games(
    rules: Rules, lineups: Numbers, left_count: int, seed: int, *, at_random: bool = False
) -> Results:
    """Play a game for each row of `lineups`, which index the sorted class names.

    Both sides play as `offensive`, or as `random`. The same seed deals the same squares and bars,
    so that two rule sets meet the same luck.
    """
    blank = sim.from_state(Game(rules, random_setup(rules, 0), 0).state, seed)
    blank["unit_count"], blank["left_count"], blank["tick"] = lineups.shape[1], left_count, 0
    blank["units"]["hp"] = 0
    classes, position = class_rows(rules), sim.positions(1)[0]
    deal = rules.deploy_columns, *rules.start_bar
    return Results(*_play(blank, position, classes, lineups, deal, at_random))


def random_games(rules: Rules, games: int, seed: int) -> int:
    """Play the games on which the simulator's speed is measured, and return their turns."""
    size = min(3, rules.team_limit)
    lineups = np.random.default_rng(seed).integers(len(rules.classes), size=(games, size))
    return int(play_games(rules, np.tile(lineups, 2), size, seed, at_random=True).turns.sum())


def class_rows(rules: Rules) -> NDArray[Any]:
    """Return a fresh unit of each class, by name, which is on the left and yet to be deployed."""
    kinds = [rules.classes[name] for name in sorted(rules.classes)]
    units = [Unit(0, "left", kind, kind.hp, DRAWN, 0, DRAWN, kind.mp) for kind in kinds]
    return np.array([unit_row(State(rules, ()), unit) for unit in units], UNIT)


@sim.jit
def _play(
    blank: sim.Position,
    position: sim.Position,
    classes: NDArray[Any],
    lineups: Numbers,
    deal: tuple[int, int, int],
    at_random: bool,
) -> Numbers:
    results = np.empty((4, len(lineups)), np.int64)
    for game in range(len(lineups)):
        sim.fork(blank, position)
        for number in range(position.unit_count):
            position.units[number] = classes[lineups[game, number]]
            deploy(position, number, *deal)
        begin_turn(position)
        if at_random:
            sim.play_random(position, position.turn_limit)
        else:
            sim.play_offensive(position, position.turn_limit)
        results[0, game], results[1, game] = sim.winner(position), position.turn
        results[2, game] = strength(position, sim.LEFT)[1]
        results[3, game] = strength(position, sim.RIGHT)[1]
    return results


@sim.jit
def deploy(position: sim.Position, number: int, columns: int, low: int, high: int) -> None:
    """Give a unit its side, and roll its square and its bar where they are `DRAWN`."""
    unit = unit_at(position, number)
    unit.side = number >= position.left_count
    while unit.x == DRAWN:
        x = sim.roll(position, 0, columns - 1) + unit.side * (position.width - columns)
        y = sim.roll(position, 0, position.height - 1)
        passable = not position._map_id or position._cost[terrain_at(position, x, y)] > 0
        if passable and is_free(position, x, y):
            unit.x, unit.y = x, y
    if unit.bar == DRAWN:
        unit.bar = sim.roll(position, low, high)
