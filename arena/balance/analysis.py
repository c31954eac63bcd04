"""Finds the setups that the side decides rather than the bot."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from scipy.stats import binom

from arena.competitions.league import LeagueResult, LeagueSettings, play_league
from arena.errors import Invalid, require
from arena.execution.context import Context
from arena.settings.shared import MAX_GAMES, Settings
from arena.setups.generating import find_fixed_suite
from arena.setups.suite import Suite
from arena.store.database import Store
from arena.store.games import GameFilter, list_games
from arena.store.runs import find_run, get_run
from arena.submissions.entries import find_field

_ALPHA = 0.05
_BOTS = ("offensive", "ninja")
_ROUNDS = 30


@dataclass
class SetupVerdict:
    """Whether a side decides one setup."""

    setup: str
    pairs: int
    left: int  # the pairs in which that side won both games
    right: int
    forfeited: int
    p: float
    verdict: Literal["left", "right", "open", "untested"]


@dataclass
class Analysis:
    """The verdicts on a suite's setups. The fields are the keys that `--json` prints."""

    suite: str
    name: str
    seed: int | None
    games: int
    bots: list[str]
    setups: list[SetupVerdict]

    @property
    def decided(self) -> list[str]:
        """Return the names of the setups that a side decides."""
        return [row.setup for row in self.setups if row.verdict in ("left", "right")]


def analyse_suite(
    context: Context, setups: str, bots: Sequence[str], asked: Settings, rounds: int | None
) -> tuple[Suite, Analysis]:
    """Play a league of so many rounds of the suite, and judge each of its setups."""
    store, observer = context.store, context.observer
    suite, flags = find_fixed_suite(setups, asked.rules), {**asked.typed, "setups": setups}
    field = find_field(store, bots, lambda _: None).bots
    if not find_run(store, asked.name):  # a run that goes on keeps its own
        flags, rounds = {"seed": suite.seed, **flags}, _ROUNDS if rounds is None else rounds
        field = field or list(_BOTS)
    if rounds is not None:
        per_round = 2 * len(suite.scenarios)
        require("--rounds", rounds, 1, MAX_GAMES // per_round)
        flags["games"] = rounds * per_round
    named = field * 2 if len(field) == 1 else bots or field
    league = play_league(context, named, LeagueSettings.read(flags))
    assert isinstance(league, LeagueResult)
    tallies, names = (
        _tally(store, league.name),
        [scenario.setup.name for scenario in suite.scenarios],
    )
    rows = [judge(name, tallies[name], len(names)) for name in names]
    if untested := sum(row.verdict == "untested" for row in rows):
        observer.warn(
            f"{untested} of {len(rows)} setups have too few pairs without a forfeit to be judged. "
            "Play more --rounds."
        )
    labels = [row.bot for row in league.standings]
    return suite, Analysis(suite.name, league.name, league.seed, league.games, labels, rows)


def _tally(store: Store, name: str) -> defaultdict[str, Counter[str]]:
    """Repeated pairs count: the dice are new, and that they change nothing is the finding."""
    tallies: defaultdict[str, Counter[str]] = defaultdict(Counter)
    games = list_games(store, get_run(store, name), GameFilter())
    for first, second in zip(games, games, strict=True):
        if {first.reason, second.reason} & {"forfeit", None}:
            kind = "forfeited"
        elif first.winner and first.winner == second.winner != "draw":
            kind = first.winner
        else:
            kind = "other"
        tallies[first.setup][kind] += 1
    return tallies


def judge(name: str, tally: Counter[str], setups: int) -> SetupVerdict:
    """Judge one of so many setups by its tally of pairs.

    On a fair setup either side is as likely to win both games, so neither has a chance above a
    half, whoever plays. Bonferroni's correction covers both sides of every setup.
    """
    left, right = tally["left"], tally["right"]
    pairs = left + right + tally["other"]

    def corrected(sweeps: int) -> float:
        return min(1.0, 2 * setups * float(binom.sf(sweeps - 1, pairs, 0.5)))

    p = corrected(max(left, right))
    counts = name, pairs, left, right, tally["forfeited"], p
    if p <= _ALPHA:
        return SetupVerdict(*counts, "left" if left > right else "right")
    return SetupVerdict(*counts, "open" if corrected(pairs) <= _ALPHA else "untested")


def without_decided(suite: Suite, analysis: Analysis) -> Suite:
    """Return the suite without the setups that a side decides. Raises `Invalid` if that is all."""
    dropped = set(analysis.decided)
    kept = tuple(scenario for scenario in suite.scenarios if scenario.setup.name not in dropped)
    if not kept:
        raise Invalid("the side decides every setup, so there is no suite to write")
    description = f"The setups of {suite.name!r} that the side was not found to decide"
    return replace(suite, scenarios=kept, description=description)
