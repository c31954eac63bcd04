"""Plays a gate: the candidate against its baseline and every reference."""

from collections.abc import Callable, Mapping
from typing import Any

from arena.catalog.finder import REFERENCES, Finder, Found
from arena.catalog.frozen import frozen_name
from arena.catalog.names import parse_name, with_options
from arena.catalog.revisions import freeze_revision
from arena.errors import SetupError
from arena.formats.suite_files import find_suite
from arena.formats.text import composed
from arena.gate.legs import BASELINE, CANDIDATE, LEG_PAIRS, Bout, Leg
from arena.gate.positions import find_positions, score_positions
from arena.gate.regressions import find_regressions
from arena.gate.verdict import list_bouts, summarise_run
from arena.league.observer import Observer
from arena.league.opening import Plan, open_run
from arena.league.recorder import Recorder
from arena.league.schedule import Schedule
from arena.league.settings import require
from arena.league.summaries import Summary
from arena.store.database import Database, open_store
from arena.store.releases import list_releases
from arena.store.runs import find_run, save_run

_DEFAULTS = {
    "baseline": None,
    "policy": "beat",
    "max_games": 4000,
    "opponents": REFERENCES,
    "positions": None,
    "setups": "regression-1",
}


def run_gate(
    text: str, given: Mapping[str, Any], observer: Observer, frozen: str | None = None
) -> Summary:
    """With `frozen`, that copy of the bot plays in its place."""
    given = _settled(given)
    candidate, name = Finder(lambda _: None).find(text), given.pop("name", None)
    with open_store(create=True) as db:
        stored = None if name is None else find_run(db, name)
        kept = stored.settings if stored and stored.kind == "gate" else {}
        names = {frozen: candidate.name or ""} if frozen else {}
        if "baseline" in given:
            given["baseline"] = _baseline(candidate, given["baseline"], names, observer)
        elif not stored and (latest := _latest_release(db, candidate)):
            given["baseline"] = latest
        flags = {**_DEFAULTS, **kept, **given}
        if flags["positions"]:
            if not flags["baseline"]:
                observer.warn("with no baseline, the test positions cannot fail the gate")
            find_positions(flags["positions"])
        if not flags["baseline"]:
            observer.note("There is no baseline, so it plays the references alone.")
        bots = [frozen or text, *filter(None, [flags["baseline"]]), *flags["opponents"]]
        defaults = {**_DEFAULTS, "seed": None if stored else _suite_seed(flags)}
        plan = Plan("gate", name, bots, given, defaults, names=names)
        with open_run(db, plan, observer) as recorder:
            run = recorder.run
            run.settings["max_games"], run.finished = flags["max_games"], False
            save_run(db, run)
            # Kept with the run, as finding them replays every one of those games.
            bouts = list_bouts(db, run)
            run.findings["regressions"] = [one for b in bouts for one in _play_bout(recorder, b)]
            if flags["positions"] and "positions" not in run.findings:
                run.findings["positions"] = _play_positions(recorder)
            recorder.finish()
        return summarise_run(db, run)


def _settled(given: Mapping[str, Any]) -> dict[str, Any]:
    given = dict(given)
    if given.get("config"):
        from arena.gate.config import read_config

        given = {**read_config(str(given.pop("config"))), **given}
    # An unset variable in a CI script must not make the gate easier to pass.
    for key in ("config", "baseline", "positions"):
        if given.get(key) == "":
            raise SetupError(f"--{key} is empty. Give it a value, or leave it out.")
    require("--max-games", given.get("max_games", 1), 1, 2 * LEG_PAIRS)
    if given.get("policy", "beat") not in ("beat", "strict"):
        raise SetupError(f"--policy is {given['policy']!r}, but must be beat or strict")
    return given


def _suite_seed(flags: Mapping[str, Any]) -> int | None:
    """Not in the sandbox: anyone can read a suite, and so would know the dice."""
    return None if flags.get("sandbox") else find_suite(flags["setups"], flags.get("rules")).seed


def _baseline(candidate: Found, text: str, names: dict[str, str], observer: Observer) -> str:
    if not text.startswith("git:"):
        return text
    revision = parse_name(text.removeprefix("git:"))
    content = freeze_revision(candidate.source, revision.target, observer.note)
    frozen = with_options(frozen_name(candidate.name or "bot", content), revision.options)
    names.setdefault(frozen, f"git:{revision.target}")
    return frozen


def _latest_release(db: Database, candidate: Found) -> str | None:
    releases = list_releases(db, composed(candidate.name or "").partition("@")[0])
    return releases[-1].text if releases else None


def _play_bout(recorder: Recorder, bout: Bout) -> list[Summary]:
    """Returns what got worse against this opponent."""
    own, compared = bout.own, bout.compared
    _play_leg(recorder, own, own.trial.most_pairs, bout.own_done)
    ruling = bout.ruling()
    # The baseline's games are needed only to count its turns, or to show what got worse.
    if compared and (ruling is None or ruling[0] == "fail"):
        pairs = min(own.trial.pairs, own.trial.round_pairs)
        _play_leg(recorder, compared, pairs, lambda: compared.trial.pairs >= pairs)
    verdict, _ = bout.ruling() or ("inconclusive", "")
    games = 2 * own.trial.pairs
    recorder.stage.observer.note(f"Against {bout.opponent.label}: {verdict} after {games} games.")
    return list(find_regressions(bout)) if verdict == "fail" else []


def _play_leg(recorder: Recorder, leg: Leg, pairs: int, done: Callable[[], bool]) -> None:
    turn_ms, trial = recorder.run.settings["turn_ms"], leg.trial
    schedule = Schedule(
        recorder.entrants, [leg.pairing], pairs, recorder.suite, turn_ms, offset=leg.offset
    )
    played = recorder.play([schedule.pair(number)] for number in range(trial.pairs, pairs))
    while not done():
        leg.add(next(played))
        round_end = -(-trial.pairs // trial.round_pairs) * trial.round_pairs
        recorder.stage.observer.progress(2 * trial.pairs, 2 * min(pairs, round_end))


def _play_positions(recorder: Recorder) -> Summary:
    settings = recorder.run.settings
    suite = find_positions(settings["positions"])
    slots = [CANDIDATE, BASELINE] if settings["baseline"] else [CANDIDATE]
    own, *others = (
        score_positions(
            recorder.stage.here(recorder.entrants[slot]), suite, settings["turn_ms"] or None
        )
        for slot in slots
    )
    solved = {result.name for results in others for result in results if result.passed}
    lost = [result.name for result in own if not result.passed and result.name in solved]
    return {
        "suite": settings["positions"],
        "total": len(own),
        "candidate": sum(result.passed for result in own),
        "baseline": len(solved) if others else None,
        "lost": lost,
        "verdict": "fail" if lost else "pass",
    }
