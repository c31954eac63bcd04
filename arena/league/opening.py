"""Begins a stored run, or takes up the one that has its name."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from arena.catalog.finder import Finder, Found
from arena.errors import SetupError
from arena.formats.suite_files import find_suite
from arena.league.observer import Observer
from arena.league.pairs import Entrant
from arena.league.recorder import Recorder
from arena.league.resuming import keep_suite, kept_suite, require_same_bots, require_same_settings
from arena.league.settings import PASSING, Settings, draw_seed
from arena.league.stage import OnBroken, Stage, refuse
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
    bots = _find(plan.bots or plan.default_bots, observer, on_broken)
    bots = [replace(bot, name=plan.names.get(bot.text, bot.name)) for bot in bots]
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
        runs.save_run(db, run)
        for entrant in entrants:
            runs.save_entry(db, run, entrant.entry)
    return Recorder(db, run, suite, entrants, stage)


def _resume(
    db: Database, run: runs.Run, plan: Plan, observer: Observer, stack: ExitStack
) -> Recorder:
    require_same_settings(db, run, plan.kind, plan.given)
    flags = {**run.settings, **plan.given}
    settings = Settings.among(flags, besides=run.settings)
    entries = runs.list_entries(db, run)
    left_out = {one["bot"] for one in run.findings["left_out"]}
    texts = [text for text in plan.bots if text not in left_out] or [one.text for one in entries]
    if left_out:
        observer.note("Bots that were left out stay out, even if mended: that takes a new --name.")
    bots = _find(texts, observer, refuse)
    require_same_bots(run, entries, bots)
    stage = stack.enter_context(Stage(settings, observer, _most_pairs(bots, flags)))
    entrants = [Entrant(entry, stage.ticket(bot)) for entry, bot in zip(entries, bots, strict=True)]
    stage.require_running([one.ticket for one in entrants if one.entry.status == "active"])
    observer.note(f"Going on with {run.name!r}, which has {2 * run.pairs:,} games.")
    return Recorder(db, run, kept_suite(db, run), entrants, stage)


def _find(texts: Sequence[str], observer: Observer, on_broken: OnBroken) -> list[Found]:
    finder, found = Finder(observer.warn), []
    for text in texts:
        try:
            found.append(finder.find(text))
        except SetupError as error:
            on_broken(text, error)
    return found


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
