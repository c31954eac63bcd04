"""The standings for a whole room to read, beside a recent game. It shows nothing that bots said."""

import math
from collections.abc import Callable
from typing import Any

from arena import codec
from arena.competitions.final.result import FinalResult
from arena.reports.grades import Contest
from arena.reports.redaction import redacted
from arena.store.database import Store
from arena.store.entrants import list_entrants
from arena.store.games import load_record
from arena.store.highlights import recent_games
from arena.store.runs import Run
from arena.web.viewer import viewer_data

_ROWS, _ROWS_IN_ONE_COLUMN, _FEWEST_ROWS = 40, 16, 10
_RECENT = 20


def projector_page(store: Store, run: Run, page: Callable[..., str]) -> str:
    contest = Contest(store, run)
    grades = [one for one in contest.grades.values() if one.status != "removed"]
    final = contest.result if isinstance(contest.result, FinalResult) else None
    columns = 1 if len(grades) <= _ROWS_IN_ONE_COLUMN else 2
    layout: dict[str, Any] = {
        "screens": [grades[first : first + _ROWS] for first in range(0, len(grades), _ROWS)],
        "columns": columns,
        "rows": max(math.ceil(min(len(grades), _ROWS) / columns), _FEWEST_ROWS),
    }
    return page(
        "projector.html",
        styles=("board", "projector"),
        script="projector",
        run=contest.result,
        final=final,
        entrants=sum(not one.yardstick for one in grades),
        by_lot=final and _won_by_lot(final),
        points={one.bot: one.points for one in final.places} if final else {},
        **layout,
    )


def _won_by_lot(final: FinalResult) -> bool:
    last = final.rounds[-1].ties if final.rounds else []
    return final.winner_by_lot or any(tie.decided_by == "lot" for tie in last)


def recent_game(store: Store, run: Run, shown: int) -> codec.Map | None:
    """`shown` counts the games that the page has shown, so that a run at rest shows several."""
    if not (numbers := recent_games(store, run, _RECENT)):
        return None
    (left, right), record = load_record(store, run, numbers[shown % len(numbers)])
    entrants = list_entrants(store, run)
    names = entrants[left].label, entrants[right].label
    return viewer_data(redacted(record, {"left": names[0], "right": names[1]}))
