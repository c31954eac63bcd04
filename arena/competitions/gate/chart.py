"""How a gate's sequential tests went, game by game, as a chart for a page."""

from dataclasses import replace
from itertools import islice

from arena.competitions.gate.comparison import Comparison, list_comparisons
from arena.competitions.gate.policy import GATE_TEST, Tally
from arena.runs.results import StoredRun
from arena.sections import Chart, Note, Section, Shown

_STEPS = 120


def chart_section(stored: StoredRun, ratchet: bool) -> Section:
    """Return a line for each opponent that has been tested. With none, the section is empty."""
    section = Section("trail", "The sequential test", [], Shown.ON_PAGES)
    tested = [each for each in list_comparisons(*stored) if each.rule.test and each.rule.pairs]
    if not tested:
        return section
    bound = (tested[0].rule.test or GATE_TEST).bound
    chart = Chart(
        {comparison.opponent.label: _line(comparison, bound) for comparison in tested},
        "The log-likelihood ratio, by games played",
        bound=bound,
        above="pass",
        below="fail",
        before_names="against ",
    )
    note = "The log-likelihood ratio against each opponent. "
    note += f"It decides at ±{bound:.2f}, but not before the first round ends."
    if ratchet:
        note += " The references' tests have a wider bound, and are drawn to this scale."
    return replace(section, blocks=[chart, Note(note)])


def _line(comparison: Comparison, bound: float) -> list[tuple[float, float]]:
    """Return the ratio by games, scaled if its own test has another bound than the chart."""
    if rule := comparison.no_worse:
        steps = [*rule.trail[:: len(rule.trail) // _STEPS + 1], (2 * rule.pairs, rule.llr)]
        return [(0, 0), *((games, llr * bound / rule.test.bound) for games, llr in steps)]
    ended = comparison.own.tally
    series = replace(comparison.own, tally=Tally(ended.round_pairs, ended.most_pairs, ended.test))
    points: list[tuple[float, float]] = [(0, 0)]
    for pairs, pair in enumerate(islice(series.stored(), ended.pairs), 1):
        series.add(pair)
        if pairs == ended.pairs or pairs % (ended.pairs // _STEPS + 1) == 0:
            points.append((2 * pairs, series.tally.llr))
    return points
