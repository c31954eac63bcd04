"""Sides, squares and distances."""

from functools import lru_cache
from typing import Literal

Side = Literal["left", "right"]
Square = tuple[int, int]

SIDES: tuple[Side, Side] = ("left", "right")


def opponent(side: Side) -> Side:
    return "right" if side == "left" else "left"


def distance(a: Square, b: Square) -> int:
    """Manhattan distance."""
    return abs(a[0] - b[0]) + abs(a[1] - b[1])


@lru_cache(maxsize=512)
def squares_within(width: int, height: int, centre: Square, reach: int) -> tuple[Square, ...]:
    """The board's squares at most `reach` from `centre`, by column and then row."""
    cx, cy = centre
    return tuple(
        (x, y)
        for x in range(max(0, cx - reach), min(width, cx + reach + 1))
        for y in range(max(0, cy - reach), min(height, cy + reach + 1))
        if distance((x, y), centre) <= reach
    )
