"""AI 6 of the report. Open loop: a node is a line of actions, and the dice differ on each visit."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena import sim
from arena.sdk import option

from .candidates import MAX_CANDIDATES, Candidates, acting_side, apply, is_legal, list_children
from .searcher import Searcher

Tree = NDArray[Any]

# A node's children are `count` nodes in a row from `first`. `total` is for the searching side.
_NODE = np.dtype(
    [(name, np.int64) for name in ("candidate", "parent", "first", "count", "visits", "total")]
)
_MAX_NODES = 2_000_000  # 96 MB; a full tree stops growing
_ROOT = 0


class Mcts(Searcher):
    """Searches a tree of actions, with `offensive` playouts."""

    name = "mcts"

    iterations: int = option(300, min=1, max=1_000_000, help="Iterations for each decision")
    depth: int = option(5, min=1, max=1000, help="Turns from the root to the deepest node")
    exploration: float = option(1000.0, min=0, max=1e18, help="Weight of ln(parent visits)")
    turns: int = option(5, min=0, max=100_000, help="Turns in a playout")

    @classmethod
    def warm_up(cls) -> None:
        """Compile the playouts first, while a searcher that starts beside it compiles the rest."""
        sim.play_offensive(sim.positions(1)[0], 0)
        super().warm_up()

    def start(self) -> None:
        """Seed its dice, and make room for its tree."""
        super().start()
        # An iteration adds one node's children at most. Pages that stay unused cost nothing.
        self._tree = np.empty(min(_MAX_NODES, (self.iterations + 2) * MAX_CANDIDATES), _NODE)

    def choose(self, position: sim.Position, candidates: Candidates) -> int:
        """Return the candidate that does best in the tree."""
        trial, found = sim.positions(1)[0], np.empty(MAX_CANDIDATES, np.int64)
        limits = self.iterations, self.depth, self.turns, self.draws
        return _search(position, candidates, trial, self._tree, found, limits, self.exploration)


@sim.jit
def _search(
    position: sim.Position,
    candidates: Candidates,
    trial: sim.Position,
    tree: Tree,
    found: Candidates,
    limits: tuple[int, int, int, int],
    exploration: float,
) -> int:
    iterations, depth, turns, draws = limits
    side = acting_side(position)
    tree[_ROOT].visits = tree[_ROOT].total = 0
    size = _grow(tree, 1, _ROOT, candidates, len(candidates))
    for _ in range(iterations):
        sim.fork(position, trial)
        node = _ROOT
        for _ in range(depth):
            if not tree[node].count and size + MAX_CANDIDATES <= len(tree):
                size = _grow(tree, size, node, found, list_children(trial, draws, found))
            if not tree[node].count:
                break
            node = _select(tree, node, trial, 1 if acting_side(trial) == side else -1, exploration)
            sim.play_offensive(trial, apply(trial, tree[node].candidate))
            if not tree[node].visits or sim.winner(trial) != sim.ONGOING:
                break
        sim.play_offensive(trial, turns)
        _credit(tree, node, sim.score(trial, side))
    return _best_mean(tree)


@sim.jit
def _grow(tree: Tree, size: int, parent: int, candidates: Candidates, count: int) -> int:
    tree[parent].first, tree[parent].count = size, count
    for number in range(count):
        child = tree[size + number]
        child.candidate, child.parent = candidates[number], parent
        child.count = child.visits = child.total = 0
    return size + count


@sim.jit
def _select(tree: Tree, parent: int, trial: sim.Position, sign: int, exploration: float) -> int:
    """A legal child: there is one, since staying is always legal."""
    weight = exploration * math.log(max(1, tree[parent].visits))
    best, highest, ties = 0, -math.inf, 0
    for number in range(tree[parent].first, tree[parent].first + tree[parent].count):
        child, urge = tree[number], math.inf
        if child.visits:
            urge = sign * child.total / child.visits + math.sqrt(weight / child.visits)
        if urge < highest or not is_legal(trial, child.candidate):
            continue
        ties = ties + 1 if urge == highest else 1
        if sim.roll(trial, 1, ties) == 1:
            best, highest = number, urge
    return best


@sim.jit
def _credit(tree: Tree, node: int, score: int) -> None:
    while node != _ROOT:
        tree[node].visits += 1
        tree[node].total += score
        node = tree[node].parent
    tree[_ROOT].visits += 1


@sim.jit
def _best_mean(tree: Tree) -> int:
    best, highest = 0, -math.inf
    for number in range(1, 1 + tree[_ROOT].count):
        child = tree[number]
        if child.visits and child.total / child.visits > highest:
            best, highest = child.candidate, child.total / child.visits
    return best
