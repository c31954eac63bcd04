"""A row for every hand-in of a run, whether or not it has played."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from typing import Literal

from arena.competitions import result_of
from arena.competitions.final.result import FinalResult
from arena.competitions.ladder.histories import HISTORIES
from arena.competitions.ladder.result import LadderResult
from arena.competitions.league import LeagueResult
from arena.competitions.match import MatchResult
from arena.errors import Invalid, NotFound, suggest
from arena.paths import without_folders
from arena.reports.finals import play_off_outcome, play_off_title
from arena.reports.spreadsheet import spreadsheet_csv
from arena.reports.wording import gist
from arena.runs.ranks import yardstick_slots
from arena.runs.results import Score, score_of
from arena.store.database import Store
from arena.store.entrants import Entrant, list_entrants
from arena.store.runs import Run
from arena.store.totals import count_faults
from arena.submissions.entrants import entrant_name
from arena.text import spelling_in

Status = Literal["played", "unplayed", "benched", "broken", "removed"]

# All that others are told of a reason, which may quote an entrant's code.
STATUS_WORDS: dict[Status, str] = {
    "played": "",
    "unplayed": "It has not played yet.",
    "benched": "It was benched for its faults.",
    "broken": "It could not be started.",
    "removed": "It was removed.",
}
BROKEN_UPDATE = "The newest hand-in is broken, so an older one plays"


@dataclass(frozen=True, kw_only=True)
class Grade:
    """The fields are the columns of the grade sheet. What was not measured is None, never 0."""

    entrant: str
    rank: int | None = None
    rating: float | None = None
    low: float | None = None
    high: float | None = None
    score: float | None = None
    games: int | None = None
    wins: int | None = None
    losses: int | None = None
    draws: int | None = None
    faults: int | None = None
    status: Status
    reason: str = ""
    yardstick: bool = False


class Contest:
    """A match, league or ladder by entrant. On a ladder, one entrant may have several versions."""

    def __init__(self, store: Store, run: Run) -> None:
        if run.kind not in ("match", "league", "final", "ladder"):
            raise Invalid(f"{run.name!r} is a {run.kind}, and not a match, league or ladder")
        result = result_of(store, run.name, forfeits=False)
        assert isinstance(result, LeagueResult | MatchResult)
        self.store, self.run, self.result = store, run, result
        self.versions = result.versions if isinstance(result, LadderResult) else []
        stored, owners = list_entrants(store, run), {one.label: one.bot for one in self.versions}
        self.names = [owners.get(one.label, one.label) for one in stored]  # by slot
        self.paths = [one.path for one in stored]  # likewise
        self.playing: dict[str, Entrant] = {  # the version that bears the entrant's name
            self.names[one.slot]: one
            for one in sorted(stored, key=lambda e: e.label == self.names[e.slot])
        }
        rated = run.kind in ("league", "ladder")
        self._yardsticks = yardstick_slots(stored) if rated else set()
        self.faults = count_faults(store, run)
        rows = [*self._in_standings(), *self._left_out()]
        rows.sort(key=lambda row: not (row.rank or row.games))  # the standings' order is kept
        self.grades: dict[str, Grade] = {}
        for row in rows:
            name, number = row.entrant, 1
            while name in self.grades:  # such as a.py beside a broken a.zip
                number += 1
                name = f"{row.entrant}#{number}"
            path = self.playing[name].path if name in self.playing else ""
            self.grades[name] = replace(row, entrant=name, reason=without_folders(row.reason, path))

    def find(self, typed: str) -> str:
        if name := spelling_in(self.grades, typed):
            return name
        raise NotFound(f"this run has no entrant named {typed!r}. {suggest(typed, self.grades)}")

    def faults_of(self, entrant: str) -> Counter[str]:
        one = self.playing.get(entrant)
        return self.faults[one.slot] if one else Counter()

    def _in_standings(self) -> Iterator[Grade]:
        result = self.result
        if isinstance(result, MatchResult):
            yield self._scored(result.bots[0], result)
            yield self._scored(result.bots[1], score_of((result.wins, result.draws, result.losses)))
            return
        updates = result.broken_updates if isinstance(result, LadderResult) else []
        notes = {one.bot: f"{BROKEN_UPDATE}: {one.reason}" for one in updates}
        if isinstance(result, FinalResult) and result.play_off:
            title, contenders = play_off_title(result.play_off), result.play_off.contenders
            notes = {one.bot: f"{title}: {play_off_outcome(one)}." for one in contenders}
        for row in result.standings:
            grade = replace(self._scored(row.bot, row), rank=row.rank, yardstick=row.yardstick)
            if row.games:
                grade = replace(grade, rating=row.rating, low=row.low, high=row.high)
            yield replace(grade, reason=notes.get(row.bot, grade.reason))

    def _scored(self, entrant: str, score: Score) -> Grade:
        status: Status = "played" if score.games else "unplayed"
        return Grade(
            entrant=entrant,
            score=score.share,
            games=score.games,
            wins=score.wins,
            losses=score.losses,
            draws=score.draws,
            faults=self.faults_of(entrant).total(),
            status=status,
            reason=STATUS_WORDS[status],
        )

    def _left_out(self) -> Iterator[Grade]:
        gone = {one.label for one in HISTORIES.read(self.store, self.run) if not one.present}
        told = {one.bot: one.reason for one in self.result.left_out}
        for one in self.playing.values():  # a result is silent on those removed by hand
            if one.off_the_ladder:
                told.setdefault(self.names[one.slot], STATUS_WORDS["removed"])
        for text, reason in told.items():
            stored = self.playing.get(text)
            status: Status = "broken"
            if text in gone or (stored and stored.off_the_ladder):
                status = "removed"
            elif stored and stored.status == "benched":
                status = "benched"
            name = text if stored or self.run.kind == "ladder" else entrant_name(text)
            faults = self.faults_of(text).total() if stored else None
            grade = Grade(entrant=name, faults=faults, status=status, reason=reason)
            yield replace(grade, yardstick=stored is not None and stored.slot in self._yardsticks)


def grade_sheet(contest: Contest, decimal_comma: bool) -> str:
    columns = [field.name for field in fields(Grade)]
    return spreadsheet_csv(columns, map(_on_sheet, contest.grades.values()), decimal_comma)


def _on_sheet(grade: Grade) -> Iterator[object]:
    cells = vars(grade) | {"reason": gist(grade.reason), "yardstick": "yes" * grade.yardstick}
    for column, value in cells.items():
        digits = 4 if column == "score" else 1
        yield round(value, digits) + 0 if isinstance(value, float) else value  # never -0.0
