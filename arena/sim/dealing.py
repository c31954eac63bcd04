"""Whole games on random squares, for balancing and benchmarks. Not part of the public API."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena import sim
from arena.game import Game, Rules, Unit, random_setup
from arena.sim._convert import unit_row
from arena.sim._play import begin_turn
from arena.sim._position import UNIT, unit_at
from arena.sim._queries import is_free, strength
from arena.sim._tables import terrain_at

Numbers = NDArray[np.int64]


class Results(NamedTuple):
    """One entry for each game."""

    winner: Numbers
    turns: Numbers
    left_hp: Numbers
    right_hp: Numbers


def play_games(
    rules: Rules, lineups: Numbers, left_count: int, seed: int, *, at_random: bool = False
) -> Results:
    """A game for each row of `lineups`, which index the sorted class names.

    Both sides play as `offensive`, or as `random`. The same seed deals the same squares and bars,
    so that two rule sets meet the same luck.
    """
    state = Game(rules, random_setup(rules, 0), 0).state
    blank = sim.from_state(state, seed)
    blank["unit_count"], blank["left_count"], blank["tick"] = lineups.shape[1], left_count, 0
    blank["units"]["hp"] = 0
    kinds = [rules.classes[name] for name in sorted(rules.classes)]
    rows = [unit_row(state, Unit(0, "left", kind, 0, 0, 0, 0, mp=kind.mp)) for kind in kinds]
    table, position = np.array(rows, UNIT), sim.positions(1)[0]
    deal = rules.deploy_columns, *rules.start_bar
    return Results(*_play(blank, position, table, lineups, deal, at_random))


def random_games(rules: Rules, games: int, seed: int) -> int:
    """What the simulator's speed is measured on. Returns the turns played."""
    size = min(3, rules.team_limit)
    lineups = np.random.default_rng(seed).integers(len(rules.classes), size=(games, size))
    return int(play_games(rules, np.tile(lineups, 2), size, seed, at_random=True).turns.sum())


@sim.jit
def _play(
    blank: sim.Position,
    position: sim.Position,
    kinds: NDArray[Any],
    lineups: Numbers,
    deal: tuple[int, int, int],
    at_random: bool,
) -> Numbers:
    results = np.empty((4, len(lineups)), np.int64)
    for game in range(len(lineups)):
        sim.fork(blank, position)
        for number in range(position.unit_count):
            position.units[number] = kinds[lineups[game, number]]
            _deploy(position, number, *deal)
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
def _deploy(position: sim.Position, number: int, columns: int, low: int, high: int) -> None:
    unit = unit_at(position, number)
    unit.side = number >= position.left_count
    while not unit.hp:
        unit.x = sim.roll(position, 0, columns - 1) + unit.side * (position.width - columns)
        unit.y = sim.roll(position, 0, position.height - 1)
        passable = not position._map_id or position._cost[terrain_at(position, unit.x, unit.y)] > 0
        if passable and is_free(position, unit.x, unit.y):
            unit.hp = unit.max_hp
    unit.bar = sim.roll(position, low, high)
