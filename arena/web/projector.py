"""The standings for a whole room to read, beside a recent game. It shows nothing that bots said."""

import math
from collections.abc import Callable

from arena import codec
from arena.reports.grades import Contest
from arena.runs import wording
from arena.runs.audience import PUBLIC
from arena.sections import Text
from arena.store.database import Store
from arena.store.entrants import list_entrants
from arena.store.games import load_record
from arena.store.highlights import recent_games
from arena.store.runs import Run
from arena.web.html import line_html
from arena.web.viewer import viewer_data

_ROWS, _ROWS_IN_ONE_COLUMN, _FEWEST_ROWS = 40, 16, 10
_RECENT = 20


def projector_page(store: Store, run: Run, page: Callable[..., str]) -> str:
    """Return the page, which `page` renders from a template. Raises `Invalid` for a gate."""
    contest = Contest(store, run)
    grades = [grade for grade in contest.grades.values() if grade.status != "removed"]
    league, columns = contest.league, 1 if len(grades) <= _ROWS_IN_ONE_COLUMN else 2
    figures: dict[str, Text]
    if not league:
        measure = "score"
        figures = {row.entrant: f"{row.score:.0%}" for row in grades if row.games}
    elif points := league.points():
        measure, figures = "points", {bot: wording.halves(won) for bot, won in points.items()}
    else:
        measure = "rating"
        figures = {row.bot: wording.elo(row.rating) for row in league.standings if row.games}
    return page(
        "projector.html",
        styles=("board", "projector"),
        script="projector",
        run=contest.result,
        stage=line_html(league.stage()) if league else "",
        entrants=sum(not grade.yardstick for grade in grades),
        measure=measure,
        figures={bot: line_html(figure, numeric=True) for bot, figure in figures.items()},
        screens=[grades[first : first + _ROWS] for first in range(0, len(grades), _ROWS)],
        columns=columns,
        rows=max(math.ceil(min(len(grades), _ROWS) / columns), _FEWEST_ROWS),
    )


def recent_game(store: Store, run: Run, shown: int) -> codec.Map | None:
    """Return a game for a page that has `shown` so many, so that a run at rest shows several."""
    if not (numbers := recent_games(store, run, _RECENT)):
        return None
    (left, right), record = load_record(store, run, numbers[shown % len(numbers)])
    entrants = list_entrants(store, run)
    names = entrants[left].label, entrants[right].label
    return viewer_data(PUBLIC.replay(record, {"left": names[0], "right": names[1]}))
