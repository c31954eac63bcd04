"""How a run's figures moved as its games came in."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from arena.gate.legs import Bout
from arena.gate.trials import TEST, Trial
from arena.gate.verdict import list_bouts
from arena.league.summaries import sidelined
from arena.stats.ratings import fit_ratings
from arena.stats.sprt import Sprt
from arena.store.database import Database
from arena.store.history import evidence_so_far
from arena.store.runs import Run, list_entries
from arena.web.charts import LineChart, Point, line_chart

_TEST_STEPS = 120
# Each step of a ladder is a whole fit, whose cost grows with the field.
_FEWEST_STEPS, _MOST_STEPS, _RATINGS = 4, 40, 600


def trail(db: Database, run: Run, bots: Sequence[str]) -> LineChart | None:
    """A ladder's ratings, in the order of `bots`, or a sequential test's log-likelihood ratio."""
    if run.kind == "ladder":
        return line_chart(_ratings(db, run, bots))
    if run.kind == "gate" and run.settings["policy"] == "beat":
        lines = {bout.opponent.label: _bout(bout) for bout in list_bouts(db, run)}
        return line_chart(lines, TEST.bound)
    if run.kind == "match" and run.settings["sprt"]:
        test, steps = Sprt(*run.settings["sprt"]), evidence_so_far(db, run, (), _TEST_STEPS)
        points = [(games, test.llr(evidence[0, 1])) for games, evidence in steps]
        return line_chart({list_entries(db, run)[1].label: [(0, 0), *points]}, test.bound)
    return None


def _ratings(db: Database, run: Run, bots: Sequence[str]) -> dict[str, list[Point]]:
    entries = list_entries(db, run)
    lines: dict[str, list[Point]] = {bot: [] for bot in bots}
    steps = max(_FEWEST_STEPS, min(_MOST_STEPS, _RATINGS // max(len(entries), 1)))
    for games, evidence in evidence_so_far(db, run, sidelined(entries), steps):
        ratings = fit_ratings(evidence, len(entries))
        for slot in {slot for pairing in evidence for slot in pairing}:
            if entries[slot].label in lines:
                lines[entries[slot].label].append((games, ratings[slot].rating))
    return {bot: line for bot, line in lines.items() if line}


def _bout(bout: Bout) -> list[Point]:
    ended = bout.own.trial
    leg = replace(bout.own, trial=Trial(ended.round_pairs, ended.most_pairs))
    points: list[Point] = [(0, 0)]
    for pairs, pair in enumerate(islice(leg.stored(), ended.pairs), 1):
        leg.add(pair)
        if pairs == ended.pairs or pairs % (ended.pairs // _TEST_STEPS + 1) == 0:
            points.append((2 * pairs, leg.trial.llr))
    return points
