"""Makes a final of the top of another run: the same versions, labels, options and conditions."""

from dataclasses import replace
from itertools import groupby

from arena.catalog.finder import Finder
from arena.catalog.frozen import find_frozen, frozen_name
from arena.catalog.names import parse_name, with_options
from arena.competitions import result_of
from arena.competitions.final.seeding import SEEDINGS, draw_seeding
from arena.competitions.final.settings import FinalSettings
from arena.competitions.league import MAX_BOTS, LeagueResult
from arena.errors import Invalid, NotFound, SetupError
from arena.execution.context import Context
from arena.referee.protocol import require_features
from arena.runs.opening import ENTRY_FOLDERS, create_run, finder_for
from arena.runs.ranks import yardstick_slots
from arena.settings.shared import Settings
from arena.setups.choice import find_suite
from arena.setups.suite import Suite
from arena.store import runs
from arena.store.database import Store
from arena.store.entrants import Entrant, list_entrants
from arena.store.members import MEMBERS
from arena.store.runs import Run
from arena.store.suites import kept_suite, suite_hash
from arena.system import command_line


def create_from(context: Context, source_name: str, asked: FinalSettings) -> Run:
    """Store a final of the best bots of a league or a ladder, with no games yet."""
    store, source = context.store, runs.get_run(context.store, source_name)
    if source.kind not in ("league", "final", "ladder"):
        raise Invalid(f"--from needs a league or a ladder, and {source.name!r} is neither")
    before = Settings.model_validate(source.settings)
    settings = _inheriting(before, asked)
    suite, finder = _suite(store, source, before, asked), finder_for(context, source, settings)
    groups = _top(store, source, settings.top)
    played = (_as_it_played(entrant, finder) for group in groups for entrant in group)
    entrants = [replace(entrant, slot=slot) for slot, entrant in enumerate(played)]
    for entrant in entrants:
        require_features(entrant, suite.mechanics)
    with store.create().transaction():
        run = create_run(store, settings, suite, entrants)
        ENTRY_FOLDERS.write(store, run, ENTRY_FOLDERS.read(store, source))
        labels = {entrant.label for entrant in entrants}
        MEMBERS.write(store, run, [m for m in MEMBERS.read(store, source) if m.entrant in labels])
        slots = iter(range(len(entrants)))
        level = [[next(slots) for _ in group] for group in groups]
        finalists = min(settings.top or len(entrants), len(entrants))
        SEEDINGS.write(store, run, [draw_seeding(run, level, finalists)])
    return run


def _inheriting(before: Settings, asked: FinalSettings) -> FinalSettings:
    inherited = before.conditions()
    if asked.turn_ms == 0:
        inherited.pop("bank_ms", None)
    if asked.sandbox is False:
        inherited.pop("hide_built_ins", None)
    if asked.hide_built_ins and before.sandbox is False:
        del inherited["sandbox"]
    return asked.over(inherited)


def _suite(store: Store, source: Run, before: Settings, asked: FinalSettings) -> Suite:
    kept, named = kept_suite(store, source), {"rules", "setups"} & asked.model_fields_set
    if not named:
        return kept
    if len(named) == 1:  # the other is read again, from a file that may have changed
        try:
            unchanged = suite_hash(find_suite(before.setups, before.rules)) == suite_hash(kept)
        except SetupError:
            unchanged = False
        if not unchanged:
            raise Invalid(
                f"the files of the rules or setups of {source.name!r} have changed or are gone. "
                "Give both --rules and --setups, or neither."
            )
    now = _inheriting(before, asked)
    return find_suite(now.setups, now.rules)


def _top(store: Store, source: Run, top: int | None) -> list[list[Entrant]]:
    """Return the bots of each rank, the best first. The last is whole, even if it is too many."""
    with store.transaction(write=False):  # a ladder may be taking up a new version meanwhile
        result, stored = result_of(store, source.name, forfeits=False), list_entrants(store, source)
    assert isinstance(result, LeagueResult)
    if source.kind != "ladder" and not result.finished:
        command = command_line(["arena", "league", "--name", source.name])
        raise Invalid(f"{source.name!r} is not finished, so its places are open: {command}")
    yardsticks = yardstick_slots(stored)
    rivals = {bot.label: bot for bot in stored if bot.active and bot.slot not in yardsticks}
    rows = [row for row in result.standings if row.bot in rivals]
    if len(rows) < 2:
        why = ". A yardstick has none." if yardsticks else ""
        raise Invalid(
            f"the final needs 2 bots, but {source.name!r} has {len(rows)} with a place{why}"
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
    """Return the entrant named as that very version, whatever becomes of its files."""
    name = parse_name(entrant.text)
    if find_frozen(finder.store, entrant.content):
        if name.form == "name" and "@" in name.target:
            return entrant
        text = with_options(frozen_name(entrant.name, entrant.content), name.options)
        return replace(entrant, text=text)
    lost = (
        f"{entrant.label} cannot play as the version that earned its place: it has no frozen copy"
    )
    try:
        bot = finder.as_stored(entrant)
    except SetupError as error:
        raise NotFound(f"{lost}, and {error}") from None
    if bot.identity != entrant.content:
        raise Invalid(f"{lost}, and {entrant.text} has changed since")
    return entrant
