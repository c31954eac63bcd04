"""A stored ladder's result."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TYPE_CHECKING

from arena.competitions import league
from arena.competitions.ladder.histories import HISTORIES, History
from arena.competitions.league import LeagueResult
from arena.game.board import SIDES
from arena.runs.results import Games, LeftOut
from arena.store.entrants import Entrant

if TYPE_CHECKING:
    from arena.stats.ratings import Rating


@dataclass(kw_only=True)
class Version:
    """One version of an entrant's bot."""

    bot: str  # the entrant
    label: str  # of this version, in stored games
    number: int
    frozen: str  # names its copy in any command
    joined: str | None  # when, if the store knows
    games: int
    current: bool


@dataclass(kw_only=True)
class LadderResult(LeagueResult):
    """A league's result, with each entrant's versions."""

    broken_updates: list[LeftOut] = field(default_factory=list)  # an older version plays on
    versions: list[Version] = field(default_factory=list)


def rate_versions(
    histories: Iterable[History],
    entrants: Sequence[Entrant],
    evidence: Mapping[tuple[int, int], Sequence[int]],
) -> Sequence["Rating"]:
    """Return each slot's rating. A version of a hand-in starts at the rating of the one before."""
    from arena.stats.ratings import fit_ratings

    linked = dict(evidence)
    for history in histories:
        for link in pairwise(slot for slot in history.slots if not entrants[slot].left_out):
            lost, *level, won = linked.get(link, [0] * 5)
            linked[link] = [lost + 1, *level, won + 1]  # as if each had beaten the other once
    return fit_ratings(linked, len(entrants))


def read_result(games: Games) -> LadderResult:
    """Return the result of a stored ladder."""
    entrants, histories = games.entrants, HISTORIES.read(games.store, games.run)
    ratings = rate_versions(histories, entrants, games.totals.evidence)
    result = LadderResult(**vars(league.read_result(games, ratings)))
    handed_in = {entrants[slot].label for history in histories for slot in history.slots}
    result.left_out = [row for row in result.left_out if row.bot not in handed_in]
    for history in histories:
        if reason := history.reason(entrants):
            rows = result.broken_updates if history.plays(entrants) else result.left_out
            rows.append(LeftOut(history.label, reason))
    added = [History("", bot.label, [bot.slot]) for bot in entrants if bot.label not in handed_in]
    result.versions = [
        Version(
            bot=history.label,
            label=entrants[slot].label,
            number=number,
            frozen=entrants[slot].text,
            joined=entrants[slot].joined,
            games=sum(sum(games.totals.by_side[slot, side]) for side in SIDES),
            current=entrants[slot].active,
        )
        for history in histories + added
        for number, slot in enumerate(history.slots, 1)
    ]
    return result
