"""A monster that a party beats narrowly, in a given number of turns."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import sqrt
from typing import Any

import numpy as np

from arena.balance import POPULATION, Effort, Genes, Sample, evolve
from arena.errors import Invalid, require, suggest
from arena.game import Rules, RulesError, Setup, Team, UnitClass
from arena.game.limits import MAX_NAME, MAX_TURNS
from arena.game.rules import REQUIRED_STATS, Span, stat_limits
from arena.sim.dealing import Results, play_games
from arena.text import quote

# The genes, in order. Luck is one only if the monster has some, or --bound names it.
_STATS = (*REQUIRED_STATS, "luck")
_NEW_MONSTER = {
    "hp": (200, 3000),
    "attack": (10, 150),
    "defense": (0, 60),
    "range": (1, 3),
    "area": (0, 1),
    "speed": (10, 80),
    "move": (1, 3),
}


@dataclass(frozen=True, slots=True)
class Encounter:
    """The party, on the left, is to knock out every monster within `turns` in `wins` of games."""

    rules: Rules
    party: tuple[str, ...]
    monster: str
    count: int
    turns: Span
    wins: float

    def __post_init__(self) -> None:
        room = self.rules.team_limit
        require("the size of --party", len(self.party), 1, room)
        require("--count", self.count, 1, room)
        require("the start of --turns", self.turns[0], 1, self.rules.turn_limit)
        require("the end of --turns", self.turns[1], 1, MAX_TURNS)
        for name in self.party:
            if name not in self.rules.classes:
                hint = suggest(name[:80], self.rules.classes)
                raise Invalid(f"--party has the unknown class {quote(name)}. {hint}")
        if not (0 < len(self.monster) <= MAX_NAME and self.monster.isprintable()):
            raise Invalid(
                f"--monster is {quote(self.monster)}, "
                f"but must be 1 to {MAX_NAME} printable characters"
            )
        if self.monster in self.party:
            raise Invalid(f"--monster {self.monster} is in the party too: give it another name")

    @property
    def setup(self) -> Setup:
        return Setup(Team(self.party), Team((self.monster,) * self.count), self.monster)

    def rules_of(self, genes: Genes) -> Rules:
        stats: dict[str, Any] = dict(zip(_STATS, genes, strict=False))
        known = self.rules.classes.get(self.monster)
        monster = replace(known, **stats) if known else UnitClass(self.monster, **stats)
        return replace(self.rules, classes={**self.rules.classes, self.monster: monster})

    def play(self, genes: Genes, sample: Sample) -> Results:
        rules = self.rules_of(genes)
        lineup = list(map(sorted(rules.classes).index, self.party + self.setup.right.lineup))
        return play_games(rules, np.tile(lineup, (sample.games, 1)), len(self.party), sample.seed)

    def measure(self, games: Results) -> dict[str, Any]:
        won = games.right_hp == 0
        on_time = won & (self.turns[0] <= games.turns) & (games.turns <= self.turns[1])
        full = sum(self.rules.classes[name].hp for name in self.party)
        return {
            "wins": float(won.mean()),
            "wins_in_range": float(on_time.mean()),
            "hp_left": float(games.left_hp[won].mean() / full) if won.any() else None,
            "turns": float(games.turns.mean()),
        }

    def judge(self, genes: Genes, sample: Sample) -> tuple[float, float]:
        games = self.play(genes, sample)
        figures = self.measure(games)
        error = sqrt(self.wins * (1 - self.wins) / sample.games)
        shortfall = min(1, self.wins + sample.margin * error) - figures["wins_in_range"]
        if not figures["wins_in_range"]:  # show the search which way the target lies
            early_or_late = abs(games.turns - games.turns.clip(*self.turns)) / games.turns
            shortfall += early_or_late.mean() + games.right_hp.mean() / (genes[0] * self.count)
        return figures["hp_left"] or 1.0, float(shortfall)


def balance_encounter(
    encounter: Encounter, given: Mapping[str, Span], effort: Effort
) -> tuple[Rules, dict[str, Any]]:
    """The rules with the monster in them, and a report. `given` bounds some of its stats."""
    known = encounter.rules.classes.get(encounter.monster)
    bounds = _bounds(encounter, known, given)
    stats = _STATS[: len(bounds)]
    low, high = np.array(bounds).T
    middle = tuple(map(int, (low + high) // 2))
    start = tuple(getattr(known, stat) for stat in stats) if known else middle
    others = np.random.default_rng(effort.seed).integers(low, high + 1, (3 * POPULATION, len(low)))
    found = evolve(encounter.judge, bounds, [start, *map(tuple, others)], effort)
    before, after = (
        {
            "stats": dict(zip(stats, genes, strict=True)),
            **encounter.measure(encounter.play(genes, effort.check)),
        }
        for genes in (start, found)
    )
    return encounter.rules_of(found), {
        "reached": after["wins_in_range"] >= encounter.wins,
        "monster": encounter.monster,
        "bounds": dict(zip(stats, bounds, strict=True)),
        "before": before,
        "after": after,
    }


def _bounds(encounter: Encounter, known: UnitClass | None, given: Mapping[str, Span]) -> list[Span]:
    for stat in given:
        if stat not in _STATS:
            hint = suggest(stat[:80], _STATS)
            raise Invalid(f"--bound has the unknown stat {quote(stat)}. {hint}")
    bounds = [
        given.get(stat) or (_around(known, stat) if known else _NEW_MONSTER[stat])
        for stat in (_STATS if "luck" in given or (known and known.luck) else REQUIRED_STATS)
    ]
    try:
        for extreme in zip(*bounds, strict=True):
            encounter.rules_of(extreme)
    except RulesError as error:
        raise Invalid(f"the monster does not fit the rules: {error}") from None
    return bounds


def _around(kind: UnitClass, stat: str) -> Span:
    value: int = getattr(kind, stat)
    if stat in ("range", "area", "move"):  # these make it the monster that it is
        return value, value
    low, high = sorted((-(-value // 2), 2 * value))
    lowest, highest = stat_limits(stat)
    return max(low, lowest), min(high, highest)
