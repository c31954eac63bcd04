"""The smallest changes that leave every class about as strong as the others."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import permutations, product
from math import sqrt
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from arena import sim
from arena.balance.effort import Effort, Sample
from arena.balance.search import Genes, evolve
from arena.errors import Invalid
from arena.game import Rules
from arena.game.dice import derive_seed
from arena.game.rules import stat_limits
from arena.sim.dealing import play_games

_TEAM = 3
_LEAST_CHANGE = 0.03  # a smaller one is lost in the noise, and only clutters the result
_NUDGES = 8
_LUCK_CHANGE = 25  # points, either way


@dataclass
class Change:
    """A stat's old and new value."""

    before: int
    after: int


class ClassReport(msgspec.Struct, rename={"name": "class"}):
    """A class's strength before and after, and its stats that changed."""

    name: str
    before: float
    after: float
    changes: dict[str, Change]


@dataclass
class ClassesReport:
    """What a search for equal classes found. The fields are keys that `--json` prints."""

    reached: bool
    classes: list[ClassReport]
    change: float  # the sum of all changes, each as a share of its stat
    margin: float  # of a strength, at 95%


def strengths(rules: Rules, sample: Sample) -> NDArray[np.float64]:
    """Return each class's strength, in the order of their names.

    That is a team's score with the class, against the same team with another in its place.
    """
    count, size = len(rules.classes), min(_TEAM, rules.team_limit)
    pairs = np.array(list(permutations(range(count), 2)))
    rivals = np.tile(pairs, (-(-sample.games // len(pairs)), 1))
    mates = np.random.default_rng(sample.seed).integers(count, size=(len(rivals), size - 1))
    lineups = np.hstack([rivals[:, :1], mates, rivals[:, 1:], mates])
    winner = play_games(rules, np.ascontiguousarray(lineups), size, sample.seed).winner
    left = (winner == sim.LEFT) + (winner == sim.DRAW) / 2
    points = np.bincount(rivals[:, 0], left) + np.bincount(rivals[:, 1], 1 - left)
    return points / np.bincount(rivals.ravel())


class _Search:
    """A gene for each stat that may vary, of each class."""

    def __init__(
        self, rules: Rules, stats: Sequence[str], tolerance: float, new_luck: bool
    ) -> None:
        self.rules, self.stats, self.tolerance = rules, stats, tolerance
        self.names = sorted(rules.classes)
        kinds = [rules.classes[name] for name in self.names]
        self.start = np.array([getattr(kind, stat) for kind in kinds for stat in stats])
        luck = np.tile([stat == "luck" for stat in stats], len(kinds))
        # Mean damage goes with 100 + luck, so a change of luck is a share of that.
        self.scale = np.where(luck, 100 + self.start, np.maximum(abs(self.start), 1))
        may_change = (self.start > 0) | new_luck
        room = np.where(luck, _LUCK_CHANGE * may_change, abs(self.start) // 2)
        limits = np.tile([stat_limits(stat) for stat in stats], (len(kinds), 1)).T
        self.low, self.high = (self.start - room).clip(*limits), (self.start + room).clip(*limits)

    def rules_of(self, genes: Genes) -> Rules:
        values = iter(genes)
        changed: dict[str, dict[str, Any]] = {
            name: {stat: next(values) for stat in self.stats} for name in self.names
        }
        classes = {
            name: replace(kind, **changed[name]) for name, kind in self.rules.classes.items()
        }
        return replace(self.rules, classes=classes)

    def cost(self, genes: Genes) -> float:
        return float((abs(genes - self.start) / self.scale).sum())

    def error(self, sample: Sample) -> float:
        """The standard error of a strength, at most: a game counts for two classes."""
        return 0.5 / sqrt(2 * sample.games / len(self.names))

    def judge(self, genes: Genes, sample: Sample) -> tuple[float, float]:
        allowed = max(self.tolerance / 2, self.tolerance - sample.margin * self.error(sample))
        worst = abs(strengths(self.rules_of(genes), sample) - 0.5).max()
        return self.cost(genes), float(worst - allowed)

    def tidy(self, genes: Any) -> Any:
        slight = abs(genes - self.start) < _LEAST_CHANGE * self.scale
        return np.clip(np.where(slight, self.start, np.rint(genes)), self.low, self.high)

    def first(self, effort: Effort) -> list[Genes]:
        """Guesses that are near balance, as random genes hardly ever are."""
        found, width = [self._boosted(np.zeros(len(self.start)))], len(self.stats)
        for shares in [*np.eye(width), np.full(width, 1 / width)]:
            boosts = self._level(shares, effort)
            # Only differences count, so the weakest or the strongest class can stay as it is.
            for anchor, part in product((boosts.max(), 0, boosts.min()), (1, 0.9, 0.8)):
                found.append(self._boosted(np.outer(part * (boosts - anchor), shares)))
        return found

    def _level(self, shares: Any, effort: Effort) -> Any:
        """Weaken the strong and strengthen the weak, in ever smaller steps."""
        boosts = np.zeros(len(self.names))
        for step in range(_NUDGES):
            sample = Sample(2 * effort.games, derive_seed(effort.search.seed, step))
            rules = self.rules_of(self._boosted(np.outer(boosts, shares)))
            boosts += (0.5 - strengths(rules, sample)) * 0.8**step
        return boosts

    def _boosted(self, logs: Any) -> Genes:
        return tuple(map(int, self.tidy(self.start + self.scale * np.expm1(logs.ravel()))))


def balance_classes(
    rules: Rules, stats: Sequence[str], tolerance: float, effort: Effort, new_luck: bool = False
) -> tuple[Rules, ClassesReport]:
    """Return rules with each strength within `tolerance` of a half if it can, and a report.

    A class without luck gets some only with `new_luck`.
    """
    if len(rules.classes) < 2:
        raise Invalid("--rules has one class, so there is nothing to balance it against")
    search = _Search(rules, stats, tolerance, new_luck)
    bounds = list(zip(search.low, search.high, strict=True))
    genes = evolve(search.judge, bounds, search.first(effort), effort, search.tidy)
    found = search.rules_of(genes)
    before, after = strengths(rules, effort.check), strengths(found, effort.check)
    rows = []
    for number, name in enumerate(search.names):
        old, new = rules.classes[name], found.classes[name]
        values = {stat: Change(getattr(old, stat), getattr(new, stat)) for stat in stats}
        changes = {stat: value for stat, value in values.items() if value.before != value.after}
        rows.append(ClassReport(name, float(before[number]), float(after[number]), changes))
    reached = bool(abs(after - 0.5).max() <= tolerance)
    return found, ClassesReport(
        reached, rows, search.cost(genes), 1.96 * search.error(effort.check)
    )
