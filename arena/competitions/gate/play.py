"""Plays a gate."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from arena.catalog.finder import Finder, with_revisions
from arena.competitions.gate.baseline import Baselines
from arena.competitions.gate.comparison import (
    BASELINE,
    CANDIDATE,
    Comparison,
    Series,
    list_comparisons,
)
from arena.competitions.gate.policy import Verdict
from arena.competitions.gate.result import (
    GateResult,
    PositionsVerdict,
    Regression,
    find_regressions,
    gate_result,
    setting_warnings,
)
from arena.errors import Invalid
from arena.execution.schedule import Pair, Schedule
from arena.observer import Observer
from arena.positions.scoring import find_positions, score_positions
from arena.referee.client import Client
from arena.runs.opening import RunRequest, open_run
from arena.runs.recorder import Recorder
from arena.settings.shared import GateSettings
from arena.setups.suite import find_suite
from arena.store.database import open_store
from arena.store.runs import find_run, save_run

_WORKED_OUT = ("must_beat", "last_stronger", "last_stronger_against")


def run_gate(
    text: str,
    given: Mapping[str, Any],
    observer: Observer,
    frozen: str | None = None,
    version: str | None = None,
    finder: Finder | None = None,
) -> GateResult:
    """Play the gate for the bot that `text` names, or go on with a stored one.

    For a release, `frozen` names the copy that plays in the bot's place, `version` is the
    version that it would have, and `finder` has its snapshot.
    """
    given = _with_config(given)
    settings, (text,) = GateSettings.of(given), with_revisions([text])
    finder = finder or Finder(observer.warn, settings.confines(False))
    candidate = finder.find(text)
    with open_store(create=True) as db:
        stored = None if settings.name is None else find_run(db, settings.name)
        names = {frozen: candidate.name or ""} if frozen else {}
        baselines = Baselines(db, finder, candidate, version, observer, names)
        if stored:
            settings = baselines.for_stored_gate(stored, given)
        else:
            settings = baselines.for_new_gate(given)
        if "baseline" in given:
            given["baseline"] = settings.baseline
        if settings.positions:
            if not settings.baseline:
                observer.warn("with no baseline, the test positions cannot fail the gate")
            find_positions(settings.positions)
        if not settings.baseline:
            observer.note("There is no baseline, so it plays the references alone.")
        bots = [frozen or text, *filter(None, [settings.baseline]), *settings.references]
        bots = with_revisions(bots + settings.earlier_releases)
        # All or none: the sandbox has other dice, and the gate compares games pair by pair.
        if not stored and settings.confines(any(finder.find(bot).hand_in for bot in bots)):
            settings = replace(settings, sandbox=True)
        # Not in the sandbox: anyone can read a suite, and so would know the dice.
        if not (stored or settings.sandbox) and settings.seed is None:
            settings = replace(settings, seed=find_suite(settings.setups, settings.rules).seed)
        with open_run(
            db, RunRequest(settings, given, bots, names, finder=finder), observer
        ) as recorder:
            _play_gate(recorder, settings)
        return gate_result(db, recorder.run)


def _play_gate(recorder: Recorder, settings: GateSettings) -> None:
    run = recorder.run
    run.finished = False
    run.settings["must_beat"] = settings.must_beat
    run.findings.pop("failed_fast", None)
    save_run(recorder.db, run)
    comparisons = list_comparisons(recorder.db, run)
    for warning in setting_warnings(comparisons):
        recorder.observer.warn(warning)
    # Kept with the run, as finding them replays every one of those games.
    regressions: list[Regression] = []
    for comparison in comparisons:
        verdict = _play_comparison(recorder, comparison)
        if verdict == "fail":
            regressions += find_regressions(comparison)
        elif any(_play_comparison(recorder, other) == "fail" for other in comparison.earlier()):
            verdict = "fail"
        if verdict == "fail" and settings.fail_fast:
            run.findings["failed_fast"] = True
            break
    run.findings["regressions"] = [vars(one) for one in regressions]
    if settings.positions and not run.findings.keys() & {"positions", "failed_fast"}:
        run.findings["positions"] = vars(_play_positions(recorder, settings))


def _with_config(given: Mapping[str, Any]) -> dict[str, Any]:
    given = dict(given)
    if keys := [key for key in _WORKED_OUT if key in given]:
        raise Invalid(f"there is no keyword {keys[0]!r}: the gate works that out")
    if given.get("config"):
        from arena.settings.files import read_config

        given = {**read_config(str(given.pop("config"))), **given}
    # An unset variable in a CI script must not make the gate easier to pass.
    for key in ("config", "baseline", "positions"):
        if given.get(key) == "":
            raise Invalid(f"--{key} is empty. Give it a value, or leave it out.")
    return given


def _play_comparison(recorder: Recorder, comparison: Comparison) -> Verdict:
    own, compared = comparison.own, comparison.compared
    most = own.tally.most_pairs

    def play(series: Sequence[Series], pairs: int, done: Callable[[], object]) -> None:
        """A pair of each in turn, up to `pairs` of each."""
        wanted = _wanted(recorder, [(one, one.tally.pairs) for one in series], pairs)
        played = recorder.play(wanted)
        while not done() and any(one.tally.pairs < pairs for one in series):
            comparison.add(next(played))
            tally = series[0].tally
            round_end = -(-tally.pairs // tally.round_pairs) * tally.round_pairs
            recorder.observer.progress(2 * tally.pairs, 2 * min(pairs, round_end))

    if len(both := comparison.in_step()) > 1:
        play(both, most, lambda: comparison.ruling() or len(comparison.in_step()) == 1)
    play([own], most, comparison.ruling)
    ruling = comparison.ruling()
    # Otherwise the baseline's games are needed only to count its turns, or to show what got worse.
    if compared and (ruling is None or ruling[0] == "fail"):
        play([compared], min(own.tally.pairs, own.tally.round_pairs), lambda: False)
    verdict, _ = comparison.ruling() or ("inconclusive", "")
    games = 2 * own.tally.pairs
    beside = f", beside {comparison.release.label}" if comparison.release and compared else ""
    against = f"Against {comparison.opponent.label}{beside}"
    recorder.observer.note(f"{against}: {verdict} after {games} games.")
    return verdict


def _wanted(
    recorder: Recorder, stored: Sequence[tuple[Series, int]], pairs: int
) -> Iterator[list[Pair]]:
    """`stored` has each series with the number of its pairs that are played already."""
    entrants, suite = recorder.entrants, recorder.suite
    for number in range(min(played for _, played in stored), pairs):
        for one, played in stored:
            if number >= played:
                schedule = Schedule(entrants, [one.pairing], pairs, suite, offset=one.offset)
                yield [schedule.pair(number)]


def _play_positions(recorder: Recorder, settings: GateSettings) -> PositionsVerdict:
    name, results = str(settings.positions), []
    for slot in [CANDIDATE, BASELINE] if settings.baseline else [CANDIDATE]:
        client, player = Client(recorder.roster.launch_here(slot)), recorder.entrants[slot]
        results.append(score_positions(client, player, find_positions(name), settings.turn_ms))
    own, solved = results[0], {one.name for some in results[1:] for one in some if one.passed}
    lost = [one.name for one in own if not one.passed and one.name in solved]
    right, baseline = sum(one.passed for one in own), len(solved) if settings.baseline else None
    return PositionsVerdict(name, len(own), right, baseline, lost, "fail" if lost else "pass")
