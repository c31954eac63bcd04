"""Questions about a position. A set of units is an integer with a bit for each id.

Loops over units join their tests with `&`: a mispredicted branch costs more than the whole loop.
"""

import numpy as np
from numpy.typing import NDArray

from arena.game.rules import MAX_BOARD
from arena.sim._jit import inlined, jit
from arena.sim._position import ANNIHILATION, LEFT, ONGOING, RIGHT, Position, Unit, unit_at


@inlined
def winner(position: Position) -> int:
    """`LEFT`, `RIGHT`, `DRAW`, or `ONGOING` until the game is over."""
    return int(position._winner)


@inlined
def distance(unit: Unit, x: int, y: int) -> int:
    return int(abs(unit.x - x) + abs(unit.y - y))


@inlined
def enemy_ids(position: Position) -> tuple[int, int]:
    """The first of the actor's enemies, standing or not, and one past the last."""
    on_left = position.active < position.left_count
    return (
        position.left_count if on_left else 0,
        position.unit_count if on_left else position.left_count,
    )


@inlined
def enemies_within(position: Position, x: int, y: int, reach: int) -> int:
    number, stop = enemy_ids(position)
    found = 0
    while number < stop:
        enemy = unit_at(position, number)
        found |= ((enemy.hp > 0) & (distance(enemy, x, y) <= reach)) << number
        number += 1
    return found


@inlined
def is_free(position: Position, x: int, y: int) -> bool:
    taken = False
    for number in range(position.unit_count):
        unit = unit_at(position, number)
        taken |= (unit.x == x) & (unit.y == y) & (unit.hp > 0)
    return not taken


@inlined
def _in_reach(position: Position, x: int, y: int, reach: int) -> bool:
    # `|` also refuses a float.
    if position._winner != ONGOING or (x | y) < 0 or x >= position.width or y >= position.height:
        return False
    return distance(unit_at(position, position.active), x, y) <= reach


@jit
def can_move(position: Position, x: int, y: int) -> bool:
    reach = unit_at(position, position.active).move
    return not position.moved and _in_reach(position, x, y, reach) and is_free(position, x, y)


@jit
def can_attack(position: Position, x: int, y: int) -> bool:
    actor = unit_at(position, position.active)
    if position.attacked or not _in_reach(position, x, y, actor.range):
        return False
    return enemies_within(position, x, y, actor.area) != 0


@jit
def legal_moves(position: Position) -> NDArray[np.int64]:
    """A new array with a row `x, y` for each legal move, by column and then row."""
    return _legal_squares(position, False)


@jit
def legal_attacks(position: Position) -> NDArray[np.int64]:
    """A new array with a row `x, y` for each legal attack, by column and then row."""
    return _legal_squares(position, True)


@jit
def _legal_squares(position: Position, attacking: bool) -> NDArray[np.int64]:
    width, height = min(position.width, MAX_BOARD), min(position.height, MAX_BOARD)
    squares = np.empty((max(0, width) * max(0, height), 2), np.int64)
    count = 0
    for x in range(width):
        for y in range(height):
            if can_attack(position, x, y) if attacking else can_move(position, x, y):
                squares[count, 0], squares[count, 1] = x, y
                count += 1
    return squares[:count]


@jit
def strength(position: Position, side: int) -> tuple[int, int]:
    """A side's standing units and its total HP."""
    standing = hp = 0
    for number in range(position.unit_count):
        unit = unit_at(position, number)
        if unit.side == side:
            standing += unit.hp > 0
            hp += unit.hp
    return standing, hp


@jit
def score(position: Position, side: int) -> int:
    """`side`'s HP × its standing units, less the same for its enemy; doubled by annihilation."""
    if side != LEFT and side != RIGHT:
        raise ValueError("a side is sim.LEFT or sim.RIGHT")
    own, own_hp = strength(position, side)
    other, other_hp = strength(position, 1 - side)
    lead = own * own_hp - other * other_hp
    return 2 * lead if position._winner != ONGOING and position._reason == ANNIHILATION else lead
