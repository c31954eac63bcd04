"""A monster that a party beats narrowly, in a chosen number of turns."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import sqrt
from typing import Any

import numpy as np

from arena.balance.effort import Effort, Sample
from arena.balance.search import POPULATION, Genes, evolve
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


@dataclass
class MonsterReport:
    """A monster's stats, and how the party fared against it."""

    stats: dict[str, int]
    wins: float
    wins_in_range: float
    hp_left: float | None  # the party's share, after a win
    turns: float


@dataclass
class EncounterReport:
    """What a search for a monster found. The fields are keys that `--json` prints."""

    reached: bool
    monster: str
    bounds: dict[str, Span]
    before: MonsterReport
    after: MonsterReport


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
        """Return the setup that plays it."""
        return Setup(Team(self.party), Team((self.monster,) * self.count), self.monster)

    def rules_of(self, genes: Genes) -> Rules:
        """Return the rules with a monster that has these stats."""
        stats: dict[str, Any] = dict(zip(_STATS, genes, strict=False))
        known = self.rules.classes.get(self.monster)
        monster = replace(known, **stats) if known else UnitClass(self.monster, **stats)
        return replace(self.rules, classes={**self.rules.classes, self.monster: monster})

    def play(self, genes: Genes, sample: Sample) -> Results:
        """Play the sample's games against a monster that has these stats."""
        rules = self.rules_of(genes)
        lineup = list(map(sorted(rules.classes).index, self.party + self.setup.right.lineup))
        return play_games(rules, np.tile(lineup, (sample.games, 1)), len(self.party), sample.seed)

    def measure(self, genes: Genes, games: Results) -> MonsterReport:
        """Sum up the games against a monster that has these stats."""
        won = games.right_hp == 0
        on_time = won & (self.turns[0] <= games.turns) & (games.turns <= self.turns[1])
        full = sum(self.rules.classes[name].hp for name in self.party)
        return MonsterReport(
            stats=dict(zip(_STATS, genes, strict=False)),
            wins=float(won.mean()),
            wins_in_range=float(on_time.mean()),
            hp_left=float(games.left_hp[won].mean() / full) if won.any() else None,
            turns=float(games.turns.mean()),
        )

    def judge(self, genes: Genes, sample: Sample) -> tuple[float, float]:
        """Return the party's HP left, as the cost, and its shortfall from the target."""
        games = self.play(genes, sample)
        figures = self.measure(genes, games)
        error = sqrt(self.wins * (1 - self.wins) / sample.games)
        shortfall = min(1, self.wins + sample.margin * error) - figures.wins_in_range
        if not figures.wins_in_range:  # show the search which way the target lies
            early_or_late = abs(games.turns - games.turns.clip(*self.turns)) / games.turns
            shortfall += early_or_late.mean() + games.right_hp.mean() / (genes[0] * self.count)
        return figures.hp_left or 1.0, float(shortfall)


def balance_encounter(
    encounter: Encounter, asked: Mapping[str, Span], effort: Effort
) -> tuple[Rules, EncounterReport]:
    """Return the rules with the monster in them, and a report. `asked` bounds some stats."""
    known = encounter.rules.classes.get(encounter.monster)
    bounds = _bounds(encounter, known, asked)
    stats = _STATS[: len(bounds)]
    low, high = np.array(bounds).T
    middle = tuple(map(int, (low + high) // 2))
    start = tuple(getattr(known, stat) for stat in stats) if known else middle
    others = np.random.default_rng(effort.seed).integers(low, high + 1, (3 * POPULATION, len(low)))
    found = evolve(encounter.judge, bounds, [start, *map(tuple, others)], effort)
    before = encounter.measure(start, encounter.play(start, effort.check))
    after = encounter.measure(found, encounter.play(found, effort.check))
    reached, spans = after.wins_in_range >= encounter.wins, dict(zip(stats, bounds, strict=True))
    report = EncounterReport(reached, encounter.monster, spans, before, after)
    return encounter.rules_of(found), report


def _bounds(encounter: Encounter, known: UnitClass | None, asked: Mapping[str, Span]) -> list[Span]:
    for stat in asked:
        if stat not in _STATS:
            hint = suggest(stat[:80], _STATS)
            raise Invalid(f"--bound has the unknown stat {quote(stat)}. {hint}")
    bounds = [
        asked.get(stat) or (_around(known, stat) if known else _NEW_MONSTER[stat])
        for stat in (_STATS if "luck" in asked or (known and known.luck) else REQUIRED_STATS)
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
