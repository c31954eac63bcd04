"""Begins a stored run, or takes up the one that has its name."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from arena.catalog.finder import Finder, Found
from arena.catalog.frozen import freeze, thaw
from arena.catalog.portability import is_portable
from arena.catalog.sources import Source
from arena.errors import SetupError
from arena.formats.suite_files import find_suite
from arena.league.observer import Observer
from arena.league.pairs import Entrant
from arena.league.recorder import Recorder
from arena.league.resuming import keep_suite, kept_suite, require_same_settings, same_bots
from arena.league.settings import PASSING, Settings, draw_seed
from arena.league.stage import Stage, refuse
from arena.league.tickets import CannotStartError
from arena.store import runs
from arena.store.database import Database, home, transaction


@dataclass(frozen=True, slots=True)
class Plan:
    """A run as the user asked for it. `given` holds only the flags that they typed."""

    kind: str
    name: str | None
    bots: Sequence[str]  # with none, those of the stored run, or else `default_bots`
    given: Mapping[str, Any]
    defaults: Mapping[str, Any] = field(default_factory=dict)  # of the flags of this kind
    default_bots: Sequence[str] = ()
    names: Mapping[str, str] = field(default_factory=dict)  # for bots that go by another
    entries_in: Sequence[str] = ()  # the folders of entries that `bots` came from


@contextmanager
def open_run(db: Database, plan: Plan, observer: Observer) -> Iterator[Recorder]:
    stored = None if plan.name is None else runs.find_run(db, plan.name)
    with ExitStack() as stack:
        if stored:
            stack.enter_context(runs.hold(stored))
            recorder = _resume(db, stored, plan, observer, stack)
        else:
            recorder = _begin(db, plan, observer, stack)
            stack.enter_context(runs.hold(recorder.run))
        try:
            yield recorder
        except CannotStartError:
            if not stored:
                runs.delete_run(db, recorder.run)
            raise
        except BaseException as error:
            if not isinstance(error, SetupError):
                error.add_note(f"Finished pairs are stored. To go on: {_resume_command(recorder)}")
            raise


def _begin(db: Database, plan: Plan, observer: Observer, stack: ExitStack) -> Recorder:
    flags = {**plan.defaults, **plan.given}
    settings = Settings.among(flags, besides=plan.defaults)
    suite = find_suite(settings.setups, settings.rules)
    left_out: list[dict[str, str]] = []

    def leave_out(text: str, error: SetupError) -> None:
        left_out.append({"bot": text, "reason": str(error)})
        observer.warn(f"{text} is left out: {error}")

    on_broken = leave_out if flags.get("skip_broken") else refuse
    if plan.name and not plan.bots:  # perhaps a slip in the name of a run to go on with
        observer.note(f"{home()} has no run named {plan.name!r}: starting one of the references.")
    finder, bots = Finder(observer.warn, settings.sandbox, plan.entries_in), []
    for text in plan.bots or plan.default_bots:
        try:
            bot = finder.find(text)
            spare = _frozen(bot) if plan.kind == "league" else None
            bots.append(replace(bot, name=plan.names.get(text, bot.name), spare=spare))
        except SetupError as error:
            on_broken(text, error)
    stage = stack.enter_context(Stage(settings, observer, _most_pairs(bots, flags)))
    entrants = stage.enrol(bots, on_broken)
    if len(entrants) < 2:
        raise SetupError(f"a {plan.kind} needs at least two bots that can play")
    if flags.get("gauntlet") and entrants[0].entry.text != plan.bots[0]:
        raise SetupError(f"{plan.bots[0]} cannot play, so there is no gauntlet to run")
    with transaction(db):
        kept = {key: flags[key] for key in flags.keys() - PASSING} | settings.kept()
        seed = draw_seed() if settings.seed is None else settings.seed
        run = runs.create_run(
            db, plan.name, plan.kind, seed, kept | {"suite": keep_suite(db, suite)}
        )
        run.findings = {"left_out": left_out, "secret": settings.sandbox and settings.seed is None}
        run.findings["entries_in"] = plan.entries_in
        runs.save_run(db, run)
        for entrant in entrants:
            runs.save_entry(db, run, entrant.entry)
    return Recorder(db, run, suite, entrants, stage)


def _resume(
    db: Database, run: runs.Run, plan: Plan, observer: Observer, stack: ExitStack
) -> Recorder:
    require_same_settings(db, run, plan.kind, plan.given)
    if plan.given.get("skip_broken"):
        run.settings["skip_broken"] = True
    flags = {**run.settings, **plan.given}
    settings = Settings.among(flags, besides=run.settings)
    entries = runs.list_entries(db, run)
    if run.findings["left_out"]:
        observer.note("Bots that were left out stay out, even if mended: that takes a new --name.")
    finder = Finder(observer.warn, settings.sandbox, run.findings.get("entries_in", ()))
    bots = same_bots(run, entries, plan.bots, finder, observer.warn)
    stage = stack.enter_context(Stage(settings, observer, _most_pairs(bots, flags)))
    entrants: list[Entrant] = []
    recorder = Recorder(db, run, kept_suite(db, run), entrants, stage)
    try:
        for entry, bot in zip(entries, bots, strict=True):
            entrants.append(recorder.readmit(entry, bot))
        if not flags.get("skip_broken"):  # otherwise it forfeits, as in an unbroken run
            stage.require_running([one.ticket for one in entrants if one.entry.status == "active"])
    except SetupError as error:
        if run.kind == "league":
            error.add_note("With --skip-broken, the league goes on for the others.")
        raise
    observer.note(f"Going on with {run.name!r}, which has {2 * run.pairs:,} games.")
    return recorder


def _frozen(bot: Found) -> Source | None:
    """A league keeps a copy of each bot that it can, so that no change to one stops the rest."""
    if bot.built_in or bot.source.form == "command" or not is_portable(bot.source):
        return None
    return thaw(freeze(bot.source))


def _most_pairs(bots: Sequence[Found], flags: Mapping[str, Any]) -> int:
    if any(bot.launch.invitation for bot in bots):
        return 1  # there is only one of that bot
    games: int = flags.get("games") or flags["max_games"]
    return (games + 1) // 2 * (len(bots) * (len(bots) - 1) // 2)


def _resume_command(recorder: Recorder) -> str:
    run, texts = recorder.run, [entrant.entry.text for entrant in recorder.entrants]
    if run.kind == "gate":  # it may be a release
        return f"the same command, with {shlex.join(['--name', run.name])}"
    words = ["match", *texts] if run.kind == "match" else ["league"]
    return shlex.join(
        ["arena", *words, "--name", run.name, *recorder.stage.settings.passing_words()]
    )
