"""Where things go in a plot, in percent, so that one drawing fits a phone and a projector."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from markupsafe import Markup

from arena.reports.wording import row_letters
from arena.runs.results import Score

Point = tuple[float, float]
Cell = tuple[int, int, int, int]  # the score in percent; wins, losses and draws

_MARGIN = 0.06
_MOST_WITH_FIGURES, _MOST_WITH_RECORDS = 20, 6


@dataclass(frozen=True, slots=True)
class Axis:
    low: float
    high: float

    @classmethod
    def around(cls, values: Iterable[float]) -> "Axis":
        """Takes in zero, and leaves some room at both ends."""
        shown = [0, *values]
        room = _MARGIN * (max(shown) - min(shown)) or 1
        return cls(min(shown) - room, max(shown) + room)

    def at(self, value: float) -> float:
        return round(100 * (value - self.low) / (self.high - self.low), 2)

    def ticks(self, most: int = 5) -> list[int]:
        least = max((self.high - self.low) / most, 1)
        power = 10 ** math.floor(math.log10(least))
        step = next(power * times for times in (1, 2, 5, 10) if power * times >= least)
        return list(range(math.ceil(self.low / step) * step, math.floor(self.high) + 1, step))


@dataclass(frozen=True, slots=True)
class LineChart:
    """Named lines over the games played. `bound` marks where a sequential test decides."""

    lines: Mapping[str, Sequence[Point]]
    across: Axis
    up: Axis
    bound: float | None

    def path(self, name: str) -> str:
        points = [f"{self.across.at(x)},{100 - self.up.at(y):.2f}" for x, y in self.lines[name]]
        return f"M{' '.join(points)}h0"  # so that a single point shows as a dot


def line_chart(
    lines: Mapping[str, Sequence[Point]], bound: float | None = None
) -> LineChart | None:
    points = [point for line in lines.values() for point in line]
    if not points:
        return None
    bounds = [-1.3 * bound, 1.3 * bound] if bound else []
    across = Axis(0, 1.03 * max(x for x, _ in points) or 1)
    return LineChart(lines, across, Axis.around([y for _, y in points] + bounds), bound)


@dataclass(frozen=True, slots=True)
class HeatMap:
    columns: Sequence[str]
    rows: Sequence[tuple[str, list[Cell | None]]]

    letters = staticmethod(row_letters)

    @property
    def dense(self) -> bool:
        return len(self.columns) > _MOST_WITH_FIGURES

    def markup(self, cells: Iterable[Cell | None]) -> Markup:
        """Only numbers, so nothing to escape. A template is slow over 10,000 cells."""
        record = "{2:d}\u2013{3:d}\u2013{4:d}"
        shown = f"<small>{record}</small>" if len(self.columns) <= _MOST_WITH_RECORDS else ""
        cell = '<td class="h{0:.0f}" title="{1:d}%: ' + record + '">{1:d}' + shown + "</td>"
        return Markup("".join(cell.format(c[0] / 10, *c) if c else "<td></td>" for c in cells))


def heat_map(
    scores: Iterable[Score], down: str, across: str, order: Mapping[str, Sequence[str]]
) -> HeatMap:
    """`down` and `across` are fields of the scores, and `order` lists the values of each."""
    cells = {
        (getattr(one, down), getattr(one, across)): (percent(one), one.wins, one.losses, one.draws)
        for one in scores
    }
    rows = [(row, [cells.get((row, column)) for column in order[across]]) for row in order[down]]
    return HeatMap(order[across], rows)


def percent(score: Score) -> int:
    return round((100 * score.wins + 50 * score.draws) / (score.games or 1))
