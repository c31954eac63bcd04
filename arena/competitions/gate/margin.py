"""Warns of a pass that rests on one setup, or on stalling."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from arena.competitions.gate.comparison import Comparison
from arena.stats.elo import Z95
from arena.store.pairs import StoredPair, stalled_games

# In standard errors. The best of many setups is always somewhat ahead by chance.
_BEYOND_CHANCE = 3.5


class Lead(NamedTuple):
    """The half points by which one pair put the candidate ahead."""

    setup: int
    whole: int
    stalled: int  # the part from games that a limit ended


def margin_warnings(comparison: Comparison) -> Iterator[str]:
    """Yield what the lead rests on, against an opponent that the candidate has passed."""
    if comparison.is_first_mark:
        return
    leads, needed = list(_leads(comparison)), comparison.no_worse is None
    start = f"Against {comparison.opponent.label}, the margin rests on"
    if scenarios := comparison.suite.scenarios:
        totals: dict[int, int] = defaultdict(int)
        for lead in leads:
            totals[lead.setup] += lead.whole
        best = max(totals, key=totals.__getitem__, default=0)
        if rests_on([lead.whole * (lead.setup == best) for lead in leads], leads, needed):
            name = scenarios[best].setup.name or f"number {best + 1}"
            yield f"{start} one setup, {name}: without it, the games show no lead."
    if rests_on([lead.stalled for lead in leads], leads, needed):
        yield (
            f"{start} stalling: without the games that ended by inactivity or at the turn limit, "
            "the games show no lead."
        )


def rests_on(part: Sequence[int], leads: Sequence[Lead], lead_needed: bool) -> bool:
    """Say whether `part` of each lead is most of them all, and the rest could be chance."""
    rest = [lead.whole - some for lead, some in zip(leads, part, strict=True)]
    if sum(part) <= max(sum(rest), 0) or _errors_ahead(rest) > Z95:
        return False
    return lead_needed or _errors_ahead(part) > _BEYOND_CHANCE


def _errors_ahead(leads: Sequence[int]) -> float:
    return sum(leads) / (math.hypot(*leads) or 1)


def _leads(comparison: Comparison) -> Iterator[Lead]:
    own, size = comparison.own, comparison.own.tally.round_pairs
    others = comparison.compared.pairs if comparison.no_worse and comparison.compared else []
    stalled = stalled_games(own.store, own.run)

    def when_stalled(pair: StoredPair) -> list[int]:
        games = enumerate((pair.as_left, pair.as_right), 2 * pair.number)
        return [points or 0 for game, points in games if game in stalled]

    for number, pair in enumerate(own.pairs):
        if not others:
            if pair.fresh and pair.points is not None:
                part = sum(points - 1 for points in when_stalled(pair))
                yield Lead(number % size, pair.points - 2, part)
        elif number < len(others) and (pair.fresh or others[number].fresh):
            other = others[number]
            part = sum(when_stalled(pair)) - sum(when_stalled(other))
            yield Lead(number % size, (pair.points or 0) - (other.points or 0), part)
