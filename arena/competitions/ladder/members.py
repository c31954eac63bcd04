"""Opens a ladder, and adds and removes the bots that the user names."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from arena.catalog.finder import is_hand_in, with_revisions
from arena.catalog.frozen import freeze, frozen_name, require_files
from arena.catalog.names import parse_name, unique_label, with_options
from arena.catalog.plugins import versioned
from arena.catalog.programs import Program
from arena.competitions.ladder.histories import HISTORIES
from arena.competitions.ladder.settings import LadderSettings
from arena.competitions.ladder.versions import changing
from arena.errors import Invalid, NotFound
from arena.execution.context import Context
from arena.execution.roster import Roster
from arena.runs.opening import create_run, guard_seed
from arena.runs.sameness import changes_to, require_same_settings
from arena.setups.choice import find_suite
from arena.setups.suite import Suite
from arena.store import runs
from arena.store.database import Store
from arena.store.entrants import Entrant, Status, find_entrant, list_entrants, save_entrant
from arena.store.runs import Run
from arena.store.suites import kept_suite
from arena.submissions.entries import find_field
from arena.submissions.finder import EntriesFinder
from arena.submissions.trial import try_bots


def get_ladder(store: Store, name: str) -> Run:
    """Return the ladder with this name. Raises `NotFound`."""
    run = runs.find_run(store, name)
    if not run or run.kind != "ladder":
        raise NotFound(
            f"there is no ladder named {name!r}. "
            "`arena ladder add BOT` or `arena ladder sync FOLDER` makes one."
        )
    return run


def conditions_of(store: Store, asked: LadderSettings) -> tuple[LadderSettings, Suite]:
    """Return the settings and the suite of the stored ladder, or else of the one to be made."""
    if not (run := runs.find_run(store, asked.name)):
        return asked, find_suite(asked.setups, asked.rules)
    require_same_settings(store, run, asked)
    return asked.over(run.settings), kept_suite(store, run)


def ensure_ladder(store: Store, asked: LadderSettings, suite: Suite) -> Run:
    """Return the ladder, after making it unless another command has. Call it in a transaction."""
    if run := runs.find_run(store, asked.name):
        require_same_settings(store, run, asked)
        keep_changes(store, run, asked)
        return runs.get_run(store, run.name)
    return create_run(store, asked, suite, [])


def keep_changes(store: Store, run: Run, asked: LadderSettings) -> None:
    """Store the settings that replace the ladder's. Hand-ins that failed get another trial."""
    if changes := changes_to(run, asked):
        with changing(store, run.name) as (stored, versions):
            stored.settings.update(changes)
            versions.forget_failures()


def frozen_text(store: Store, bot: Program) -> str:
    """Freeze the bot, unless it is built in. Return what names that version, with its options."""
    if bot.spec and bot.built_in and not bot.frozen:
        name = versioned(bot.spec)
    else:
        name = frozen_name(
            bot.name or "bot", bot.content if bot.frozen else freeze(store, bot.source)
        )
    return with_options(name, parse_name(bot.text).options)


def add_bots(context: Context, texts: Sequence[str], asked: LadderSettings) -> list[Entrant]:
    """Put bots on the ladder, which the first makes. Each must start, and is then frozen."""
    store = context.store.create()
    settings, suite = conditions_of(store, asked)
    field = find_field(store, texts, context.observer.warn)
    if field.names:
        raise Invalid(
            "a download goes on a ladder with `arena ladder sync`, which knows its people"
        )
    finder = EntriesFinder(context, settings, field.folders)
    bots = [replace(finder.find(text), home=None) for text in with_revisions(field.bots)]
    for bot in bots:
        require_files(bot.source)
    # A bot may first reach for a file in a game, and a ladder's copy can take none.
    try_bots(context, [bot for bot in bots if bot.own and bot.source.lacks], suite, settings)
    with Roster(context, settings, len(bots)) as roster:
        entrants = roster.enrol(bots, suite)
    frozen = [frozen_text(store, bot) for bot in bots]
    with store.transaction():
        run = ensure_ladder(store, asked, suite)
        guard_seed(store, run, settings, entrants)
        return [
            _join(store, run, replace(entrant, text=text, origin=_origin(entrant)))
            for text, entrant in zip(frozen, entrants, strict=True)
        ]


def _origin(entrant: Entrant) -> str:
    name = parse_name(entrant.text)
    if name.form != "path":
        return entrant.text
    folder, last = os.path.split(os.path.abspath(os.path.expanduser(name.target)))
    return os.path.join(os.path.realpath(folder), last)


def _join(store: Store, run: Run, newcomer: Entrant) -> Entrant:
    entrants, histories = list_entrants(store, run), HISTORIES.read(store, run)
    handed_in = {slot for history in histories for slot in history.slots}
    for entrant in entrants:
        if (entrant.content, entrant.options) == (newcomer.content, newcomer.options):
            if entrant.active:
                raise Invalid(f"this very bot is on the ladder already, as {entrant.label}")
            if entrant.slot not in handed_in:  # which of those plays is for a sync to say
                newcomer = replace(entrant, status=Status.ACTIVE, reason="")
                break
    else:
        taken = [bot.label for bot in entrants] + [history.label for history in histories]
        label = unique_label(newcomer.label, taken)
        newcomer = replace(newcomer, slot=len(entrants), label=label, joined=runs.now())
    save_entrant(store, run, newcomer)
    return newcomer


def trust_added(store: Store, path: Path) -> list[str]:
    """Make one's own the bots that `ladder add` took from a trusted path. List their ladders."""
    real, changed = os.path.realpath(path), []
    for run in (run for run in runs.list_runs(store) if run.kind == "ladder"):
        with changing(store, run.name) as (_, versions):
            synced = {slot for history in versions.histories.values() for slot in history.slots}
            for bot in versions.entrants:
                from_there = real in (bot.origin, os.path.dirname(bot.origin))
                added = bot.hand_in and from_there and bot.slot not in synced
                if added and not is_hand_in(store, bot.origin):
                    bot.hand_in = False
                    changed.append(run.name)
    return list(dict.fromkeys(changed))


def remove_bots(store: Store, name: str, labels: Sequence[str]) -> None:
    """Take bots off the ladder. Their games stay, as evidence about the others."""
    with store.transaction():
        run = get_ladder(store, name)
        entrants = list_entrants(store, run)
        for label in labels:
            entrant = find_entrant(entrants, label)
            if not entrant.active:
                raise Invalid(f"{label} is off the ladder already")
            save_entrant(store, run, replace(entrant, status=Status.REMOVED))
