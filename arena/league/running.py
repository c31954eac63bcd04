"""Plays a match or a league, from wherever it stands to its end."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from arena.catalog.fields import entry_folders, expand, same_bot
from arena.catalog.finder import REFERENCES
from arena.errors import SetupError
from arena.league.observer import Observer
from arena.league.opening import Plan, open_run
from arena.league.recorder import Recorder
from arena.league.resuming import differs
from arena.league.schedule import Pairing, Schedule, gauntlet, round_robin
from arena.league.settings import MAX_GAMES, pairs_in, require
from arena.league.summaries import Summary, summarise
from arena.stats.sprt import Sprt
from arena.store.database import open_store
from arena.store.pairs import StoredPair, next_pair
from arena.store.runs import save_run
from arena.store.totals import sum_pairs

_MAX_BOTS = 1000


def run_match(bots: Sequence[str], given: Mapping[str, Any], observer: Observer) -> Summary:
    given = dict(given)
    require("--first-pair", given.get("first_pair", 0), 0, MAX_GAMES)
    pairs_in(given.get("games", 1))
    try:
        if "sprt" in given:
            Sprt(*given["sprt"])
    except ValueError as error:
        raise SetupError(f"--sprt: {error}") from None
    defaults = {"games": 20_000 if "sprt" in given else 100, "first_pair": 0, "sprt": None}
    plan = Plan("match", given.pop("name", None), bots, given, defaults)
    with open_store(create=True) as db:
        with open_run(db, plan, observer) as recorder:
            run = recorder.run
            sprt = run.settings["sprt"] and Sprt(*run.settings["sprt"])
            counts = sum_pairs(db, run).evidence[0, 1]
            pairs = _play(recorder, [Pairing(0, 1, run.seed)], given.get("games"))
            while not (sprt and sprt.decide(counts)) and (pair := next(pairs, None)):
                if pair.evidence is not None:
                    counts[pair.evidence] += 1
            recorder.finish()
        return summarise(db, run)


def run_league(bots: Sequence[str], given: Mapping[str, Any], observer: Observer) -> Summary:
    given = dict(given)
    if len(bots) == 1 and bots[0].lower().endswith(".toml") and Path(bots[0]).name != "bot.toml":
        from arena.league.league_file import read_league

        given = {**read_league(Path(bots[0])), **given}
        bots = given.pop("bots")
    pairs_in(given.get("games", 1))
    field = [text for named in bots for text in expand(named, observer.warn)]
    if "gauntlet" in given:
        challenger, given["gauntlet"] = given["gauntlet"], True
        rivals = [text for text in field or REFERENCES if not same_bot(text, challenger)]
        field = [challenger, *rivals]
    if len(field) > _MAX_BOTS:
        raise SetupError(f"a league may have {_MAX_BOTS} bots, not {len(field)}")
    defaults = {"games": 20, "gauntlet": False, "skip_broken": False}
    name, folders = given.pop("name", None), entry_folders(bots)
    plan = Plan("league", name, field, given, defaults, REFERENCES, entries_in=folders)
    with open_store(create=True) as db:
        with open_run(db, plan, observer) as recorder:
            run = recorder.run
            pair_up = gauntlet if run.settings["gauntlet"] else round_robin
            for _ in _play(recorder, pair_up(len(recorder.entrants), run.seed), given.get("games")):
                pass
            recorder.finish()
        return summarise(db, run)


def _play(
    recorder: Recorder, pairings: Sequence[Pairing], games: int | None
) -> Iterator[StoredPair]:
    db, run, observer = recorder.db, recorder.run, recorder.stage.observer
    games = games or run.settings["games"]
    schedule = Schedule(
        recorder.entrants,
        pairings,
        pairs_in(games),
        recorder.suite,
        run.settings["turn_ms"],
        run.settings.get("first_pair", 0),
    )
    start = next_pair(db, run)
    if start > len(schedule):
        raise differs(run, f"--games is {games}, fewer than it has already played")
    run.settings["games"], run.finished = games, False
    save_run(db, run)
    observer.progress(2 * start, 2 * len(schedule))
    certain = 0 if run.settings.get("sprt") else len(schedule) - start
    for pair in recorder.play(schedule.chunks(start), certain):
        observer.progress(2 * pair.number + 2, 2 * len(schedule))
        yield pair
