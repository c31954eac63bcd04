"""`arena.game.Belief` of the learner's opponent, compiled. A property test holds the two equal.

A set of squares is an array with a number for each column, and in that a bit for each row.
"""

import numpy as np
from numpy.typing import NDArray

from arena import sim
from arena.game.belief import MAX_AIMS
from arena.game.limits import MAX_BOARD
from arena.lab.vector.records import Record
from arena.sim._board import cost_from
from arena.sim._jit import inlined
from arena.sim._play import ANYWHERE
from arena.sim._position import NOBODY, bit_count, lowest_bit, unit_at
from arena.sim._queries import ability_at, distance, enemies_within, targets_within
from arena.sim._tables import FAR

Squares = NDArray[np.uint32]

ATTACK = -1  # in place of an ability's number
_NEAR, _IN_LINE, _ON_FOOT = range(3)  # the ways in which a square can be within reach


@sim.jit
def forget(position: sim.Position, seat: Record) -> None:
    """Begin a game, in which each side is told where every unit starts."""
    seat.asked, seat.target = False, NOBODY
    for number in range(position.unit_count):
        unit = unit_at(position, number)
        _only(seat.possible[number], unit.x, unit.y)


@sim.jit
def note_sightings(position: sim.Position, seat: Record) -> None:
    """Note where each unit is that its enemies see. Call this after every action."""
    for number in range(position.unit_count):
        unit = unit_at(position, number)
        if unit.hp and sim.sees(position, 1 - unit.side, unit.x, unit.y):
            seat.seen_x[number], seat.seen_y[number] = unit.x, unit.y
            _only(seat.possible[number], unit.x, unit.y)


@sim.jit
def look(position: sim.Position, seat: Record) -> None:
    """Rule out the squares that the opponent sees, as its turn begins and after its move."""
    seat.asked = True
    for number in range(position.unit_count):
        if _is_hidden(position, seat, number):
            _drop_seen(position, seat, seat.possible[number])


@sim.jit
def whereabouts(position: sim.Position, seat: Record, number: int) -> tuple[int, int]:
    """Return the possible square that is nearest to where the unit was last seen."""
    least, found_x, found_y = ANYWHERE, 0, 0
    for x in range(position.width):
        for y in range(position.height):
            away = abs(x - seat.seen_x[number]) + abs(y - seat.seen_y[number])
            if seat.possible[number, x] >> y & 1 and away < least:
                least, found_x, found_y = away, x, y
    return found_x, found_y


@sim.jit
def learn_from_move(position: sim.Position, seat: Record, x: int, y: int) -> None:
    """Take in the learner's move, before it is made."""
    if sim.sees(position, 1 - seat.side, x, y):
        return
    possible = seat.possible[position.active]
    ends = _spread(position, possible, unit_at(position, position.active).move, _ON_FOOT)
    was_known = _count(possible) == 1
    for column in range(position.width):
        possible[column] = ends[column] & ~(possible[column] if was_known else 0)
    if seat.asked:
        _drop_seen(position, seat, possible)


@sim.jit
def learn_from_aim(position: sim.Position, seat: Record, ability: int, x: int, y: int) -> None:
    """Take in either side's attack or cast, before it is made."""
    actor = unit_at(position, position.active)
    if ability == ATTACK:
        reach, area, hit = actor.range, actor.area, enemies_within(position, x, y, actor.area)
    else:
        reach, area = ability_at(position, ability).range, ability_at(position, ability).area
        hit = targets_within(position, ability, x, y, area)
    first, aims = lowest_bit(hit), np.zeros(MAX_BOARD, np.uint32)
    if actor.side != seat.side or sim.sees(position, 1 - seat.side, x, y):
        _only(aims, x, y)
    elif seat.asked:
        aims = _unseen_aims(position, seat, hit, area)
    elif unit_at(position, first).side != seat.side:
        # A bot is not sent the opening, so it learns less from what precedes its first turn.
        _only(aims, unit_at(position, first).x, unit_at(position, first).y)
        aims = _spread(position, aims, area, _NEAR)
    else:
        return
    if _count(aims) > MAX_AIMS:
        return
    if seat.asked and unit_at(position, first).side == seat.side:
        _learn_from_hits(position, seat, hit, aims, area)
    if _is_hidden(position, seat, position.active):
        _keep(seat.possible[position.active], _spread(position, aims, reach, _IN_LINE), True)


@sim.jit
def _unseen_aims(position: sim.Position, seat: Record, hit: int, area: int) -> Squares:
    """The aim was near all who were hit, and near none of the rest of their team."""
    first, near = unit_at(position, lowest_bit(hit)), seat.possible[lowest_bit(hit)]
    if first.side != seat.side:
        near = np.zeros(MAX_BOARD, np.uint32)
        _only(near, first.x, first.y)
    aims = _spread(position, near, area, _NEAR)
    _drop_seen(position, seat, aims)
    for number in range(position.unit_count):
        unit = unit_at(position, number)
        if unit.hp and unit.side == first.side and not _is_hidden(position, seat, number):
            for x in range(position.width):
                for y in range(position.height):
                    if (distance(unit, x, y) <= area) != (hit >> number & 1):
                        aims[x] &= ~(1 << y)
    return aims


@sim.jit
def _learn_from_hits(
    position: sim.Position, seat: Record, hit: int, aims: Squares, area: int
) -> None:
    covered = _spread(position, aims, area, _NEAR)
    for number in range(position.unit_count):
        was_hit = hit >> number & 1 == 1
        if _is_hidden(position, seat, number) and (was_hit or _count(aims) == 1):
            _keep(seat.possible[number], covered, was_hit)


@sim.jit
def _is_hidden(position: sim.Position, seat: Record, number: int) -> bool:
    unit = unit_at(position, number)
    stands = unit.hp > 0 and unit.side == seat.side
    return bool(stands and not sim.sees(position, 1 - seat.side, unit.x, unit.y))


@sim.jit
def _drop_seen(position: sim.Position, seat: Record, squares: Squares) -> None:
    for x in range(position.width):
        for y in range(position.height if squares[x] else 0):
            if squares[x] >> y & 1 and sim.sees(position, 1 - seat.side, x, y):
                squares[x] ^= 1 << y


@sim.jit
def _spread(position: sim.Position, squares: Squares, reach: int, way: int) -> Squares:
    """The squares that are within `reach` of any of `squares`."""
    found = np.zeros(MAX_BOARD, np.uint32)
    for x in range(position.width):
        for y in range(position.height if squares[x] else 0):
            if squares[x] >> y & 1:
                _add_within(position, found, x, y, reach, way)
    return found


@sim.jit
def _add_within(
    position: sim.Position, found: Squares, x: int, y: int, reach: int, way: int
) -> None:
    for to_x in range(max(0, x - reach), min(position.width, x + reach + 1)):
        rest = reach - abs(to_x - x)
        for to_y in range(max(0, y - rest), min(position.height, y + rest + 1)):
            if found[to_x] >> to_y & 1:
                continue
            if way == _ON_FOOT:
                within = cost_from(position, x, y, to_x, to_y) <= min(reach, FAR - 1)
            else:
                within = way == _NEAR or sim.clear_line(position, x, y, to_x, to_y)
            found[to_x] |= within << to_y


@inlined
def _only(squares: Squares, x: int, y: int) -> None:
    for column in range(MAX_BOARD):
        squares[column] = (column == x) << y


@inlined
def _keep(squares: Squares, others: Squares, inside: bool) -> None:
    """Keep those that are inside `others`, or those that are outside."""
    for x in range(MAX_BOARD):
        squares[x] &= others[x] if inside else ~others[x]


@inlined
def _count(squares: Squares) -> int:
    count = 0
    for x in range(MAX_BOARD):
        count += bit_count(squares[x])
    return count
