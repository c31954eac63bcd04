"""AI 5 of the report."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena import sim
from arena.sdk import option

from .candidates import MAX_CANDIDATES, Candidates, acting_side, apply, list_children
from .searcher import Searcher

_INFINITY = 2**62


class Minimax(Searcher):
    """Searches a few turns ahead with alpha-beta."""

    name = "minimax"

    depth: int = option(3, min=0, max=7, help="Turns searched after its own")
    # Classic play has at most 13 candidates and 26 children, so there the default never cuts in.
    breadth: int = option(
        24, min=1, max=200, help="Past breadth^(depth+1) candidates, it searches a turn less deep"
    )

    def choose(self, position: sim.Position, candidates: Candidates) -> int:
        """Return the candidate that does best against the best replies."""
        line = sim.positions(self.depth + 1)
        children = np.empty((self.depth + 1, MAX_CANDIDATES), np.int64)
        depth = self.depth
        while True:
            budget = np.array([self.breadth ** (depth + 1)])
            best = _search(position, candidates, depth, self.draws, line, children, budget)
            if budget[0] >= 0 or depth == 0:
                return best
            depth -= 1


@sim.jit
def _search(
    position: sim.Position,
    candidates: Candidates,
    depth: int,
    draws: int,
    line: NDArray[Any],
    children: Candidates,
    budget: NDArray[np.int64],
) -> int:
    """`line` and `children` have room for each depth; listing spends `budget[0]`."""
    side = acting_side(position)
    best, alpha = 0, -_INFINITY
    budget[0] -= len(candidates)
    for candidate in candidates:
        _try(position, candidate, line[depth])
        value = _value(side, depth, alpha, _INFINITY, draws, line, children, budget)
        if value > alpha:
            best, alpha = candidate, value
    return best


@sim.jit
def _value(
    side: int,
    depth: int,
    alpha: int,
    beta: int,
    draws: int,
    line: NDArray[Any],
    children: Candidates,
    budget: NDArray[np.int64],
) -> int:
    """What `line[depth]` is worth to `side`, held between `alpha` and `beta`."""
    position = line[depth]
    if depth == 0 or sim.winner(position) != sim.ONGOING or budget[0] < 0:
        return sim.score(position, side)
    maximising = acting_side(position) == side
    count = list_children(position, draws, children[depth])
    budget[0] -= count
    for child in range(count):
        _try(position, children[depth, child], line[depth - 1])
        value = _value(side, depth - 1, alpha, beta, draws, line, children, budget)
        if maximising:
            alpha = max(alpha, value)
        else:
            beta = min(beta, value)
        if alpha >= beta or budget[0] < 0:
            break
    return alpha if maximising else beta


@sim.jit
def _try(position: sim.Position, candidate: int, trial: sim.Position) -> None:
    sim.fork(position, trial)
    sim.play_offensive(trial, apply(trial, candidate))
