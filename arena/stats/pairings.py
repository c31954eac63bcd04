"""Pair counts as a graph of who has met whom, and the linear algebra on that graph.

A ladder has thousands of versions, each of which has met few of the others. So all here grows with
the pairings that were played, and never with the square of the players.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.stats.elo import SCORES

Array = NDArray[np.float64]
Indices = NDArray[np.intp]
# By the indices of the first and the second player: the pairs in which the first took 0, ½, 1, 1½
# and 2 points.
PairCounts = Mapping[tuple[int, int], Sequence[int]]

_MOST_DENSE = 300  # players. Up to here a full matrix is quicker than even loading SciPy
_TOLERANCE = 1e-8


@dataclass(frozen=True, slots=True)
class Pairings:
    """A row for each two players that have met, with the lower index first."""

    players: int
    first: Indices
    second: Indices
    counts: Array

    @classmethod
    def of(cls, pairs: PairCounts, players: int) -> "Pairings":
        """Return the pairings with these counts. Raises `ValueError` for impossible ones."""
        ends = np.array(list(pairs), np.intp).reshape(-1, 2)
        counts = np.array(list(pairs.values()), np.float64).reshape(len(ends), len(SCORES))
        low, high = ends.min(axis=1), ends.max(axis=1)
        for wrong in ends[(low == high) | (low < 0) | (high >= players)].tolist():
            raise ValueError(f"{tuple(wrong)} is not a pairing of two of {players} players")
        if (counts < 0).any():
            raise ValueError("a count of pairs cannot be negative")
        turned = ends[:, 0] > ends[:, 1]
        counts[turned] = counts[turned, ::-1]
        met = counts.any(axis=1)
        keys, rows = np.unique((low * players + high)[met], return_inverse=True)
        merged = np.zeros((len(keys), len(SCORES)))
        np.add.at(merged, rows, counts[met])
        return cls(players, keys // max(players, 1), keys % max(players, 1), merged)

    def per_player(self, values: Array, for_second: int = 1) -> Array:
        """Sum a value of each pairing by player. With -1, it counts against the second."""
        firsts = np.bincount(self.first, values, self.players)
        return np.asarray(
            firsts + for_second * np.bincount(self.second, values, self.players), float
        )

    def matrix(self, weights: Array, diagonal: float) -> Any:
        """Return the graph's Laplacian for a weight of each pairing, with `diagonal` added."""
        everyone = np.arange(self.players)
        rows = np.concatenate([self.first, self.second, everyone])
        columns = np.concatenate([self.second, self.first, everyone])
        values = np.concatenate([-weights, -weights, self.per_player(weights) + diagonal])
        if self.players > _MOST_DENSE:
            from scipy.sparse import csr_array

            return csr_array((values, (rows, columns)))
        full = np.zeros((self.players, self.players))
        full[rows, columns] = values
        return full


def solve(matrix: Any, columns: Array) -> Array:
    """Return the solution for each column, with a matrix that `Pairings.matrix` made."""
    if isinstance(matrix, np.ndarray):
        return np.asarray(np.linalg.solve(matrix, columns), float)
    # Conjugate gradients, for all columns at once: SciPy's take one, at several times the cost.
    scale = 1 / matrix.diagonal()[:, None]
    solution, residual = np.zeros_like(columns), columns.copy()
    direction = scale * residual
    size = np.einsum("ij,ij->j", residual, direction)
    enough = size * _TOLERANCE**2
    while (going := size > enough).any():
        moved = matrix @ direction
        step = going * size / np.where(going, np.einsum("ij,ij->j", direction, moved), 1)
        solution += step * direction
        residual -= step * moved
        before, size = size, np.einsum("ij,ij->j", residual, scaled := scale * residual)
        direction = scaled + going * size / np.where(going, before, 1) * direction
    return solution
