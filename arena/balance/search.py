"""pymoo's genetic algorithm over whole numbers, where each judgement is a noisy sample."""

# pymoo has no types.
# mypy: disable-error-code="import-untyped, misc"

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.config import Config
from pymoo.core.problem import ElementwiseProblem
from pymoo.core.repair import Repair
from pymoo.operators.crossover.sbx import SBX
from pymoo.operators.mutation.pm import PM
from pymoo.optimize import minimize

from arena.balance.effort import Effort, Sample

Genes = tuple[int, ...]

POPULATION = 30
_FINALISTS = 12

Config.warnings["not_compiled"] = False  # it would go to stdout, in the middle of --json


# Gives the cost, and the shortfall from the target: at most 0 if the target is met.
Judge = Callable[[Genes, Sample], tuple[float, float]]


def evolve(
    judge: Judge,
    bounds: Sequence[tuple[int, int]],
    first: Sequence[Genes],
    effort: Effort,
    tidy: Callable[[Any], Any] = np.rint,
) -> Genes:
    """Return the cheapest genes that meet the target, or the nearest. `first[0]` is the start."""
    low, high = np.array(bounds).T
    judged: dict[Genes, tuple[float, float]] = {}

    class Problem(ElementwiseProblem):
        def _evaluate(self, x: Any, out: dict[str, Any], *_: Any, **__: Any) -> None:
            genes = tuple(map(int, x))
            if genes not in judged:
                judged[genes] = judge(genes, effort.search)
            out["F"], out["G"] = judged[genes]

    class Tidy(Repair):
        def _do(self, _problem: Any, population: Any, **_: Any) -> Any:
            return np.clip(tidy(population), low, high)

    start = np.clip(np.array(first, float), low, high)
    algorithm = GA(
        pop_size=POPULATION,
        sampling=start,
        crossover=SBX(eta=5),
        mutation=PM(eta=15),
        repair=Tidy(),
    )
    # A little room, as pymoo divides by the width of a bound.
    problem = Problem(n_var=len(low), n_ieq_constr=1, xl=low - 0.49, xu=high + 0.49)
    minimize(problem, algorithm, ("n_gen", effort.generations), seed=effort.seed % 2**32)

    def rank(genes: Genes) -> tuple[float, float]:
        cost, shortfall = judge(genes, effort.final)
        return max(0.0, shortfall), cost

    return min([tuple(map(int, start[0])), *_finalists(judged)], key=rank)


def _finalists(judged: dict[Genes, tuple[float, float]]) -> list[Genes]:
    """From cheap to safe, as the search's own best has partly fitted the luck of its games."""
    front: list[Genes] = []
    for genes in sorted(judged, key=judged.__getitem__):
        if not front or judged[genes][1] < judged[front[-1]][1]:
            front.append(genes)
    front = [genes for genes in front if judged[genes][1] <= 0] or front[-3:]
    places = np.linspace(0, len(front) - 1, min(_FINALISTS, len(front)))
    return [front[round(place)] for place in places]
