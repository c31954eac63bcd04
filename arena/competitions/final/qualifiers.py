"""Makes a final of the top of another run: the same versions, labels, options and conditions."""

import shlex
from collections.abc import Mapping
from dataclasses import replace
from itertools import groupby
from typing import Any

from arena.catalog.finder import Finder
from arena.catalog.frozen import find_frozen, frozen_name
from arena.catalog.names import parse_name, with_options
from arena.competitions.final.seeding import draw_seeding, keep_seeding
from arena.errors import Invalid, SetupError
from arena.observer import Observer
from arena.referee.protocol import require_features
from arena.runs.opening import create_run, finder_for
from arena.runs.ranks import yardstick_slots
from arena.runs.results import LeagueResult, result_of
from arena.settings.shared import MAX_BOTS, FinalSettings
from arena.setups.suite import Suite, find_suite
from arena.store import runs
from arena.store.database import Database, transaction
from arena.store.runs import Entrant, Run

_INHERITED = (
    *("rules", "setups", "turn_ms", "bank_ms", "startup_ms", "transport"),
    *("sandbox", "hide_built_ins", "memory_mb"),
)


def create_from(db: Database, given: Mapping[str, Any], observer: Observer) -> Run:
    """The stored final, with its entrants and no games."""
    source = runs.get_run(db, given["from_run"])
    if source.kind not in ("league", "ladder"):
        raise Invalid(f"--from needs a league or a ladder, and {source.name!r} is neither")
    settings, suite = _settings(source, given), _suite(db, source, given)
    entries_in = source.findings.get("entries_in", [])
    finder = finder_for(source, runs.list_entrants(db, source), settings, observer)
    groups = _top(db, source, settings.top)
    entrants = [_as_it_played(one, finder) for group in groups for one in group]
    for entrant in entrants:
        require_features(entrant, suite.mechanics)
    with transaction(db):
        run = create_run(db, settings.kind, settings, suite, entrants)
        run.findings |= {"left_out": [], "entries_in": entries_in}
        slots = iter(range(len(entrants)))
        level = [[next(slots) for _ in group] for group in groups]
        keep_seeding(run, draw_seeding(run, level, settings.top or len(entrants)))
        runs.save_run(db, run)
        for slot, entrant in enumerate(entrants):
            runs.save_entrant(db, run, replace(entrant, slot=slot))
    return run


def _settings(source: Run, given: Mapping[str, Any]) -> FinalSettings:
    inherited = {key: source.settings[key] for key in _INHERITED if key in source.settings}
    if given.get("turn_ms") == 0:
        inherited.pop("bank_ms", None)
    if given.get("sandbox") is False:
        inherited.pop("hide_built_ins", None)
    if given.get("hide_built_ins") and inherited.get("sandbox") is False:
        del inherited["sandbox"]
    return FinalSettings.of(inherited, given)


def _suite(db: Database, source: Run, given: Mapping[str, Any]) -> Suite:
    kept, before = runs.kept_suite(db, source), source.settings
    named = {"rules", "setups"} & given.keys()
    if not named:
        return kept
    if len(named) == 1:  # the other is read again, from a file that may have changed
        try:
            then = runs.dump_suite(find_suite(before["setups"], before["rules"]))
        except SetupError:
            then = None
        if then != runs.dump_suite(kept):
            raise Invalid(
                f"the files of the rules or setups of {source.name!r} have changed or are gone. "
                "Give both --rules and --setups, or neither."
            )
    now = {**before, **given}
    return find_suite(now["setups"], now["rules"])


def _top(db: Database, source: Run, top: int | None) -> list[list[Entrant]]:
    """The bots of each rank, the best first. The last rank is whole, even if it is too many."""
    with transaction(db, write=False):  # a ladder may be taking up a new version meanwhile
        result, stored = result_of(db, source, forfeits=False), runs.list_entrants(db, source)
    assert isinstance(result, LeagueResult)
    if source.kind == "league" and not result.finished:
        command = shlex.join(["arena", "league", "--name", source.name])
        raise Invalid(f"{source.name!r} is not finished, so its places are open: {command}")
    yardsticks = yardstick_slots(stored)
    rivals = {
        one.label: one for one in stored if one.status == "active" and one.slot not in yardsticks
    }
    rows = [row for row in result.standings if row.bot in rivals]
    if len(rows) < (top or 2):
        why = ". A yardstick has none." if yardsticks else ""
        raise Invalid(
            f"the final needs {top or 2} bots, "
            f"but {source.name!r} has {len(rows)} with a place{why}"
        )
    # Such a bot's rating is a guess, or its last version's, and it may belong in the top.
    if unplayed := ", ".join(row.bot for row in rows if row.rank is None):
        raise Invalid(
            f"{unplayed} played no game in {source.name!r}, and so earned no place. "
            "Play more of it first."
        )
    last = rows[:top][-1].rank
    rows = [row for place, row in enumerate(rows) if not top or place < top or row.rank == last]
    if len(rows) > MAX_BOTS:
        raise Invalid(f"a final may have {MAX_BOTS} bots, not {len(rows)}: give a lower --top")
    return [[rivals[row.bot] for row in level] for _, level in groupby(rows, lambda row: row.rank)]


def _as_it_played(entrant: Entrant, finder: Finder) -> Entrant:
    """Named so that it is that version, whatever becomes of the original files."""
    name = parse_name(entrant.text)
    if find_frozen(entrant.content):
        if name.form == "name" and "@" in name.target:
            return entrant
        text = with_options(frozen_name(entrant.name, entrant.content), name.options)
        return replace(entrant, text=text)
    lost = (
        f"{entrant.label} cannot play as the version that earned its place: it has no frozen copy"
    )
    try:
        bot = finder.find(entrant.text)
    except SetupError as error:
        raise Invalid(f"{lost}, and {error}") from None
    if bot.identity != entrant.content and not finder.installed_version(bot, entrant.content):
        raise Invalid(f"{lost}, and {entrant.text} has changed since")
    return entrant
