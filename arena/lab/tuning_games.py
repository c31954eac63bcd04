"""Plays one bot with one set of options after another, on processes that stay up."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean, pstdev
from typing import Any, NamedTuple

from arena.formats.packed import PackedPair, half_points
from arena.formats.suite import Suite
from arena.league.pairs import Entrant, Pair, Refusal
from arena.league.schedule import Schedule, chunk_size, gauntlet, merged
from arena.league.stage import Stage
from arena.league.tickets import cannot_start
from arena.referee.launch import Value
from arena.stats.elo import ELO_PER_LOGIT, SCORES, Z95, estimate_elo


class Result(NamedTuple):
    """Of one pair."""

    points: int | None  # the tuned bot's, from 0 to 4; None in a void pair
    digests: bytes


class Sparring:
    """`entrants` are the bot to tune, and then its opponents."""

    def __init__(self, stage: Stage, suite: Suite, entrants: Sequence[Entrant]) -> None:
        self.stage, self.suite, self.entrants = stage, suite, entrants
        self.forfeits: Counter[str] = Counter()
        self.games, self.total = 0, 0  # for the progress bar
        self._has_started = {one.entry.label: False for one in entrants}

    def play(self, options: Mapping[str, Value], seed: int, pairs: int) -> list[Result]:
        """`pairs` against each opponent."""
        bot, *opponents = self.entrants
        entry = replace(bot.entry, options={**bot.entry.options, **options})
        field = [replace(bot, entry=entry), *opponents]
        turn_ms = self.stage.settings.turn_ms
        schedule = Schedule(field, gauntlet(len(field), seed), pairs, self.suite, turn_ms)
        results = []
        size = chunk_size(len(schedule), self.stage.pool.jobs, self.stage.settings.batch)
        for pair, games in self.stage.pool.play(merged(schedule.chunks(), size)):
            self._note_faults(pair, games)
            points = half_points(games)
            digests = games[0].digest + games[1].digest
            if any(fault.forfeits for game in games for fault in game.faults):
                digests += b"%d" % pair.number  # a forfeit is never a repeat
            results.append(Result(None if points is None else sum(points), digests))
            self.games += 2
            self.stage.observer.progress(self.games, self.total)
        return results

    def _note_faults(self, pair: Pair, games: PackedPair) -> None:
        for game, played in enumerate(games):
            for fault in (one for one in played.faults if one.forfeits):
                entrant = pair.entrant(game, fault.side)
                label = entrant.entry.label
                if fault.stage == "start" and not self._has_started[label]:
                    refusal = Refusal(f"asked to start a game, {fault.detail}", fault.output)
                    raise cannot_start(entrant.ticket, refusal)
                if not self.forfeits[label]:
                    self.stage.observer.warn(
                        f"{label} forfeits with {entrant.entry.options}: {fault.detail}"
                    )
                self.forfeits[label] += 1
            self._has_started[pair.first.entry.label] = True
            self._has_started[pair.second.entry.label] = True


def mean_score(results: Sequence[Result]) -> float:
    """A void pair counts as lost, so that a search avoids options that break the bot."""
    return fmean(SCORES[one.points or 0] for one in results)


def measure(results: Sequence[Result]) -> dict[str, Any]:
    """The score and its 95% interval. A pair that repeats another is no new evidence."""
    distinct = list(dict.fromkeys(results))
    counts = Counter(one.points or 0 for one in distinct)
    pairs = [counts[points] for points in range(len(SCORES))]
    estimate, score = estimate_elo(pairs), mean_score(distinct)
    low, high = (1 / (1 + math.exp(-elo / ELO_PER_LOGIT)) for elo in (estimate.low, estimate.high))
    return {"score": score, "low": min(low, score), "high": max(high, score), "pairs": pairs}


def measure_gain(tuned: Sequence[Result], defaults: Sequence[Result]) -> dict[str, Any]:
    """The difference in score on the same seeds, pair by pair, and its 95% interval."""
    couples = dict.fromkeys(zip(tuned, defaults, strict=True))
    gains = [mean_score([one]) - mean_score([other]) for one, other in couples]
    # Two virtual pairs, as far apart as can be, keep a few equal results from looking certain.
    padded = [*gains, -1.0, 1.0]
    centre, error = fmean(padded), Z95 * pstdev(padded) / math.sqrt(len(padded))
    score = fmean(gains)
    low, high = max(-1.0, min(centre - error, score)), min(1.0, max(centre + error, score))
    return {"score": score, "low": low, "high": high, "significant": low > 0 or high < 0}
