"""The work that the simulator's speed is measured on. Not part of the public API."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.game import Game, Rules, Unit, random_setup
from arena.sim._convert import from_state, unit_row
from arena.sim._jit import jit
from arena.sim._layout import ONGOING, UNIT, Position, unit_at
from arena.sim._play import begin_turn
from arena.sim._policies import play_random
from arena.sim._position import roll
from arena.sim._queries import is_free


def random_games(rules: Rules, games: int, seed: int) -> int:
    """Deal and play whole games of `random` against `random`. Returns the turns played."""
    position = from_state(Game(rules, random_setup(rules, seed), seed).state, seed)
    kinds = [rules.classes[name] for name in sorted(rules.classes)]
    rows = [unit_row(Unit(0, "left", kind, 0, 0, 0, 0), n) for n, kind in enumerate(kinds)]
    return _play(position, np.array(rows, UNIT), rules.deploy_columns, rules.start_bar, games)


@jit
def _play(
    position: Position, kinds: NDArray[Any], columns: int, bars: tuple[int, int], games: int
) -> int:
    turns = 0
    for _ in range(games):
        _deal(position, kinds, columns, bars)
        play_random(position, position.turn_limit)
        turns += position.turn
    return turns


@jit
def _deal(position: Position, kinds: NDArray[Any], columns: int, bars: tuple[int, int]) -> None:
    for number in range(position.unit_count):
        unit_at(position, number).hp = 0
    for slot in range(position.left_count):
        kind = kinds[roll(position, 0, len(kinds) - 1)]
        for side in range(2):
            number = side * position.left_count + slot
            position.units[number] = kind
            unit = unit_at(position, number)
            while True:
                unit.x = roll(position, 0, columns - 1) + side * (position.width - columns)
                unit.y = roll(position, 0, position.height - 1)
                if is_free(position, unit.x, unit.y):
                    break
            unit.side, unit.hp, unit.bar = side, unit.max_hp, roll(position, bars[0], bars[1])
    position.turn = position.tick = position.inactive_turns = 0
    position._winner = ONGOING
    begin_turn(position)
