"""`encoding.observe` again, compiled: a deliberate copy. A property test holds the two equal."""

import numpy as np
from numpy.typing import NDArray

from arena import sim
from arena.game.limits import MAX_TEAM
from arena.lab.encoding import HIGHEST, LOWEST, PLANES
from arena.lab.vector.records import Numbers, Record, Records
from arena.sim._jit import inlined
from arena.sim._play import ANYWHERE
from arena.sim._position import lowest_bit, unit_at
from arena.sim._queries import (
    ability_at,
    can_afford,
    can_walk,
    distance,
    enemies_within,
    in_sight,
    targets_within,
)
from arena.sim._tables import terrain_at

Planes = NDArray[np.float32]
Masks = NDArray[np.int8]


@sim.jit
def write_planes(
    positions: Records, seats: Records, games: Numbers, scenarios: Records, planes: Planes
) -> None:
    """Fill `planes`, which has a row for each of `games`. They are those of `encoding`."""
    for row, game in enumerate(games):
        position, seat, board = positions[game], seats[game], planes[row]
        scales = scenarios[seat.scenario]
        if board.shape[2] > PLANES:
            board.fill(0)
            _write_terrain(position, seat.side, board)
        _write_progress(position, board)
        hidden = _write_sight(position, seat.side, board) if position.fog else 0
        # A hidden unit may share its square. The last written is shown.
        for number in range(position.unit_count - 1 if hidden else -1, -1, -1):
            if hidden >> number & 1:
                _write_unit(position, seat, number, True, scales, board)
        for number in range(position.unit_count):
            if unit_at(position, number).hp and not hidden >> number & 1:
                _write_unit(position, seat, number, False, scales, board)


@inlined
def _column(position: sim.Position, side: int, x: int) -> int:
    return x if side == sim.LEFT else int(position.width - 1 - x)


@inlined
def _around(centre: int, reach: int, size: int) -> range:
    return range(max(0, centre - reach), min(size, centre + reach + 1))


@inlined
def _write_progress(position: sim.Position, board: Planes) -> None:
    """Also clears the classic planes of units: one pass takes half the time of two."""
    moved, attacked = np.float32(position.moved), np.float32(position.attacked)
    inactive = np.float32(position.inactive_turns / position.inactive_limit)
    turns = np.float32(position.turn / position.turn_limit)
    for y in range(board.shape[0]):
        for x in range(board.shape[1]):
            for plane in range(12):
                board[y, x, plane] = 0
            board[y, x, 12], board[y, x, 13] = moved, attacked
            board[y, x, 14], board[y, x, 15] = inactive, turns


@sim.jit
def _write_terrain(position: sim.Position, side: int, board: Planes) -> None:
    for y in range(position.height):
        for x in range(position.width):
            board[y, x, 20] = not position.fog
            if not position._map_id:
                board[y, x, 16] = 1
                continue
            kind = terrain_at(position, _column(position, side, x), y)
            cost, cover = position._cost[kind], position._cover[kind]
            board[y, x, 16], board[y, x, 17] = 1 / cost if cost else 0, cover / (100 + abs(cover))
            board[y, x, 18], board[y, x, 19] = position._opaque[kind], position._goal[kind]


@sim.jit
def _write_sight(position: sim.Position, side: int, board: Planes) -> int:
    """Returns the units that are hidden, a bit for each."""
    for number in range(position.unit_count):
        unit = unit_at(position, number)
        if unit.hp and unit.side == side:
            for y in _around(unit.y, unit.sight, position.height):
                for x in _around(unit.x, unit.sight - abs(y - unit.y), position.width):
                    if sim.clear_line(position, unit.x, unit.y, x, y):
                        board[y, _column(position, side, x), 20] = 1
    hidden = 0
    for number in range(position.unit_count):
        unit = unit_at(position, number)
        if unit.hp and not board[unit.y, _column(position, side, unit.x), 20]:
            hidden |= 1 << number
    return hidden


@inlined
def _write_unit(
    position: sim.Position, seat: Record, number: int, hidden: bool, scales: Record, board: Planes
) -> None:
    unit = unit_at(position, number)
    x, y = (seat.seen_x[number], seat.seen_y[number]) if hidden else (unit.x, unit.y)
    # Unsigned, so that no index is tested for counting from the end.
    row, column = np.uint64(y), np.uint64(_column(position, seat.side, x))
    board[row, column, 0], board[row, column, 1] = unit.side == seat.side, unit.side != seat.side
    board[row, column, 2], board[row, column, 3] = number == position.active, unit.hp / scales.hp
    board[row, column, 4] = min(HIGHEST, unit.bar / position.bar_full)
    for stat in range(7):
        board[row, column, 5 + stat] = scales.class_planes[unit.kind, stat]
    if board.shape[2] > PLANES:
        _write_further(position, number, hidden, scales, board[row, column])


@sim.jit
def _write_further(
    position: sim.Position, number: int, hidden: bool, scales: Record, cell: Planes
) -> None:
    unit = unit_at(position, number)
    if hidden:
        cell[21] += 1 / MAX_TEAM
        cell[22] += unit.hp / scales.hp / MAX_TEAM
    cell[23], cell[24] = hidden, unit.luck / 100
    cell[25], cell[26] = unit.mp / scales.mp, unit.sight / scales.sight
    attack = defense = speed = 0
    for place in range(position.ability_count):
        ability, on = ability_at(position, place), unit.effects >> place & 1
        attack, defense = attack + on * ability.attack, defense + on * ability.defense
        speed += on * ability.speed
        cell[30 + 2 * place] = unit.abilities >> place & 1
        cell[31 + 2 * place] = position.effect_turns[number, place] / ability.turns if on else 0
    cell[27] = max(LOWEST, min(HIGHEST, attack / scales.attack))
    cell[28] = max(LOWEST, min(HIGHEST, defense / scales.defense))
    cell[29] = max(LOWEST, min(HIGHEST, speed / scales.speed))


@sim.jit
def write_masks(positions: Records, masks: Masks) -> None:
    """Mark the actions that are legal for the actor. Once a game is over, that is only `End`."""
    masks.fill(0)
    for game in range(len(positions)):
        position, mask = positions[game], masks[game]
        actor, squares = unit_at(position, position.active), position.width * position.height
        mask[2 * squares] = 1
        if sim.winner(position) != sim.ONGOING:
            continue
        if not position.moved:
            _allow_moves(position, mask)
        if position.attacked:
            continue
        enemies = enemies_within(position, actor.x, actor.y, actor.range + actor.area)
        _allow_aims(position, enemies, actor.range, actor.area, mask, squares)
        for place in range(position.ability_count):
            if can_afford(position, place):
                ability, first = ability_at(position, place), (2 + place) * squares + 1
                targets = targets_within(position, place, actor.x, actor.y, ANYWHERE)
                _allow_aims(position, targets, ability.range, ability.area, mask, first)


@inlined
def _allow_moves(position: sim.Position, mask: Masks) -> None:
    actor, width = unit_at(position, position.active), position.width
    for y in _around(actor.y, actor.move, position.height):
        for x in _around(actor.x, actor.move - abs(y - actor.y), width):
            legal = not position._map_id or can_walk(position, x, y)
            mask[y * width + _column(position, actor.side, x)] = legal
    for number in range(position.unit_count):
        unit = unit_at(position, number)
        mask[unit.y * width + _column(position, actor.side, unit.x)] &= unit.hp == 0


@inlined
def _allow_aims(
    position: sim.Position, targets: int, reach: int, area: int, mask: Masks, first: int
) -> None:
    """The squares in `reach` of the actor that have one of `targets` within `area`."""
    actor, width = unit_at(position, position.active), position.width
    if position.fog:
        targets = in_sight(position, targets, False)
    while targets:
        target = unit_at(position, lowest_bit(targets))
        targets &= targets - 1
        for y in _around(target.y, area, position.height):
            for x in _around(target.x, area - abs(y - target.y), width):
                near = distance(actor, x, y) <= reach
                if near and sim.clear_line(position, actor.x, actor.y, x, y):
                    mask[first + y * width + _column(position, actor.side, x)] = 1
