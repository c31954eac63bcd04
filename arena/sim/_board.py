"""Paths, lines and sight on a position's map.

A position holds only its map. What follows from that is worked out for a square when first asked,
and kept in one table for the process, so positions stay small and can be pickled.
"""

# Numba's inner modules have no types.
# mypy: disable-error-code="import-untyped, no-untyped-call"

from typing import Any

import llvmlite.binding
import numba
import numpy as np
from llvmlite import ir
from numba.core import types

from arena.game.limits import MAX_BOARD, MAX_TERRAINS
from arena.sim._jit import inlined, jit
from arena.sim._position import SQUARES, Position, intrinsic, unit_at

NO_PATH = -1
FAR = 2**30  # more than any path costs

# The cost of the way, and whether the line is clear, from one square of one map to every other.
_ROW = np.dtype(
    [("key", np.int64), ("cost", np.int32, (SQUARES,)), ("clear", np.uint8, (SQUARES,))], align=True
)
_ROW_TYPE, _ROW_SIZE, _ROW_COUNT = numba.from_dtype(_ROW), _ROW.itemsize, 2 * SQUARES
_TABLE = np.zeros(_ROW_COUNT, _ROW)
# By name, as compiled code outlives this process in the cache.
llvmlite.binding.add_symbol("arena_board_rows", _TABLE.ctypes.data)


@intrinsic
def _row_at(_typing: Any, number: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        module, word = builder.module, args[0].type
        table = module.globals.get("arena_board_rows")
        table = table or ir.GlobalVariable(module, ir.IntType(8), "arena_board_rows")
        offset = builder.mul(builder.and_(args[0], word(_ROW_COUNT - 1)), word(_ROW_SIZE))
        return builder.bitcast(builder.gep(table, [offset]), context.get_value_type(_ROW_TYPE))

    return _ROW_TYPE(types.int64), generate


@inlined
def _number(x: int, y: int) -> int:
    return (y * MAX_BOARD + x) & (SQUARES - 1)


@inlined
def terrain_at(position: Position, x: int, y: int) -> int:
    return int(position._map[_number(x, y)] & (MAX_TERRAINS - 1))


@inlined
def on_board(position: Position, x: int, y: int) -> bool:
    # `|` also refuses a float.
    return bool((x | y) >= 0 and x < position.width and y < position.height)


@inlined
def _row(position: Position, x: int, y: int) -> Any:
    key = position._map_id + _number(x, y)
    row = _row_at(key)
    if row.key != key:
        _find_paths(position, x, y, row)
        _find_lines(position, x, y, row)
        row.key = key
    return row


@jit
def _find_paths(position: Position, x: int, y: int, row: Any) -> None:
    """Look again at the neighbours of each square to which a cheaper way was found."""
    ring, waiting = np.empty(SQUARES, np.int64), np.empty(SQUARES, np.int64)
    for square in range(SQUARES):
        row.cost[square], waiting[square] = FAR, 0
    ring[0], first, last = _number(x, y), 0, 0
    if position._cost[terrain_at(position, x, y)]:
        row.cost[ring[0]], last = 0, 1
    while first < last:
        square = ring[first % SQUARES]
        waiting[square], first = 0, first + 1
        for across, down in (-1, 0), (0, -1), (0, 1), (1, 0):
            to_x, to_y = square % MAX_BOARD + across, square // MAX_BOARD + down
            step, cost = _number(to_x, to_y), position._cost[terrain_at(position, to_x, to_y)]
            if on_board(position, to_x, to_y) and 0 < cost < row.cost[step] - row.cost[square]:
                row.cost[step] = row.cost[square] + cost
                if not waiting[step]:
                    ring[last % SQUARES], waiting[step], last = step, 1, last + 1


@jit
def _find_lines(position: Position, from_x: int, from_y: int, row: Any) -> None:
    """As `Board.clear_line`, to each square."""
    opaque = position._opaque
    for square in range(SQUARES):
        to_x, to_y, x, y = square % MAX_BOARD, square // MAX_BOARD, from_x, from_y
        across, down = abs(to_x - x), abs(to_y - y)
        east, south = 1 if to_x > x else -1, 1 if to_y > y else -1
        clear = on_board(position, to_x, to_y) and on_board(position, x, y)
        while clear and (x != to_x or y != to_y):
            lead = (1 + 2 * abs(x - from_x)) * down - (1 + 2 * abs(y - from_y)) * across
            if lead == 0 and opaque[terrain_at(position, x + east, y)]:
                clear = opaque[terrain_at(position, x, y + south)] == 0
            x, y = x + east * (lead <= 0), y + south * (lead >= 0)
            if opaque[terrain_at(position, x, y)] and (x != to_x or y != to_y):
                clear = False
        row.clear[square] = clear


@jit
def cost_from(position: Position, x: int, y: int, to_x: int, to_y: int) -> int:
    """Between squares of a map; `FAR` if there is no way."""
    return int(_row(position, x, y).cost[_number(to_x, to_y)])


@jit
def path_cost(position: Position, x: int, y: int, to_x: int, to_y: int) -> int:
    """The least that the squares entered on the way cost, or `NO_PATH`."""
    if not (on_board(position, x, y) and on_board(position, to_x, to_y)):
        return NO_PATH
    if not position._map_id:
        return abs(x - to_x) + abs(y - to_y)
    # From the goal, as a bot compares many squares for one goal.
    back, costs = cost_from(position, to_x, to_y, x, y), position._cost
    leaving, entering = costs[terrain_at(position, x, y)], costs[terrain_at(position, to_x, to_y)]
    return NO_PATH if back == FAR else int(back - leaving + entering)


@jit
def next_step(position: Position, x: int, y: int, to_x: int, to_y: int) -> tuple[int, int]:
    """The first square of a cheapest path, by column and then row; `x, y` if there is none."""
    whole = path_cost(position, x, y, to_x, to_y)
    for across, down in (-1, 0), (0, -1), (0, 1), (1, 0):
        rest = path_cost(position, x + across, y + down, to_x, to_y)
        if 0 <= rest < whole and path_cost(position, x, y, x + across, y + down) + rest == whole:
            return x + across, y + down
    return x, y


@jit
def clear_line(position: Position, x: int, y: int, to_x: int, to_y: int) -> bool:
    """Whether no opaque square lies between the centres of two squares of the board."""
    if not position._map_id:
        return True
    return bool(_row(position, x, y).clear[_number(to_x, to_y)])


@jit
def sees(position: Position, side: int, x: int, y: int) -> bool:
    """Always, without fog."""
    if not position.fog:
        return True
    for number in range(position.unit_count):
        unit = unit_at(position, number)
        near = (
            (unit.side == side) & (unit.hp > 0) & (abs(unit.x - x) + abs(unit.y - y) <= unit.sight)
        )
        if near and clear_line(position, unit.x, unit.y, x, y):
            return True
    return False
