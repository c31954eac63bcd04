"""Opens a ladder, and adds and removes the bots that the user names."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from arena.catalog.finder import Finder, with_revisions
from arena.catalog.frozen import freeze, frozen_name, require_files
from arena.catalog.names import parse_name, unique_label, with_options
from arena.catalog.programs import Program
from arena.competitions.ladder.histories import histories_of
from arena.errors import Invalid, NotFound
from arena.execution.roster import Roster
from arena.observer import Observer
from arena.runs.opening import create_run, guard_seed, require_same_settings
from arena.runs.results import RunResult, result_of
from arena.settings.shared import LeagueSettings, Settings
from arena.setups.suite import Suite, find_suite
from arena.store import runs
from arena.store.database import Database, open_store, transaction
from arena.store.runs import Entrant, Run
from arena.submissions.entries import entry_folders, expand
from arena.submissions.trial import try_bots


@contextmanager
def open_ladder(name: str) -> Iterator[tuple[Database, Run]]:
    with open_store() as db:
        run = runs.find_run(db, name)
        if not run or run.kind != "ladder":
            raise NotFound(
                f"there is no ladder named {name!r}. "
                "`arena ladder add BOT` or `arena ladder sync FOLDER` makes one."
            )
        yield db, run


def ladder_settings(db: Database, run: Run | None, given: Mapping[str, Any]) -> Settings:
    if run:  # `--set` is for the bots that join
        require_same_settings(db, run, "ladder", {**given, "overrides": []})
    return LeagueSettings.of(run.settings if run else {}, given, {"skip_broken": True})


def ladder_suite(db: Database, run: Run | None, settings: Settings) -> Suite:
    return runs.kept_suite(db, run) if run else find_suite(settings.setups, settings.rules)


def found_or_made(db: Database, given: Mapping[str, Any], settings: Settings, suite: Suite) -> Run:
    """Within a transaction. Another command may have made the ladder since this one began."""
    if run := runs.find_run(db, given["name"]):
        require_same_settings(db, run, "ladder", {**given, "overrides": []})
        return run
    return create_run(db, "ladder", replace(settings, overrides=()), suite)


def frozen_text(bot: Program) -> str:
    """Freezes the bot, and returns what names that copy with the bot's options."""
    name = frozen_name(bot.name or "bot", freeze(bot.source))
    return with_options(name, parse_name(bot.text).options)


def add_bots(texts: Sequence[str], given: Mapping[str, Any], observer: Observer) -> list[Entrant]:
    """Each bot must start, and is then frozen. The first makes the ladder."""
    with open_store(create=True) as db:
        run = runs.find_run(db, given["name"])
        settings = ladder_settings(db, run, given)
        suite = ladder_suite(db, run, settings)
        finder = Finder(observer.warn, settings.confines(False), entry_folders(texts))
        field = with_revisions([one for text in texts for one in expand(text, observer.warn)])
        bots = [replace(finder.find(text), home=None) for text in field]
        for bot in bots:
            require_files(bot.source)
        # A bot may first reach for a file in a game, and a ladder's copy can take none.
        try_bots([bot for bot in bots if bot.own and bot.source.lacks], suite, settings, observer)
        with Roster(settings, observer, len(bots)) as roster:
            entrants = roster.enrol(bots, suite)
        frozen = list(map(frozen_text, bots))
        with transaction(db):
            run = found_or_made(db, given, settings, suite)
            guard_seed(run, settings, entrants)
            runs.save_run(db, run)
            return [
                _join(db, run, replace(entrant, text=text, origin=_origin(entrant)))
                for text, entrant in zip(frozen, entrants, strict=True)
            ]


def _origin(entrant: Entrant) -> str:
    name = parse_name(entrant.text)
    if name.form != "path":
        return entrant.text
    folder, last = os.path.split(os.path.abspath(os.path.expanduser(name.target)))
    return os.path.join(os.path.realpath(folder), last)


def _join(db: Database, run: Run, newcomer: Entrant) -> Entrant:
    entrants, histories = runs.list_entrants(db, run), histories_of(run).values()
    handed_in = {slot for history in histories for slot in history.slots}
    for entrant in entrants:
        if (entrant.content, entrant.options) == (newcomer.content, newcomer.options):
            if entrant.status == "active":
                raise Invalid(f"this very bot is on the ladder already, as {entrant.label}")
            if entrant.slot not in handed_in:  # which of those plays is for a sync to say
                newcomer = replace(entrant, status="active", reason="")
                break
    else:
        taken = [one.label for one in entrants] + [one.label for one in histories]
        label = unique_label(newcomer.label, taken)
        newcomer = replace(newcomer, slot=len(entrants), label=label, joined=runs.now())
    runs.save_entrant(db, run, newcomer)
    return newcomer


def remove_bots(name: str, labels: Sequence[str]) -> None:
    """Their games stay, as evidence about the others."""
    with open_ladder(name) as (db, run), transaction(db):
        entrants = runs.list_entrants(db, run)
        for label in labels:
            entrant = runs.find_entrant(entrants, label)
            if entrant.status != "active":
                raise Invalid(f"{label} is off the ladder already")
            runs.save_entrant(db, run, replace(entrant, status="removed"))


def show_ladder(name: str) -> RunResult:
    with open_ladder(name) as (db, run):
        return result_of(db, run)
