"""Begins a final or takes it up, and refuses what a final cannot serve."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from arena.catalog.names import parse_name
from arena.competitions.final.play import play_final
from arena.competitions.final.qualifiers import create_from
from arena.errors import Invalid, SetupError
from arena.observer import Observer
from arena.runs.opening import (
    RunRequest,
    differs,
    finder_for,
    open_run,
    require_same_settings,
    same_bots,
)
from arena.runs.results import RunResult, result_of
from arena.settings.shared import FinalSettings, pairs_in
from arena.store import runs
from arena.store.database import Database
from arena.store.runs import Run


def run_final(
    db: Database, stored: Run | None, request: RunRequest, observer: Observer
) -> RunResult:
    given = request.given
    if "from_run" in given and (request.bots or "overrides" in given):
        other = "bots" if request.bots else "--set"
        raise Invalid(f"--from takes the bots of that run as they played, so give no {other}")
    if stored:
        _require_same_final(db, stored, given)
        if stored.finished:  # no bot is started, so none that is broken by now can lose its place
            if request.bots:
                entrants = runs.list_entrants(db, stored)
                finder = finder_for(stored, entrants, request.settings, observer)
                same_bots(stored, entrants, request.bots, finder, observer.warn)
            return result_of(db, stored)
    elif "from_run" in given:
        run = create_from(db, given, observer)
        settings = FinalSettings.of(run.settings, given, {"name": run.name})
        try:
            return _play(db, replace(request, settings=settings), observer)
        except SetupError:
            if not runs.get_run(db, run.name).pairs:
                runs.delete_run(db, run)
            raise
    else:
        _refuse_yardsticks(request)
    return _play(db, request, observer)


def _refuse_yardsticks(request: RunRequest) -> None:
    """Whoever plays in a final can put a hand-in out of it."""
    for text in request.bots if request.entries_in else ():
        name = parse_name(text)
        folder = os.path.realpath(Path(os.path.expanduser(name.target)).parent)
        if name.form != "path" or folder not in request.entries_in:
            raise Invalid(
                f"{text} is not in a folder of entries, and a final of hand-ins has no place for "
                "a yardstick. Leave it out, or put it in the folder."
            )


def _play(db: Database, request: RunRequest, observer: Observer) -> RunResult:
    with open_run(db, request, observer) as recorder:
        play_final(recorder)
    return result_of(db, recorder.run)


def _require_same_final(db: Database, run: Run, given: Mapping[str, Any]) -> None:
    source = run.settings["from_run"]
    if given.get("from_run", source) != source:
        raise differs(run, f"--from is {given['from_run']}, but was {source or 'not given'}")
    games = run.settings["games"]
    if pairs_in(given.get("games", games)) != pairs_in(games):
        raise differs(
            run,
            f"--games is {given['games']}, but was {games}, and a final's ties are not reopened",
        )
    require_same_settings(db, run, "league", given)
