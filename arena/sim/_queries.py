"""Questions about a position. A set of units is an integer with a bit for each id.

Loops over units join their tests with `&`: a mispredicted branch costs more than the whole loop.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.game.limits import MAX_ABILITIES, MAX_BOARD
from arena.sim._board import clear_line, cost_from, sees
from arena.sim._jit import inlined, jit
from arena.sim._position import (
    ANNIHILATION,
    LEFT,
    ONGOING,
    RIGHT,
    Position,
    Unit,
    lowest_bit,
    unit_at,
)
from arena.sim._tables import FAR, on_board, terrain_at

_MOVE, _ATTACK, _CAST = range(3)


@inlined
def winner(position: Position) -> int:
    """Return `LEFT`, `RIGHT` or `DRAW`, or `ONGOING` until the game is over."""
    return int(position._winner)


@inlined
def distance(unit: Unit, x: int, y: int) -> int:
    """Return the Manhattan distance from a unit to a square."""
    return int(abs(unit.x - x) + abs(unit.y - y))


@inlined
def enemy_ids(position: Position) -> tuple[int, int]:
    """Return the id of the actor's first enemy, standing or not, and one past the last."""
    on_left = position.active < position.left_count
    return (
        position.left_count if on_left else 0,
        position.unit_count if on_left else position.left_count,
    )


@inlined
def enemies_within(position: Position, x: int, y: int, reach: int) -> int:
    """Return the actor's standing enemies that are at most `reach` from a square."""
    number, stop = enemy_ids(position)
    found = 0
    while number < stop:
        enemy = unit_at(position, number)
        found |= ((enemy.hp > 0) & (distance(enemy, x, y) <= reach)) << number
        number += 1
    return found


@inlined
def is_free(position: Position, x: int, y: int) -> bool:
    """Tell whether no unit stands on a square."""
    taken = False
    for number in range(position.unit_count):
        unit = unit_at(position, number)
        taken |= (unit.x == x) & (unit.y == y) & (unit.hp > 0)
    return not taken


@inlined
def ability_at(position: Position, number: int) -> Any:
    """Return `position.abilities[number]`, wrapping round so that no number leads outside."""
    return position.abilities[number & (MAX_ABILITIES - 1)]


@jit
def targets_within(position: Position, ability: int, x: int, y: int, reach: int) -> int:
    """Return the standing units within `reach` of the side that `ability` is for."""
    side = unit_at(position, position.active).side == ability_at(position, ability).on_friends
    found = 0
    for number in range(position.unit_count):
        unit = unit_at(position, number)
        found |= ((unit.side == side) & (unit.hp > 0) & (distance(unit, x, y) <= reach)) << number
    return found


@jit
def in_sight(position: Position, units: int, aimed: bool) -> int:
    """Return those of `units` that the side sees and, if `aimed`, the actor has a line to."""
    actor, found = unit_at(position, position.active), 0
    while units:
        number = lowest_bit(units)
        units &= units - 1
        x, y = unit_at(position, number).x, unit_at(position, number).y
        if not aimed or clear_line(position, actor.x, actor.y, x, y):
            found |= sees(position, actor.side, x, y) << number
    return found


@inlined
def _in_reach(position: Position, x: int, y: int, reach: int) -> bool:
    if position._winner != ONGOING or not on_board(position, x, y):
        return False
    return distance(unit_at(position, position.active), x, y) <= reach


@jit
def can_walk(position: Position, x: int, y: int) -> bool:
    """Tell whether the map and the fog allow a move."""
    actor = unit_at(position, position.active)
    near = cost_from(position, actor.x, actor.y, x, y) <= min(actor.move, FAR - 1)
    return near and sees(position, actor.side, x, y)


@jit
def can_move(position: Position, x: int, y: int) -> bool:
    """Tell whether the actor can move to a square now."""
    reach = unit_at(position, position.active).move
    if position.moved or not (_in_reach(position, x, y, reach) and is_free(position, x, y)):
        return False
    return not position._map_id or can_walk(position, x, y)


@jit
def _can_hit(position: Position, x: int, y: int, targets: int) -> bool:
    """Tell whether the map and the fog allow an attack or a cast."""
    actor = unit_at(position, position.active)
    return clear_line(position, actor.x, actor.y, x, y) and in_sight(position, targets, False) != 0


@jit
def can_attack(position: Position, x: int, y: int) -> bool:
    """Tell whether the actor can attack a square now."""
    actor = unit_at(position, position.active)
    if position.attacked or not _in_reach(position, x, y, actor.range):
        return False
    targets = enemies_within(position, x, y, actor.area)
    return targets != 0 and (not position._map_id or _can_hit(position, x, y, targets))


@inlined
def can_afford(position: Position, ability: int) -> bool:
    """Tell whether the actor has an ability, and the MP for it."""
    actor = unit_at(position, position.active)
    known = 0 <= ability < MAX_ABILITIES and (actor.abilities >> ability & 1) == 1
    return bool(known and actor.mp >= ability_at(position, ability).cost)


@jit
def can_cast(position: Position, ability: int, x: int, y: int) -> bool:
    """Tell whether the actor can cast now. `ability` is its place among the sorted names."""
    if position.attacked or not can_afford(position, ability):
        return False
    reach, area = ability_at(position, ability).range, ability_at(position, ability).area
    if not _in_reach(position, x, y, reach):
        return False
    return _can_hit(position, x, y, targets_within(position, ability, x, y, area))


@jit
def legal_moves(position: Position) -> NDArray[np.int64]:
    """Return a new array with a row `x, y` for each legal move, by column and then row."""
    return _legal_squares(position, _MOVE, 0)


@jit
def legal_attacks(position: Position) -> NDArray[np.int64]:
    """Return a new array with a row `x, y` for each legal attack, by column and then row."""
    return _legal_squares(position, _ATTACK, 0)


@jit
def legal_casts(position: Position, ability: int) -> NDArray[np.int64]:
    """Return a new array with a row `x, y` for each legal cast, by column and then row."""
    return _legal_squares(position, _CAST, ability)


@jit
def _legal_squares(position: Position, action: int, ability: int) -> NDArray[np.int64]:
    width, height = min(position.width, MAX_BOARD), min(position.height, MAX_BOARD)
    squares = np.empty((max(0, width) * max(0, height), 2), np.int64)
    count = 0
    for x in range(width):
        for y in range(height):
            if action == _CAST:
                legal = can_cast(position, ability, x, y)
            else:
                legal = can_move(position, x, y) if action == _MOVE else can_attack(position, x, y)
            if legal:
                squares[count, 0], squares[count, 1] = x, y
                count += 1
    return squares[:count]


@jit
def goals_held(position: Position, side: int) -> int:
    """Return how many of a side's standing units are on goal squares."""
    held = 0
    for number in range(position.unit_count if position._map_id else 0):
        unit = unit_at(position, number)
        if unit.side == side and unit.hp:
            held += position._goal[terrain_at(position, unit.x, unit.y)]
    return held


@jit
def strength(position: Position, side: int) -> tuple[int, int]:
    """Return how many of a side's units stand, and their total HP."""
    standing = hp = 0
    for number in range(position.unit_count):
        unit = unit_at(position, number)
        if unit.side == side:
            standing += unit.hp > 0
            hp += unit.hp
    return standing, hp


@jit
def score(position: Position, side: int) -> int:
    """Return a side's HP × its standing units, less its enemy's. Annihilation doubles it."""
    if side != LEFT and side != RIGHT:
        raise ValueError("a side is sim.LEFT or sim.RIGHT")
    own, own_hp = strength(position, side)
    other, other_hp = strength(position, 1 - side)
    lead = own * own_hp - other * other_hp
    if position._winner != ONGOING and position._reason != ANNIHILATION:
        held = goals_held(position, side) - goals_held(position, 1 - side)
        if held:  # they decided the game
            return (own * own_hp + other * other_hp) * (1 if held > 0 else -1)
    return 2 * lead if position._winner != ONGOING and position._reason == ANNIHILATION else lead
