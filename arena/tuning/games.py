"""Plays one bot with one set of options after another, on processes that stay up."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean, pstdev
from typing import NamedTuple

from arena.execution.roster import Roster
from arena.execution.schedule import Pair, Schedule, gauntlet
from arena.referee.launch import cannot_start
from arena.referee.messages import Value
from arena.replay.packed import PackedPair, half_points
from arena.setups.suite import Suite
from arena.stats.elo import ELO_PER_LOGIT, SCORES, Z95, estimate_elo
from arena.store.entrants import Entrant


class PairResult(NamedTuple):
    """The outcome of one pair of games."""

    points: int | None  # the tuned bot's, from 0 to 4; None in a void pair
    digests: bytes


class TrialGames:
    """Plays the games of trials. `entrants` are the bot to tune, and then its opponents."""

    def __init__(self, roster: Roster, suite: Suite, entrants: Sequence[Entrant]) -> None:
        self.roster, self.suite, self.entrants = roster, suite, entrants
        self.forfeits: Counter[str] = Counter()
        self.played, self.total = 0, 0  # for the progress bar
        self._started: set[int] = set()

    def play(self, options: Mapping[str, Value], seed: int, pairs: int) -> list[PairResult]:
        """Play so many pairs against each opponent, with these options."""
        bot, *opponents = self.entrants
        field = [replace(bot, options={**bot.options, **options}), *opponents]
        schedule, results = Schedule(field, gauntlet(len(field), seed), pairs, self.suite), []
        for pair, games in self.roster.play(schedule.chunks(), len(schedule)):
            self._note_faults(pair, games)
            points, digests = half_points(games), games[0].digest + games[1].digest
            if any(fault.forfeits for game in games for fault in game.faults):
                digests += b"%d" % pair.number  # a forfeit is never a repeat
            results.append(PairResult(None if points is None else sum(points), digests))
            self.played += 2
            self.roster.observer.progress(self.played, self.total)
        return results

    def _note_faults(self, pair: Pair, games: PackedPair) -> None:
        for game, played in enumerate(games):
            for fault in (fault for fault in played.faults if fault.forfeits):
                bot = pair.entrant(game, fault.side)
                if fault.stage == "start" and bot.slot not in self._started:
                    detail = f"asked to start a game, {fault.detail}"
                    raise cannot_start(self.roster.launches[bot.slot], detail, fault.output)
                if not self.forfeits[bot.label]:
                    warning = f"{bot.label} forfeits with {bot.options}: {fault.detail}"
                    self.roster.observer.warn(warning)
                self.forfeits[bot.label] += 1
            self._started |= {pair.first.slot, pair.second.slot}


@dataclass
class Measure:
    """A score and its 95% interval."""

    score: float
    low: float
    high: float
    pairs: list[int]


@dataclass
class Gain:
    """A difference in score and its 95% interval."""

    score: float
    low: float
    high: float
    significant: bool


def mean_score(results: Sequence[PairResult]) -> float:
    """Return the mean score. A void pair is lost, so that a search avoids what breaks the bot."""
    return fmean(SCORES[result.points or 0] for result in results)


def measure(results: Sequence[PairResult]) -> Measure:
    """Return the score with its interval. A pair that repeats another is no new evidence."""
    distinct = list(dict.fromkeys(results))
    counts = Counter(result.points or 0 for result in distinct)
    pairs = [counts[points] for points in range(len(SCORES))]
    estimate, score = estimate_elo(pairs), mean_score(distinct)
    low, high = (1 / (1 + math.exp(-elo / ELO_PER_LOGIT)) for elo in (estimate.low, estimate.high))
    return Measure(score, min(low, score), max(high, score), pairs)


def measure_gain(tuned: Sequence[PairResult], defaults: Sequence[PairResult]) -> Gain:
    """Return the gain over the defaults, which played the same seeds, pair by pair."""
    couples = dict.fromkeys(zip(tuned, defaults, strict=True))
    gains = [mean_score([new]) - mean_score([old]) for new, old in couples]
    # Two virtual pairs, as far apart as can be, keep a few equal results from looking certain.
    padded = [*gains, -1.0, 1.0]
    centre, error = fmean(padded), Z95 * pstdev(padded) / math.sqrt(len(padded))
    score = fmean(gains)
    low, high = max(-1.0, min(centre - error, score)), min(1.0, max(centre + error, score))
    return Gain(score, low, high, low > 0 or high < 0)
