"""Plays a match or a league, from wherever it stands to its end."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from arena.competitions.final.opening import run_final
from arena.errors import Invalid
from arena.execution.schedule import Pairing, Schedule, gauntlet, round_robin
from arena.observer import Observer
from arena.runs.opening import RunRequest, differs, open_run, require_same_settings
from arena.runs.recorder import Recorder
from arena.runs.results import RunResult, result_of
from arena.settings.shared import (
    MAX_BOTS,
    REFERENCES,
    FinalSettings,
    LeagueSettings,
    MatchSettings,
    pairs_in,
)
from arena.store.database import Database, open_store
from arena.store.pairs import StoredPair, next_pair
from arena.store.runs import Run, find_run, save_run
from arena.store.totals import sum_pairs
from arena.submissions.entries import entry_folders, expand, same_bot

_FINAL_FLAGS = {
    "from_run": "--from",
    "top": "--top",
    "rounds": "--rounds",
    "extra_pairs": "--extra-pairs",
}
_SPRT_GAMES = 20_000


def run_match(bots: Sequence[str], given: Mapping[str, Any], observer: Observer) -> RunResult:
    settings = MatchSettings.of({"games": _SPRT_GAMES} if "sprt" in given else {}, given)
    with open_store(create=True) as db:
        with open_run(db, RunRequest(settings, given, bots), observer) as recorder:
            run = recorder.run
            settings, counts = MatchSettings.of(run.settings), sum_pairs(db, run).evidence[0, 1]
            test, pairings = settings.test, [Pairing(0, 1, run.seed)]
            pairs = _play(recorder, pairings, settings.games, settings.first_pair, bool(test))
            while not (test and test.decide(counts)) and (pair := next(pairs, None)):
                if pair.evidence is not None:
                    counts[pair.evidence] += 1
        return result_of(db, run)


def run_league(bots: Sequence[str], given: Mapping[str, Any], observer: Observer) -> RunResult:
    given = dict(given)
    if len(bots) == 1 and bots[0].lower().endswith(".toml") and Path(bots[0]).name != "bot.toml":
        from arena.settings.files import read_league

        given = {**read_league(Path(bots[0])), **given}
        bots = given.pop("bots")
    field = [text for named in bots for text in expand(named, observer.warn)]
    if "gauntlet" in given:
        challenger, given["gauntlet"] = given["gauntlet"], True
        rivals = [text for text in field or REFERENCES if not same_bot(text, challenger)]
        field = [challenger, *rivals]
    if len(field) > MAX_BOTS:
        raise Invalid(f"a league may have {MAX_BOTS} bots, not {len(field)}")
    with open_store(create=True) as db:
        stored = find_run(db, given["name"]) if "name" in given else None
        asked = _league_settings(db, stored, given)
        request = RunRequest(asked, given, field, entries_in=entry_folders(bots))
        if isinstance(asked, FinalSettings):
            return run_final(db, stored, request, observer)
        with open_run(db, request, observer) as recorder:
            run = recorder.run
            settings = LeagueSettings.of(run.settings)
            pair_up = gauntlet if settings.gauntlet else round_robin
            for _ in _play(recorder, pair_up(len(recorder.entrants), run.seed), settings.games):
                pass
        return result_of(db, run)


def _league_settings(db: Database, stored: Run | None, given: Mapping[str, Any]) -> LeagueSettings:
    if stored and "format" in stored.settings:
        return FinalSettings.of(stored.settings, given)
    if "format" in given:
        if stored:  # refuses it, as it is no final
            require_same_settings(db, stored, "league", {"format": given["format"]})
        # Whether a flag has the clock that it needs depends on the other run.
        inherits = {"bank_ms": 0} if "from_run" in given else {}
        return FinalSettings.of(given, inherits)
    for key, flag in _FINAL_FLAGS.items():
        if key in given:
            raise Invalid(f"{flag} is for a final: add --format swiss or --format knockout")
    return LeagueSettings.of(given)


def _play(
    recorder: Recorder,
    pairings: Sequence[Pairing],
    games: int,
    first_round: int = 0,
    may_stop: bool = False,
) -> Iterator[StoredPair]:
    db, run, observer = recorder.db, recorder.run, recorder.observer
    schedule = Schedule(recorder.entrants, pairings, pairs_in(games), recorder.suite, first_round)
    start = next_pair(db, run)
    if start > len(schedule):
        raise differs(run, f"--games is {games}, fewer than it has already played")
    run.finished = False
    save_run(db, run)
    observer.progress(2 * start, 2 * len(schedule))
    for pair in recorder.play(schedule.chunks(start), 0 if may_stop else len(schedule) - start):
        observer.progress(2 * pair.number + 2, 2 * len(schedule))
        yield pair
