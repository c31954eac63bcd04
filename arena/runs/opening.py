"""Begins a stored run, or takes up the one that has its name."""

import json
import math
import os
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from arena.catalog.finder import Finder, with_revisions
from arena.catalog.frozen import find_frozen, freeze
from arena.catalog.names import parse_name, path_text
from arena.catalog.programs import Program, from_source
from arena.catalog.sources import Source, is_code, is_entry
from arena.errors import Invalid, ReachedError, SetupError
from arena.execution.roster import Roster, refuse
from arena.folders import home
from arena.observer import Observer
from arena.referee.launch import CannotStartError
from arena.runs.recorder import Recorder
from arena.settings.shared import (
    PASSING,
    PROTECTIONS,
    REFERENCES,
    LeagueSettings,
    Settings,
    draw_seed,
    pairs_in,
)
from arena.setups.suite import Suite, find_suite
from arena.store import runs
from arena.store.database import Database, transaction
from arena.store.runs import Entrant, Run
from arena.submissions.intake import passed_over

# These change no game, or are compared by their content.
_FREE = PASSING - {"seed"} | {"startup_ms", "transport", "rules", "setups"}
_FREE |= {"games", "max_games", "skip_broken"}


@dataclass(frozen=True, slots=True)
class RunRequest:
    """A run as the user asked for it."""

    settings: Settings  # of a new run
    given: Mapping[str, Any]  # only the flags that they typed, which a stored run must agree with
    bots: Sequence[str]  # with none, those of the stored run, or else the references
    names: Mapping[str, str] = field(default_factory=dict)  # for bots that go by another
    entries_in: Sequence[str] = ()  # the folders of entries that `bots` came from
    finder: Finder | None = None  # that has taken snapshots for this command already


@contextmanager
def open_run(db: Database, request: RunRequest, observer: Observer) -> Iterator[Recorder]:
    name, request = request.settings.name, replace(request, bots=with_revisions(request.bots))
    stored = None if name is None else runs.find_run(db, name)
    with ExitStack() as stack:
        if stored:
            stack.enter_context(runs.hold(stored))
            recorder = _resume(db, stored, request, observer, stack)
        else:
            recorder = _begin(db, request, observer, stack)
            stack.enter_context(runs.hold(recorder.run))
        try:
            yield recorder
        except (CannotStartError, ReachedError):
            if not stored:
                runs.delete_run(db, recorder.run)
            raise
        except BaseException as error:
            if not isinstance(error, SetupError):
                error.add_note(f"Finished pairs are stored. To go on: {_resume_command(recorder)}")
            raise
        recorder.finish()


def create_run(
    db: Database, kind: str, settings: Settings, suite: Suite, entrants: Sequence[Entrant] = ()
) -> Run:
    seed = draw_seed() if settings.seed is None else settings.seed
    kept = settings.kept() | {"suite": runs.keep_suite(db, suite)}
    run = runs.create_run(db, settings.name, kind, seed, kept)
    run.findings["drawn"] = settings.seed is None
    guard_seed(run, settings, entrants)
    runs.save_run(db, run)
    return run


def guard_seed(run: Run, settings: Settings, entrants: Sequence[Entrant]) -> None:
    """A drawn seed is secret once a bot that is not trusted plays."""
    if settings.confines(any(entrant.hand_in for entrant in entrants)):
        run.findings["secret"] = run.findings.get("secret") or run.findings.get("drawn", True)


def _begin(db: Database, request: RunRequest, observer: Observer, stack: ExitStack) -> Recorder:
    settings = request.settings
    league = settings if isinstance(settings, LeagueSettings) else None
    suite = find_suite(settings.setups, settings.rules)
    left_out: list[dict[str, str]] = []

    def leave_out(text: str, error: SetupError) -> None:
        left_out.append({"bot": text, "reason": str(error)})
        observer.warn(f"{text} is left out: {error}")

    on_broken = leave_out if league and league.skip_broken else refuse
    if (name := settings.name) and not request.bots:  # perhaps a slip in the name of a stored run
        observer.note(f"{home()} has no run named {name!r}: starting one of the references.")
    finder = request.finder or Finder(observer.warn, settings.confines(False), request.entries_in)
    bots = []
    for text in request.bots or REFERENCES:
        try:
            bot = finder.find(text)
            bots.append(replace(bot, name=request.names.get(text, bot.name)))
        except SetupError as error:
            on_broken(text, error)
    left_out += _passed_over(request, finder)
    too_few = Invalid(f"a {settings.kind} needs at least two bots that can play")
    if len(bots) < 2:  # before any starts: a folder of entries may have been taken for one bot
        raise too_few
    if settings.memory_mb != Settings.memory_mb and not any(
        settings.confines(bot.hand_in) for bot in bots
    ):
        observer.warn("--memory-mb limits nothing without --sandbox")
    roster = stack.enter_context(Roster(settings, observer, most_pairs(bots, settings)))
    entrants = roster.enrol(bots, suite, on_broken)
    if len(entrants) < 2:
        raise too_few
    if league and league.gauntlet and entrants[0].text != request.bots[0]:
        raise Invalid(f"{request.bots[0]} cannot play, so there is no gauntlet to run")
    playing = {entrant.text for entrant in entrants}
    for bot in bots if league else ():  # so that no later change to one stops the rest
        if bot.text in playing and not bot.built_in and bot.source.form != "command":
            freeze(bot.source)
    with transaction(db):
        run = create_run(db, settings.kind, settings, suite, entrants)
        run.findings |= {"left_out": left_out, "entries_in": request.entries_in}
        runs.save_run(db, run)
        for entrant in entrants:
            runs.save_entrant(db, run, entrant)
    return Recorder(db, run, entrants, roster)


def _passed_over(request: RunRequest, finder: Finder) -> list[dict[str, str]]:
    """The rows of the hand-ins that `expand` has warned of, with their folders spelt as typed."""
    paths = _handed_in(request).values()
    folders = {os.path.realpath(path.parent): path.parent for path in paths}
    return [
        {"bot": path_text(path), "reason": reason}
        for folder in folders.values()
        for path, reason in passed_over(folder, finder).items()
        if reason and path not in paths
    ]


def _handed_in(request: RunRequest) -> dict[str, Path]:
    """By their texts, the bots that are in a folder of entries."""
    names = {text: parse_name(text) for text in request.bots}
    paths = {text: Path(name.target) for text, name in names.items() if name.form == "path"}
    folders = request.entries_in
    return {text: one for text, one in paths.items() if os.path.realpath(one.parent) in folders}


def _resume(
    db: Database, run: Run, request: RunRequest, observer: Observer, stack: ExitStack
) -> Recorder:
    require_same_settings(db, run, request.settings.kind, request.given)
    settings = request.settings.of(run.settings, request.given)
    for key in "games", "max_games", "skip_broken":
        if key in request.given:
            run.settings[key] = request.given[key]
    entrants = runs.list_entrants(db, run)
    if run.findings["left_out"]:
        observer.note("Bots that were left out stay out, even if mended: that takes a new --name.")
    finder = request.finder or finder_for(run, entrants, settings, observer)
    known = {one.text for one in entrants} | {one["bot"] for one in run.findings["left_out"]}
    # Release 0.2.0 passed over zips, so a run of its goes on beside them.
    late = [text for text, path in _handed_in(request).items() if not is_entry(path)]
    if late := [text for text in late if text not in known]:
        observer.warn(f"passed over, as the run began without them: {', '.join(late)}")
    typed = [text for text in request.bots if text not in late]
    bots = same_bots(run, entrants, typed, finder, observer.warn)
    roster = stack.enter_context(Roster(settings, observer, most_pairs(bots, settings)))
    roster.require_sandbox(bot.hand_in for bot in bots)
    recorder = Recorder(db, run, entrants, roster)
    try:
        for entrant in (one for one in entrants if one.status == "active"):
            try:
                roster.readmit(entrant.slot, bots[entrant.slot])
            except SetupError as error:
                if not recorder.skips_broken:
                    raise
                recorder.leave_out(entrant, "broken", str(error))
        if not recorder.skips_broken:  # otherwise it forfeits, as in an unbroken run
            roster.greet(roster.launches)
    except SetupError as error:
        if run.kind == "league":
            error.add_note("With --skip-broken, the league goes on for the others.")
        raise
    if run.pairs:
        observer.note(f"Going on with {run.name!r}, which has {2 * run.pairs:,} games.")
    return recorder


def finder_for(
    run: Run, entrants: Sequence[Entrant], settings: Settings, observer: Observer
) -> Finder:
    """A finder that takes a stored run's hand-ins for such, wherever the store has moved to."""
    names = (parse_name(entrant.text) for entrant in entrants if entrant.hand_in)
    paths = (Path(os.path.expanduser(name.target)) for name in names if name.form == "path")
    folders = {*run.findings.get("entries_in", ()), *(os.path.realpath(p.parent) for p in paths)}
    return Finder(observer.warn, settings.confines(False), folders)


def most_pairs(bots: Sequence[Program], settings: Settings) -> int:
    if any(bot.launch.invitation for bot in bots):
        return 1  # there is only one of that bot
    return pairs_in(settings.most_games) * math.comb(len(bots), 2)


def _resume_command(recorder: Recorder) -> str:
    run, texts = recorder.run, [entrant.text for entrant in recorder.entrants]
    if run.kind == "gate":  # it may be a release
        return f"the same command, with {shlex.join(['--name', run.name])}"
    words = ["match", *texts] if run.kind == "match" else ["league"]
    passing = recorder.roster.settings.passing_words()
    return shlex.join(["arena", *words, "--name", run.name, *passing])


def require_same_settings(db: Database, run: Run, kind: str, given: Mapping[str, Any]) -> None:
    """A flag that is not given keeps its stored value."""
    if run.kind != kind:
        raise Invalid(f"{run.name!r} is the name of a {run.kind}. Choose another --name.")
    stored = {**Settings().kept(), **run.settings, "seed": run.seed}
    for key, value in given.items():
        if key in PROTECTIONS and stored[key] is None and value is False:
            continue  # for this command alone
        if key in PROTECTIONS and value != stored[key]:
            flag = PROTECTIONS[key][not value]
            raise differs(run, f"{flag} is given, but was not given")
        if key not in _FREE and json.loads(json.dumps(value)) != stored.get(key):
            flag = "--set" if key == "overrides" else f"--{key.replace('_', '-')}"
            was = "another" if key == "seed" and run.secret else _shown(stored.get(key))
            raise differs(run, f"{flag} is {_shown(value)}, but was {was}")
    if flags := [key for key in ("rules", "setups") if key in given]:
        now = {**stored, **given}
        if runs.dump_suite(find_suite(now["setups"], now["rules"])) != runs.dump_suite(
            runs.kept_suite(db, run)
        ):
            renamed = [key for key in flags if given[key] != stored[key]]
            named = " or ".join(f"--{key} {given[key]}" for key in renamed or flags)
            raise differs(run, f"{named} is not what it was played with")


def same_bots(
    run: Run,
    entrants: Sequence[Entrant],
    typed: Sequence[str],
    finder: Finder,
    warn: Callable[[str], None],
) -> list[Program]:
    """The run's bots as they were when it began, under the names `typed` now, if any."""
    left_out = {one["bot"] for one in run.findings["left_out"]}
    # Release 0.2.0 named an entrant's folder by the script in it.
    stored = [*left_out, *(entrant.text for entrant in entrants)]
    scripts = {os.path.dirname(text): text for text in stored if text.endswith(".py")}
    texts = [text if text in stored else scripts.get(text, text) for text in typed]
    texts = [text for text in texts if text not in left_out] or [one.text for one in entrants]
    if len(texts) != len(entrants):
        odd = sorted(set(texts) ^ {entrant.text for entrant in entrants})
        raise differs(run, f"it has {len(entrants)} bots, not {len(texts)} ({', '.join(odd)})")
    bots = []
    for entrant, text in zip(entrants, texts, strict=True):
        bot = _same_bot(run, entrant, text, finder, warn)
        # A hash may name a bot of one's own and also a hand-in with the same files.
        in_entries = bot.hand_in and parse_name(text).form == "path"
        bots.append(bot.as_hand_in(entrant.hand_in or in_entries))
    return bots


def _same_bot(
    run: Run, entrant: Entrant, text: str, finder: Finder, warn: Callable[[str], None]
) -> Program:
    frozen = find_frozen(entrant.content) if run.kind == "league" and text == entrant.text else None
    try:
        bot = finder.find(text)
    except SetupError:
        if not frozen:
            raise
    else:
        if bot.built_in and text == entrant.text:  # the name may mean a newer version by now
            bot = finder.installed_version(bot, entrant.content) or bot
        same_options = parse_name(entrant.text).options == parse_name(text).options
        if bot.identity == entrant.content and same_options:
            return replace(bot, own=False)  # the run has games of this very snapshot
        if text != entrant.text:
            raise differs(run, f"its bots have {entrant.text} where this command has {text}")
        # After an edit, its author would take the results for the new code's.
        edited = frozen and _code(frozen) != _code(bot.source)
        if not frozen or (edited and not run.settings.get("skip_broken")):
            raise differs(run, f"the files of {entrant.label} ({text}) have changed since")
    warn(f"the files of {entrant.label} have changed, so it plays from a copy of them as it began")
    return replace(from_source(frozen), name=entrant.name, text=text, content=entrant.content)


def _code(source: Source) -> str:
    return replace(source, files=tuple(filter(is_code, source.files))).content()


def differs(run: Run, difference: str) -> SetupError:
    return Invalid(
        f"the {run.kind} {run.name!r} cannot go on: {difference}. "
        "Put that back, or choose another --name."
    )


def _shown(value: object) -> str:
    if isinstance(value, list | tuple):
        return " ".join(map(str, value)) or "not given"
    return (
        "not given" if value is None or value is False else "given" if value is True else str(value)
    )
