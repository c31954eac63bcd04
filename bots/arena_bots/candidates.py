"""The actions that the three searchers consider, each packed into an integer."""

import numpy as np
from numpy.typing import NDArray

from arena import sim
from arena.game import Rules
from arena.sdk import Attack, Cast, End, Move

Candidates = NDArray[np.int64]

_SIDE = 32  # of the largest board
_ATTACK = _SIDE * _SIDE
STAY = 2 * _ATTACK
_CAST = 3 * _ATTACK  # and `_ATTACK` more for each ability
MAX_CANDIDATES = STAY + 1
_DISTANCE_WEIGHT = 30


def as_action(candidate: int, rules: Rules) -> Move | Attack | Cast | End:
    """Return the action that a candidate stands for."""
    if candidate >= _CAST:
        ability, square = divmod(candidate - _CAST, _ATTACK)
        return Cast(sorted(rules.abilities)[ability], *divmod(square, _SIDE))
    if candidate == STAY:
        return End()  # it stays only once it has attacked, or has nobody to attack
    return (Attack if candidate >= _ATTACK else Move)(*divmod(candidate % _ATTACK, _SIDE))


@sim.jit
def list_phase(position: sim.Position, draws: int, found: Candidates) -> int:
    """List the casts, and the attacks or else the moves, shuffled so that ties fall at random."""
    attacks = _add_attacks(position, found)
    count = _add_casts(position, found, attacks)
    if not attacks:
        count = _add_moves(position, draws, found, count)
    _shuffle(position, found, count)
    return count


@sim.jit
def list_children(position: sim.Position, draws: int, found: Candidates) -> int:
    """List the attacks, the casts and the moves together, and return how many there are."""
    count = _add_casts(position, found, _add_attacks(position, found))
    return _add_moves(position, draws, found, count)


@sim.jit
def is_legal(position: sim.Position, candidate: int) -> bool:
    """Tell whether the actor can take a candidate's action now."""
    x, y = candidate // _SIDE % _SIDE, candidate % _SIDE
    if candidate < _ATTACK:
        return sim.can_move(position, x, y)
    if candidate >= _CAST:
        return sim.can_cast(position, (candidate - _CAST) // _ATTACK, x, y)
    return candidate == STAY or sim.can_attack(position, x, y)


@sim.jit
def apply(position: sim.Position, candidate: int) -> int:
    """Take a candidate's action. Return 1 if its turn is left for a policy to finish, or else 0."""
    turn = position.turn
    x, y = candidate // _SIDE % _SIDE, candidate % _SIDE
    if candidate < _ATTACK:
        sim.move(position, x, y)
    elif candidate < STAY:
        sim.attack(position, x, y)
    elif candidate == STAY:
        _stay(position)
    else:
        sim.cast(position, (candidate - _CAST) // _ATTACK, x, y)
    return 1 if position.turn == turn else 0


@sim.jit
def acting_side(position: sim.Position) -> int:
    """Return the actor's side."""
    return sim.LEFT if position.active < position.left_count else sim.RIGHT


@sim.jit
def _box(position: sim.Position, reach: int) -> tuple[int, int, int, int]:
    """The first and last column and row within `reach` of the actor."""
    actor = position.units[position.active]
    right, bottom = position.width - 1, position.height - 1
    x, y = actor.x, actor.y
    return max(0, x - reach), min(right, x + reach), max(0, y - reach), min(bottom, y + reach)


@sim.jit
def _add_attacks(position: sim.Position, found: Candidates) -> int:
    left, right, top, bottom = _box(position, position.units[position.active].range)
    count = 0
    for x in range(left, right + 1):
        for y in range(top, bottom + 1):
            if sim.can_attack(position, x, y):
                found[count] = _ATTACK + x * _SIDE + y
                count += 1
    return count


@sim.jit
def _add_casts(position: sim.Position, found: Candidates, count: int) -> int:
    """Each ability on the square of each of its targets. The moves need the rest of the room."""
    for ability in range(position.ability_count if position.units[position.active].mp else 0):
        for number in range(position.unit_count):
            unit = position.units[number]
            if unit.hp and count < _ATTACK and sim.can_cast(position, ability, unit.x, unit.y):
                found[count] = _CAST + ability * _ATTACK + unit.x * _SIDE + unit.y
                count += 1
    return count


@sim.jit
def _add_moves(position: sim.Position, draws: int, found: Candidates, start: int) -> int:
    left, right, top, bottom = _box(position, position.units[position.active].move)
    count = start
    for x in range(left, right + 1):
        for y in range(top, bottom + 1):
            if sim.can_move(position, x, y) and _has_enemy_in_range(position, x, y):
                found[count] = x * _SIDE + y
                count += 1
    for _ in range(draws if count == start else 0):
        x, y = sim.roll(position, left, right), sim.roll(position, top, bottom)
        found[count], first = x * _SIDE + y, start
        while found[first] != found[count]:
            first += 1
        if first == count and sim.can_move(position, x, y):
            count += 1
    found[count] = STAY
    return count + 1


@sim.jit
def _has_enemy_in_range(position: sim.Position, x: int, y: int) -> bool:
    actor = position.units[position.active]
    for number in range(position.unit_count):
        unit = position.units[number]
        near = unit.side != actor.side and abs(unit.x - x) + abs(unit.y - y) <= actor.range
        if near and unit.hp and sim.clear_line(position, x, y, unit.x, unit.y):
            return True
    return False


@sim.jit
def _stay(position: sim.Position) -> None:
    """Attack the best enemy in range if that is still allowed, and end the turn."""
    actor, turn = position.units[position.active], position.turn
    x = y = least = ties = 0
    for number in range(0 if position.attacked else position.unit_count):
        unit = position.units[number]
        away = abs(unit.x - actor.x) + abs(unit.y - actor.y)
        cost = unit.hp + _DISTANCE_WEIGHT * away
        if unit.side == actor.side or not unit.hp or away > actor.range or (ties and cost > least):
            continue
        if not sim.can_attack(position, unit.x, unit.y):
            continue
        ties = ties + 1 if cost == least else 1
        if sim.roll(position, 1, ties) == 1:
            x, y, least = unit.x, unit.y, cost
    if ties:
        sim.attack(position, x, y)
    if position.turn == turn:
        sim.end_turn(position)


@sim.jit
def _shuffle(position: sim.Position, found: Candidates, count: int) -> None:
    for last in range(1, count):
        other = sim.roll(position, 0, last)
        found[last], found[other] = found[other], found[last]
