"""Copies of a position, and its dice."""

import numpy as np

from arena.sim._jit import inlined
from arena.sim._layout import Position, copy_bytes, high_product


@inlined
def copy(source: Position, target: Position) -> None:
    """Make `target` the same as `source`, dice and all."""
    copy_bytes(source, target, source.unit_count)


@inlined
def fork(source: Position, target: Position) -> None:
    """Copy, and seed `target` with a draw from `source`: each fork meets other luck."""
    copy_bytes(source, target, source.unit_count)
    target.dice = draw(source)


@inlined
def seed(position: Position, value: int) -> None:
    """From here on the position rolls as `arena.game.Dice(value)` does."""
    position.dice = np.uint64(value)


@inlined
def draw(position: Position) -> np.uint64:
    z: np.uint64 = position.dice + np.uint64(0x9E3779B97F4A7C15)
    position.dice = z
    z = (z ^ z >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ z >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return z ^ z >> np.uint64(31)


@inlined
def roll(position: Position, low: int, high: int) -> int:
    """An integer from `low` to `high`, both included. Always takes one draw."""
    above: int = high_product(draw(position), np.uint64(high - low + 1))
    return low + above
