"""Where things go in a plot, in percent, so that one drawing fits a phone and a projector."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from markupsafe import Markup

from arena.sections import Chart, Grid

_MARGIN = 0.06
_MOST_WITH_RECORDS = 6  # columns


@dataclass(frozen=True, slots=True)
class Axis:
    """The range of values that a plot has room for."""

    low: float
    high: float

    @classmethod
    def around(cls, values: Iterable[float]) -> "Axis":
        """Return an axis that takes in the values and zero, with some room at both ends."""
        shown = [0, *values]
        room = _MARGIN * (max(shown) - min(shown)) or 1
        return cls(min(shown) - room, max(shown) + room)

    def at(self, value: float) -> float:
        """Return how far along the axis a value is."""
        return round(100 * (value - self.low) / (self.high - self.low), 2)

    def ticks(self, most: int = 5) -> list[int]:
        """Return the round values that get a label, with at most `most` steps between them."""
        least = max((self.high - self.low) / most, 1)
        power = 10 ** math.floor(math.log10(least))
        step = next(power * times for times in (1, 2, 5, 10) if power * times >= least)
        return list(range(math.ceil(self.low / step) * step, math.floor(self.high) + 1, step))


class Plot:
    """The two axes of a chart."""

    def __init__(self, chart: Chart) -> None:
        points = [point for line in chart.lines.values() for point in line]
        bounds = [-1.3 * chart.bound, 1.3 * chart.bound] if chart.bound else []
        self.across = Axis(0, 1.03 * max(x for x, _ in points) or 1)
        self.up = Axis.around([y for _, y in points] + bounds)

    def path(self, line: Iterable[tuple[float, float]]) -> str:
        """Return a line as an SVG path, in which a single point shows as a dot."""
        points = [f"{self.across.at(x)},{100 - self.up.at(y):.2f}" for x, y in line]
        return f"M{' '.join(points)}h0"


def heat_cells(grid: Grid, row: str) -> Markup:
    """Return one row's cells of a heat map. A template would be slow over 10,000 of them."""
    cells = []
    for column in grid.columns:
        if (counts := grid.cells.get((row, column))) is None:
            cells.append("<td></td>")
            continue
        wins, losses, draws = counts
        score = round((100 * wins + 50 * draws) / (sum(counts) or 1))
        record = f"{wins:d}\u2013{losses:d}\u2013{draws:d}"  # only numbers, so nothing to escape
        small = f"<small>{record}</small>" if len(grid.columns) <= _MOST_WITH_RECORDS else ""
        cells.append(
            f'<td class="h{score / 10:.0f}" title="{score}%: {record}">{score}{small}</td>'
        )
    return Markup("".join(cells))
