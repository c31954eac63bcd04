"""Paths, lines and sight on a position's map."""

from arena.sim._jit import jit
from arena.sim._position import Position, unit_at
from arena.sim._tables import FAR, on_board, row_of, square_number, terrain_at

NO_PATH = -1


@jit
def cost_from(position: Position, x: int, y: int, to_x: int, to_y: int) -> int:
    """Return the cost of a path between squares of a map, or `FAR` if there is none."""
    return int(row_of(position, x, y).cost[square_number(to_x, to_y)])


@jit
def path_cost(position: Position, x: int, y: int, to_x: int, to_y: int) -> int:
    """Return the least that the squares entered on the way cost, or `NO_PATH`."""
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
    """Return the first square of a cheapest path, by column and then row, or else `x, y`."""
    whole = path_cost(position, x, y, to_x, to_y)
    for across, down in (-1, 0), (0, -1), (0, 1), (1, 0):
        rest = path_cost(position, x + across, y + down, to_x, to_y)
        if 0 <= rest < whole and path_cost(position, x, y, x + across, y + down) + rest == whole:
            return x + across, y + down
    return x, y


@jit
def clear_line(position: Position, x: int, y: int, to_x: int, to_y: int) -> bool:
    """Tell whether no opaque square lies between the centres of two squares of the board."""
    if not position._map_id:
        return True
    return bool(row_of(position, x, y).clear[square_number(to_x, to_y)])


@jit
def sees(position: Position, side: int, x: int, y: int) -> bool:
    """Tell whether a side sees a square. Without fog it always does."""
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
