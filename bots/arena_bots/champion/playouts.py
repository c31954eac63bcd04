"""Choices made by playouts that all meet the same dice: a turn, and a placement."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena import sim

from .turns import MAX_TURNS, Turns, list_turns, play
from .value import Valuer, playout

_LAST_SEED = 2**62


def search(position: sim.Position, valuer: Valuer, work: int, horizon: int) -> int:
    """Return the best turn, in rounds that each share out equal work and drop the worse half."""
    turns, trial = np.empty(MAX_TURNS, np.int64), sim.positions(1)[0]
    turns = turns[: list_turns(position, turns)]
    totals = np.zeros(len(turns))
    rounds = (len(turns) - 1).bit_length()
    for _ in range(rounds):
        each = max(1, work // (position.unit_count * (1 + horizon // 3) * rounds * len(turns)))
        _try_turns(position, trial, valuer, turns, totals, each, horizon)
        kept = np.argsort(-totals, kind="stable")[: (len(turns) + 1) // 2]
        turns, totals = turns[kept], totals[kept]
    return int(turns[0])


@sim.jit
def _try_turns(
    position: sim.Position,
    trial: sim.Position,
    valuer: Valuer,
    turns: Turns,
    totals: NDArray[np.float64],
    each: int,
    horizon: int,
) -> None:
    sign = 1 - 2 * position.units[position.active].side
    for _ in range(each):
        seed = sim.roll(position, 0, _LAST_SEED)
        for index in range(len(turns)):
            sim.copy(position, trial)
            sim.seed(trial, seed)
            play(trial, turns[index])
            totals[index] += sign * playout(trial, valuer, horizon)


@sim.jit
def try_placement(
    openings: NDArray[Any],
    trial: sim.Position,
    valuer: Valuer,
    side: int,
    squares: NDArray[np.int64],
    horizon: int,
) -> float:
    """Return what `side` gets from `squares`, over openings that differ in all else."""
    total = 0.0
    for index in range(len(openings)):
        sim.copy(openings[index], trial)
        for number in range(len(squares)):
            unit = trial.units[side * trial.left_count + number]
            unit.x, unit.y = squares[number, 0], squares[number, 1]
        total += playout(trial, valuer, horizon)
    return total * (1 - 2 * side)
