"""The paths and lines from a square of a map, worked out when first asked for.

They are kept in one table for the process, so a position holds only its map, and can be pickled.
Compiled code outlives the process in the cache, so it finds the table and its filler by name.
"""

# llvmlite has no types.
# mypy: disable-error-code="import-untyped, no-untyped-call"

from functools import partial
from typing import Any

import llvmlite.binding
import numba
import numpy as np
from llvmlite import ir
from numba import types

from arena.game.limits import MAX_BOARD, MAX_TERRAINS
from arena.sim._jit import inlined, jit
from arena.sim._numba import call_published, intrinsic, publish
from arena.sim._position import POSITION, SQUARES, Position

FAR = 2**30  # more than any path costs

# From one square of one map to every other. `ring` and `waiting` are room to work in.
_ROW = np.dtype(
    [
        ("key", np.int64),
        ("cost", np.int32, (SQUARES,)),
        ("clear", np.uint8, (SQUARES,)),
        ("ring", np.int16, (SQUARES,)),
        ("waiting", np.uint8, (SQUARES,)),
    ],
    align=True,
)
_ROW_TYPE, _ROW_SIZE, _ROW_COUNT = numba.from_dtype(_ROW), _ROW.itemsize, 2 * SQUARES
_FILL = types.none(numba.from_dtype(POSITION), types.int64, types.int64, _ROW_TYPE)
_TABLE = np.zeros(_ROW_COUNT, _ROW)


@intrinsic
def _row_at(_typing: Any, number: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        module, word = builder.module, args[0].type
        table = module.globals.get("arena_board_rows")
        table = table or ir.GlobalVariable(module, ir.IntType(8), "arena_board_rows")
        offset = builder.mul(builder.and_(args[0], word(_ROW_COUNT - 1)), word(_ROW_SIZE))
        return builder.bitcast(builder.gep(table, [offset]), context.get_value_type(_ROW_TYPE))

    return _ROW_TYPE(types.int64), generate


@intrinsic
def _call_fill(_typing: Any, position: Any, x: Any, y: Any, row: Any) -> Any:
    """Numba would compile `_fill` again into each function that reaches it: 10 s for a bot."""
    return _FILL, partial(call_published, "arena_board_fill")


@inlined
def square_number(x: int, y: int) -> int:
    """Return a square's place in a row of the table, which is always inside it."""
    return (y * MAX_BOARD + x) & (SQUARES - 1)


@inlined
def terrain_at(position: Position, x: int, y: int) -> int:
    """Return the number of a square's terrain."""
    return int(position._map[square_number(x, y)] & (MAX_TERRAINS - 1))


@inlined
def on_board(position: Position, x: int, y: int) -> bool:
    """Tell whether a square is on the board."""
    # `|` also refuses a float.
    return bool((x | y) >= 0 and x < position.width and y < position.height)


@inlined
def row_of(position: Position, x: int, y: int) -> Any:
    """Return the paths and lines from a square, working them out if need be."""
    key = position._map_id + square_number(x, y)
    row = _row_at(key)
    if row.key != key:
        _call_fill(position, x, y, row)
        row.key = key
    return row


@jit
def _find_paths(position: Position, x: int, y: int, row: Any) -> None:
    """Look again at the neighbours of each square to which a cheaper way was found."""
    ring, waiting = row.ring, row.waiting
    for square in range(SQUARES):
        row.cost[square], waiting[square] = FAR, 0
    ring[0], first, last = square_number(x, y), 0, 0
    if position._cost[terrain_at(position, x, y)]:
        row.cost[ring[0]], last = 0, 1
    while first < last:
        square = int(ring[first % SQUARES])
        waiting[square], first = 0, first + 1
        for across, down in (-1, 0), (0, -1), (0, 1), (1, 0):
            to_x, to_y = square % MAX_BOARD + across, square // MAX_BOARD + down
            step, cost = square_number(to_x, to_y), position._cost[terrain_at(position, to_x, to_y)]
            if on_board(position, to_x, to_y) and 0 < cost < row.cost[step] - row.cost[square]:
                row.cost[step] = row.cost[square] + cost
                if not waiting[step]:
                    ring[last % SQUARES], waiting[step], last = step, 1, last + 1


@jit
def _find_lines(position: Position, from_x: int, from_y: int, row: Any) -> None:
    """Do as `Board.clear_line`, to each square."""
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
def _fill(position: Position, x: int, y: int, row: Any) -> None:
    _find_paths(position, x, y, row)
    _find_lines(position, x, y, row)


publish("arena_board_fill", _fill, _FILL)
llvmlite.binding.add_symbol("arena_board_rows", _TABLE.ctypes.data)
