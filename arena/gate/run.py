"""Plays a gate, and releases a bot if and only if it passes."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import msgspec

from arena.catalog.finder import Finder, Program
from arena.catalog.frozen import freeze, frozen_name
from arena.catalog.names import parse_name, with_options
from arena.catalog.revisions import freeze_revision
from arena.errors import SetupError
from arena.gate.comparison import BASELINE, CANDIDATE, Comparison, Series, list_comparisons
from arena.gate.policy import Verdict
from arena.gate.result import (
    GateResult,
    PositionsVerdict,
    Regression,
    ReleaseResult,
    find_regressions,
    gate_result,
    setting_warnings,
)
from arena.positions.scoring import find_positions, score_positions
from arena.referee.client import Client
from arena.runs.observer import Observer
from arena.runs.opening import RunRequest, open_run
from arena.runs.recorder import Recorder
from arena.runs.schedule import Pair, Schedule
from arena.runs.settings import GateSettings
from arena.setups.suite import find_suite
from arena.store.database import Database, open_store
from arena.store.releases import Release, add_release, latest_release, list_releases, taken
from arena.store.runs import find_run, get_run, list_entrants, now, save_run
from arena.text import composed

# What reads back as `name@version` on a command line, and never as a path or as options.
_NAME = re.compile(r"\w[\w .+-]{0,59}")
_VERSION = re.compile(r"[A-Za-z0-9][\w.+-]{0,39}(?<!\.py)")
_EVIDENCE = ("name", "verdict", "baseline", "policy", "suite", "seed", "games", "digest")


def run_gate(
    text: str, given: Mapping[str, Any], observer: Observer, frozen: str | None = None
) -> GateResult:
    """With `frozen`, that copy of the bot plays in its place."""
    given = _with_config(given)
    settings, candidate = GateSettings.of(given), Finder(lambda _: None).find(text)
    with open_store(create=True) as db:
        stored = None if settings.name is None else find_run(db, settings.name)
        names = {frozen: candidate.name or ""} if frozen else {}
        if settings.baseline:
            given["baseline"] = _baseline(candidate, settings.baseline, names, observer)
        elif not stored and (latest := _latest_release(db, candidate)):
            given["baseline"] = latest
        settings = GateSettings.of(stored.settings if stored else {}, given)
        if settings.policy == "keep" and not settings.baseline:
            raise SetupError(
                f"the policy keep needs a baseline, and {candidate.name or text} has no release "
                "in use. Name one, as in --baseline git:HEAD"
            )
        named = composed(parse_name(settings.baseline).target) if settings.baseline else None
        if any(one.withdrawn and one.text == named for one in list_releases(db)):
            observer.warn(f"the baseline {named} has been withdrawn")
        if settings.positions:
            if not settings.baseline:
                observer.warn("with no baseline, the test positions cannot fail the gate")
            find_positions(settings.positions)
        if not settings.baseline:
            observer.note("There is no baseline, so it plays the references alone.")
        # Not in the sandbox: anyone can read a suite, and so would know the dice.
        if not (stored or settings.sandbox) and settings.seed is None:
            settings = replace(settings, seed=find_suite(settings.setups, settings.rules).seed)
        bots = [frozen or text, *filter(None, [settings.baseline]), *settings.opponents]
        with open_run(db, RunRequest(settings, given, bots, names), observer) as recorder:
            _play_gate(recorder, settings)
        return gate_result(db, recorder.run)


def _play_gate(recorder: Recorder, settings: GateSettings) -> None:
    run = recorder.run
    run.finished = False
    run.findings.pop("failed_fast", None)
    save_run(recorder.db, run)
    comparisons = list_comparisons(recorder.db, run)
    for warning in setting_warnings(comparisons):
        recorder.observer.warn(warning)
    # Kept with the run, as finding them replays every one of those games.
    regressions: list[Regression] = []
    for comparison in comparisons:
        if _play_comparison(recorder, comparison) == "fail":
            regressions += find_regressions(comparison)
            if settings.fail_fast:
                run.findings["failed_fast"] = True
                break
    run.findings["regressions"] = [vars(one) for one in regressions]
    if settings.positions and not run.findings.keys() & {"positions", "failed_fast"}:
        run.findings["positions"] = vars(_play_positions(recorder, settings))


def _with_config(given: Mapping[str, Any]) -> dict[str, Any]:
    given = dict(given)
    if given.get("config"):
        from arena.runs.settings_files import read_config

        given = {**read_config(str(given.pop("config"))), **given}
    # An unset variable in a CI script must not make the gate easier to pass.
    for key in ("config", "baseline", "positions"):
        if given.get(key) == "":
            raise SetupError(f"--{key} is empty. Give it a value, or leave it out.")
    return given


def _baseline(candidate: Program, text: str, names: dict[str, str], observer: Observer) -> str:
    if not text.startswith("git:"):
        return text
    revision = parse_name(text.removeprefix("git:"))
    content = freeze_revision(candidate.source, revision.target, observer.note)
    frozen = with_options(frozen_name(candidate.name or "bot", content), revision.options)
    names.setdefault(frozen, f"git:{revision.target}")
    return frozen


def _latest_release(db: Database, candidate: Program) -> str | None:
    release = latest_release(db, composed(candidate.name or "").partition("@")[0])
    return release.text if release else None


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
    recorder.observer.note(f"Against {comparison.opponent.label}: {verdict} after {games} games.")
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


def release_bot(
    text: str, version: str, given: Mapping[str, Any], observer: Observer
) -> ReleaseResult:
    if not _VERSION.fullmatch(version):
        raise SetupError(f"--version is {version!r}, but must be like 1.2: letters, digits, . + -")
    finder = Finder(lambda _: None, bool(given.get("sandbox")))
    bot = finder.find(text)
    name = composed(bot.name or "bot").partition("@")[0]
    if not _NAME.fullmatch(name):
        raise SetupError(f"a released bot's name is letters, digits, spaces and . + -: {name!r}")
    with open_store() as db:
        if any(one.version == version for one in list_releases(db, name)):
            raise taken(f"{name}@{version}")
        if any(one.text == bot.name for one in list_releases(db, name)):
            raise SetupError(f"{bot.name} is a release itself: name the bot's source")
    # The copy is what plays, so that an edit during the gate cannot ride on its verdict.
    content = freeze(bot.source, observer.warn)
    frozen = with_options(frozen_name(name, content), parse_name(text).options)
    result = run_gate(text, given, observer, frozen)
    if result.verdict != "pass":
        return ReleaseResult(**vars(result), released=None)
    keys = (*_EVIDENCE, "bounds", "opponents", "positions", "warnings")
    evidence = {key: msgspec.to_builtins(getattr(result, key)) for key in keys}
    with open_store() as db:
        options = list_entrants(db, get_run(db, result.name))[CANDIDATE].options
        release = Release(name, version, content, now(), options, evidence)
        add_release(db, release)
    return ReleaseResult(**vars(result), released=release.text)
