"""Sides and squares, and the distances, paths and lines between squares."""

from functools import lru_cache
from heapq import heappop, heappush
from math import inf
from typing import Literal

from arena.game.terrain import PLAIN, Terrain

Side = Literal["left", "right"]
Square = tuple[int, int]

SIDES: tuple[Side, Side] = ("left", "right")


def opponent(side: Side) -> Side:
    """Return the other side."""
    return "right" if side == "left" else "left"


def distance(a: Square, b: Square) -> int:
    """Return the Manhattan distance between two squares."""
    return abs(a[0] - b[0]) + abs(a[1] - b[1])


@lru_cache(maxsize=512)
def squares_within(width: int, height: int, centre: Square, reach: int) -> tuple[Square, ...]:
    """Return the board's squares at most `reach` from `centre`, by column and then row."""
    cx, cy = centre
    return tuple(
        (x, y)
        for x in range(max(0, cx - reach), min(width, cx + reach + 1))
        for y in range(max(0, cy - reach), min(height, cy + reach + 1))
        if distance((x, y), centre) <= reach
    )


class Board:
    """What depends on the map alone. Units block neither a path nor a line."""

    def __init__(self, rows: tuple[tuple[Terrain, ...], ...]) -> None:
        self._rows, self._size = rows, (len(rows[0]), len(rows))
        self._terrain = {(x, y): kind for y, row in enumerate(rows) for x, kind in enumerate(row)}
        self._costs = {square: kind.cost for square, kind in self._terrain.items() if kind.cost}
        self._opaque = {square for square, kind in self._terrain.items() if kind.opaque}
        self._even = all(kind.cost == 1 for kind in self._terrain.values())
        self.goals = tuple(sorted(square for square in self._costs if self._terrain[square].goal))
        self.reach = lru_cache(2048)(self._reach)
        self.in_line = lru_cache(1024)(self._in_line)
        self._costs_from = lru_cache(128)(self._explore)

    def __reduce__(self) -> tuple[object, ...]:
        return board_of, (self._rows,)

    def terrain(self, square: Square) -> Terrain:
        """Return the terrain of a square."""
        return self._terrain[square]

    def passable(self, square: Square) -> bool:
        """Tell whether a unit can stand on a square. Off the board it cannot."""
        return square in self._costs

    def path_cost(self, start: Square, goal: Square) -> int | None:
        """Return the least that the squares entered on the way cost, or None if there is no way."""
        if start not in self._costs or goal not in self._costs:
            return None
        if self._even:
            return distance(start, goal)
        # From the goal, as a bot compares many squares for one goal.
        back = self._costs_from(goal).get(start)
        return None if back is None else back - self._costs[start] + self._costs[goal]

    def next_step(self, start: Square, goal: Square) -> Square | None:
        """Return the first square of a cheapest path, by column and then row, if there is one."""
        if whole := self.path_cost(start, goal):
            for step in _neighbours(start):
                if step in self._costs and self.path_cost(step, goal) == whole - self._costs[step]:
                    return step
        return None

    def clear_line(self, a: Square, b: Square) -> bool:
        """Tell whether no opaque square lies between the centres of the two."""
        if not (opaque := self._opaque):
            return True
        (x, y), across, down = a, abs(b[0] - a[0]), abs(b[1] - a[1])
        east, south = 1 if b[0] > x else -1, 1 if b[1] > y else -1
        while (x, y) != b:
            # Below 0 the line leaves this square by a side, above 0 by the top or bottom.
            lead = (1 + 2 * abs(x - a[0])) * down - (1 + 2 * abs(y - a[1])) * across
            if lead == 0 and (x + east, y) in opaque and (x, y + south) in opaque:
                return False
            x, y = x + east * (lead <= 0), y + south * (lead >= 0)
            if (x, y) in opaque and (x, y) != b:
                return False
        return True

    def _reach(self, start: Square, move: int) -> tuple[Square, ...]:
        """The squares with a path of at most `move`, by column and then row."""
        if self._even:
            return squares_within(*self._size, start, move)
        return tuple(sorted(self._explore(start, move)))

    def _in_line(self, start: Square, reach: int) -> frozenset[Square]:
        """The squares within `reach` to which the line is clear."""
        near = squares_within(*self._size, start, reach)
        return frozenset(square for square in near if self.clear_line(start, square))

    def _explore(self, start: Square, most: float = inf) -> dict[Square, int]:
        """Dijkstra's search. A square costs the same from any side, so the first way is best."""
        found, frontier = {start: 0}, [(0, start)]
        while frontier:
            spent, square = heappop(frontier)
            for step in _neighbours(square):
                if step not in found and step in self._costs and spent + self._costs[step] <= most:
                    found[step] = spent + self._costs[step]
                    heappush(frontier, (found[step], step))
        return found


def _neighbours(square: Square) -> tuple[Square, ...]:
    x, y = square
    return (x - 1, y), (x, y - 1), (x, y + 1), (x + 1, y)


@lru_cache(maxsize=16)
def board_of(rows: tuple[tuple[Terrain, ...], ...]) -> Board:
    """Return the board of a map. Games on one map share what has been worked out for it."""
    return Board(rows)


@lru_cache(maxsize=16)
def flat_board(width: int, height: int) -> Board:
    """Return the board of this size that is plain everywhere."""
    return Board(((PLAIN,) * width,) * height)
