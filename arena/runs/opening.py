"""Begins a stored run, or takes up the one that has its name."""

import math
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from arena.catalog.finder import Finder, is_hand_in, with_revisions
from arena.catalog.frozen import freeze
from arena.catalog.names import parse_name
from arena.catalog.programs import Program
from arena.errors import BotFailed, Invalid, ReachedError, SetupError
from arena.execution.context import Context
from arena.execution.roster import Roster
from arena.referee.launch import CannotStartError
from arena.runs.recorder import Recorder
from arena.runs.results import LEFT_OUT, LeftOut
from arena.runs.sameness import changes_to, require_same_settings, same_bots
from arena.settings.shared import REFERENCES, Settings, draw_seed, pairs_in
from arena.setups.choice import find_suite
from arena.setups.suite import Suite
from arena.store import runs
from arena.store.database import Store
from arena.store.entrants import Entrant, Status, list_entrants, save_entrant
from arena.store.members import MEMBERS, Member
from arena.store.runs import Run, Secrecy
from arena.store.suites import keep_suite
from arena.store.tables import RunTable
from arena.submissions.finder import EntriesFinder


@dataclass(frozen=True, slots=True)
class RunRequest:
    """A run as the user asked for it."""

    settings: Settings  # a stored run must agree with those that were typed, and keeps the rest
    bots: Sequence[str]  # with none, those of the stored run, or else the references
    names: Mapping[str, str] = field(default_factory=dict)  # for bots that go by another
    entries_in: Sequence[str] = ()  # the folders of entries that `bots` came from
    passed_over: Sequence[LeftOut] = ()  # what else was in those
    gauntlet: bool = False  # so there is no run without the first bot
    finder: Finder | None = None  # that has taken snapshots for this command already
    members: Sequence[Member] = ()  # the people behind the hand-ins, by those `names`


@dataclass
class EntryFolder:
    """A folder from which a run took hand-ins, as a real path."""

    path: str


ENTRY_FOLDERS = RunTable("entry_folders", EntryFolder)


@contextmanager
def open_run(context: Context, request: RunRequest) -> Iterator[Recorder]:
    """Give a recorder for the new or stored run, which is finished unless the block raises."""
    store, request = context.store.create(), replace(request, bots=with_revisions(request.bots))
    stored = runs.find_run(store, request.settings.name)
    with ExitStack() as stack:
        if stored:
            stack.enter_context(runs.hold(store, stored))
            recorder = _resume(context, stored, request, stack)
        else:
            recorder = _begin(context, request, stack)
            stack.enter_context(runs.hold(store, recorder.run))
        try:
            yield recorder
        except (CannotStartError, ReachedError):
            if not stored:
                runs.delete_run(store, recorder.run)
            raise
        except BaseException as error:
            if not isinstance(error, SetupError):
                bots = [entrant.text for entrant in recorder.entrants]
                command = recorder.roster.settings.how_to_go_on(recorder.run.name, bots)
                error.add_note(f"Finished pairs are stored. To go on: {command}")
            raise
        recorder.finish()


def create_run(store: Store, settings: Settings, suite: Suite, entrants: Sequence[Entrant]) -> Run:
    """Store a new run of the settings' kind, with these entrants and no games."""
    seed = draw_seed() if settings.seed is None else settings.seed
    with store.create().transaction():
        run = runs.create_run(store, settings.name, settings.kind, seed, settings.stored_form())
        run.suite = keep_suite(store, suite)
        run.secrecy = Secrecy.DRAWN if settings.seed is None else Secrecy.TYPED
        guard_seed(store, run, settings, entrants)
        for entrant in entrants:
            save_entrant(store, run, entrant)
    return run


def guard_seed(store: Store, run: Run, settings: Settings, entrants: Sequence[Entrant]) -> None:
    """Store the run, with a drawn seed made secret if a bot that is not trusted plays."""
    untrusted = settings.confines(any(entrant.hand_in for entrant in entrants))
    if untrusted and run.secrecy is Secrecy.DRAWN:
        run.secrecy = Secrecy.FOR_GOOD if settings.endless else Secrecy.UNTIL_FINISHED
    runs.save_run(store, run)


def _begin(context: Context, request: RunRequest, stack: ExitStack) -> Recorder:
    store, observer, settings = context.store, context.observer, request.settings
    suite, left_out = find_suite(settings.setups, settings.rules), list(request.passed_over)

    def on_broken(text: str, error: SetupError) -> None:
        if not settings.skips_broken:
            if request.entries_in:
                error.add_note("With --skip-broken, the league goes on for the others.")
            raise error
        name = request.names.get(text, text)
        left_out.append(LeftOut(name, reason := str(error).replace(text, name)))
        observer.warn(f"{name} is left out: {reason}")
        if request.gauntlet and text == request.bots[0]:
            raise BotFailed(text, "cannot play, so there is no gauntlet to run")

    if (name := settings.name) and not request.bots:  # perhaps a slip in the name of a stored run
        observer.note(f"{store.root} has no run named {name!r}: starting one of the references.")
    finder, bots = request.finder or EntriesFinder(context, settings, request.entries_in), []
    for text in request.bots or REFERENCES:
        try:
            bot = finder.find(text)
            bots.append(replace(bot, name=request.names.get(text, bot.name)))
        except SetupError as error:
            on_broken(text, error)
    too_few = Invalid(f"a {runs.shown_kind(settings.kind)} needs at least two bots that can play")
    if len(bots) < 2:  # before any starts: a folder of entries may have been taken for one bot
        raise too_few
    if "memory_mb" in settings.conditions() and not any(
        settings.confines(bot.hand_in) for bot in bots
    ):
        observer.warn("--memory-mb limits nothing without --sandbox")
    roster = stack.enter_context(Roster(context, settings, most_pairs(bots, settings)))
    entrants = roster.enrol(bots, suite, on_broken)
    if len(entrants) < 2:
        raise too_few
    if settings.freezes_bots:
        _freeze_all(store, bots, entrants)
    with store.transaction():
        run = create_run(store, settings, suite, entrants)
        LEFT_OUT.write(store, run, left_out)
        ENTRY_FOLDERS.write(store, run, map(EntryFolder, request.entries_in))
        labels = {request.names.get(entrant.text): entrant.label for entrant in entrants}
        members = (replace(m, entrant=labels.get(m.entrant, m.entrant)) for m in request.members)
        MEMBERS.write(store, run, members)
    return Recorder(store, run, entrants, roster)


def _freeze_all(store: Store, bots: Sequence[Program], entrants: Sequence[Entrant]) -> None:
    playing = {entrant.text for entrant in entrants}
    for bot in bots:
        if bot.text in playing and not bot.built_in and bot.source.form != "command":
            freeze(store, bot.source)


def _resume(context: Context, run: Run, request: RunRequest, stack: ExitStack) -> Recorder:
    store, observer, asked = context.store, context.observer, request.settings
    require_same_settings(store, run, asked)
    settings, entrants = asked.over(run.settings), list_entrants(store, run)
    run.settings.update(changes_to(run, asked))
    if LEFT_OUT.read(store, run):
        observer.note("Bots that were left out stay out, even if mended: that takes a new --name.")
    finder = request.finder or finder_for(context, run, settings)
    bots = same_bots(context, run, settings, request.bots, finder)
    roster = stack.enter_context(Roster(context, settings, most_pairs(bots, settings)))
    roster.require_sandbox(bot.hand_in for bot in bots)
    recorder = Recorder(store, run, entrants, roster)
    try:
        for entrant in (entrant for entrant in entrants if entrant.active):
            try:
                roster.readmit(entrant.slot, bots[entrant.slot])
            except SetupError as error:
                if not settings.skips_broken:
                    raise
                recorder.leave_out(entrant, Status.BROKEN, str(error))
        if not settings.skips_broken:  # otherwise it forfeits, as in an unbroken run
            roster.greet(roster.launches)
    except SetupError as error:
        if "skip_broken" in settings.described():
            error.add_note("With --skip-broken, the league goes on for the others.")
        raise
    if run.pairs:
        observer.note(f"Going on with {run.name!r}, which has {2 * run.pairs:,} games.")
    return recorder


def finder_for(context: Context, run: Run, settings: Settings) -> Finder:
    """Return a finder that takes a stored run's hand-ins for such, wherever the store is now."""
    folders = {folder.path for folder in ENTRY_FOLDERS.read(context.store, run)}
    own = set()  # those very files have played with the user's rights, and keep their dice
    for entrant in list_entrants(context.store, run):
        name = parse_name(entrant.text)
        if not entrant.hand_in:
            own.add(name.target)
        # One that is a hand-in by itself, as a zip is, may lie beside the user's own bots.
        elif name.form == "path" and not is_hand_in(context.store, name.target):
            folders.add(os.path.realpath(Path(os.path.expanduser(name.target)).parent))
    return EntriesFinder(context, settings, folders, own)


def most_pairs(bots: Sequence[Program], settings: Settings) -> int:
    """Return how many pairs these bots could play at once, if there were workers enough."""
    if any(bot.launch.invitation for bot in bots):
        return 1  # there is only one of that bot
    return pairs_in(settings.most_games) * math.comb(len(bots), 2)
