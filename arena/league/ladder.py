"""A standing ladder, which bots join and leave at any time."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from arena.catalog.fields import entry_folders, expand
from arena.catalog.finder import Finder
from arena.catalog.frozen import freeze, frozen_name
from arena.catalog.labels import unique_label
from arena.catalog.names import parse_name, with_options
from arena.errors import SetupError
from arena.formats.suite_files import find_suite
from arena.game.dice import derive_seed
from arena.league.observer import Observer
from arena.league.pairs import Entrant, Pair, Ticket
from arena.league.recorder import Recorder
from arena.league.resuming import keep_suite, kept_suite, require_same_settings
from arena.league.settings import SHARED, Settings, draw_seed, pairs_in
from arena.league.stage import Stage
from arena.league.summaries import Summary, sidelined, summarise
from arena.store import runs
from arena.store.database import Database, open_store, transaction
from arena.store.pairs import next_pair
from arena.store.runs import Entry, Run
from arena.store.totals import sum_pairs

_BATCH = 8  # pairs chosen at a time
_Planned = tuple[int, int, int]  # the number of a pair, and the slots of its bots


def add_bots(
    name: str, texts: Sequence[str], given: Mapping[str, Any], observer: Observer
) -> list[Entry]:
    """Each bot is frozen, and it is the frozen copy that must start. The first makes the ladder."""
    with open_store(create=True) as db:
        if run := runs.find_run(db, name):
            _require_same(db, run, given)
        settings = Settings.among({**_shared(run), **given})
        suite = kept_suite(db, run) if run else find_suite(settings.setups, settings.rules)
        finder, frozen = Finder(observer.warn, settings.sandbox, entry_folders(texts)), []
        for bot in (finder.find(one) for text in texts for one in expand(text, observer.warn)):
            text = frozen_name(bot.name or "bot", freeze(bot.source, observer.warn))
            copy = finder.find(with_options(text, parse_name(bot.text).options))
            defaults = {**copy.defaults, **bot.defaults}
            source = replace(copy.source, withheld=bot.source.withheld)
            named = replace(copy, source=source, name=bot.name, text=bot.text, defaults=defaults)
            frozen.append((copy.text, named))
        with Stage(settings, observer, len(frozen)) as stage:
            entrants = stage.enrol([bot for _, bot in frozen])
        with transaction(db):
            if not (run := runs.find_run(db, name)):
                kept = {**settings.kept(), "suite": keep_suite(db, suite), "skip_broken": True}
                seed = draw_seed() if settings.seed is None else settings.seed
                run = runs.create_run(db, name, "ladder", seed, kept | {"overrides": []})
                run.findings["secret"] = settings.sandbox and settings.seed is None
                runs.save_run(db, run)
            return [
                _join(db, run, replace(entrant.entry, text=text))
                for (text, _), entrant in zip(frozen, entrants, strict=True)
            ]


def _join(db: Database, run: Run, newcomer: Entry) -> Entry:
    entries = runs.list_entries(db, run)
    for entry in entries:
        if (entry.content, entry.options) == (newcomer.content, newcomer.options):
            if entry.status == "active":
                raise SetupError(f"this very bot is on the ladder already, as {entry.label}")
            newcomer = replace(entry, status="active", reason="")
            break
    else:
        label = unique_label(newcomer.label, {entry.label for entry in entries})
        newcomer = replace(newcomer, slot=len(entries), label=label)
    runs.save_entry(db, run, newcomer)
    return newcomer


def remove_bots(name: str, labels: Sequence[str]) -> None:
    """Their games stay, as evidence about the others."""
    with _open_ladder(name) as (db, run), transaction(db):
        entries = runs.list_entries(db, run)
        for label in labels:
            entry = runs.find_entry(entries, label)
            if entry.status != "active":
                raise SetupError(f"{label} is off the ladder already")
            runs.save_entry(db, run, replace(entry, status="removed"))


def show_ladder(name: str) -> Summary:
    with _open_ladder(name) as (db, run):
        return summarise(db, run)


def run_ladder(name: str, games: int, given: Mapping[str, Any], observer: Observer) -> Summary:
    pairs = pairs_in(games)
    with _open_ladder(name) as (db, run), runs.hold(run):
        _require_same(db, run, given)
        with Stage(Settings.among({**_shared(run), **given}), observer, pairs) as stage:
            try:
                absent = _climb(Recorder(db, run, kept_suite(db, run), [], stage), pairs)
            except KeyboardInterrupt as error:
                error.add_note("Finished pairs are stored. `arena ladder run` plays more.")
                raise
        summary = summarise(db, run)
        return summary | {"left_out": [*summary["left_out"], *absent]}


def _climb(recorder: Recorder, pairs: int) -> list[dict[str, str]]:
    """Returns the bots that could not be made ready, which sit this command out."""
    db, run, stage = recorder.db, recorder.run, recorder.stage
    evidence, finder = sum_pairs(db, run).evidence, Finder(stage.observer.warn)
    tickets: dict[int, Ticket] = {}
    absent: dict[int, dict[str, str]] = {}
    played = 0
    while played < pairs:
        entries = runs.list_entries(db, run)  # bots may join and leave while the ladder runs
        active = {entry.slot: entry for entry in entries if entry.status == "active"}
        for slot in sorted(active.keys() - tickets.keys() - absent.keys()):
            try:
                tickets[slot] = stage.ready_ticket(finder.find(active[slot].text))
            except SetupError as error:
                absent[slot] = {"bot": active[slot].label, "reason": str(error)}
                stage.observer.warn(f"{active[slot].label} cannot play this time: {error}")
        entrants = {s: Entrant(one, tickets[s]) for s, one in active.items() if s not in absent}
        if len(entrants) < 2:
            raise SetupError("a ladder needs two bots to play: add them with `arena ladder add`")
        group = _rest_of_group(recorder, entrants) or _new_group(
            recorder, entries, entrants, evidence
        )
        batch = [
            [_pair(recorder, number, entrants[first], entrants[second])]
            for number, first, second in group[: pairs - played]
        ]
        for pair in recorder.play(batch):
            played += 1
            stage.observer.progress(2 * played, 2 * pairs)
            if pair.evidence is not None:
                evidence[pair.first, pair.second][pair.evidence] += 1
    recorder.finish()
    return list(absent.values())


def _rest_of_group(recorder: Recorder, playing: Collection[int]) -> list[_Planned]:
    """What a command that stopped had still to play, unless a bot has joined since."""
    kept, start = recorder.run.findings.get("group"), next_pair(recorder.db, recorder.run)
    if not kept or not set(playing) <= set(kept["playing"]):
        return []
    return [
        (number, first, second)
        for number, first, second in kept["pairs"]
        if number >= start and first in playing and second in playing
    ]


def _new_group(
    recorder: Recorder,
    entries: Sequence[Entry],
    playing: Collection[int],
    evidence: Mapping[tuple[int, int], Sequence[int]],
) -> list[_Planned]:
    from arena.stats.matchmaking import choose_pairings

    db, run = recorder.db, recorder.run
    out, start = set(sidelined(entries)), next_pair(db, run)
    couples = choose_pairings(
        {key: counts for key, counts in evidence.items() if out.isdisjoint(key)},
        len(entries),
        list(playing),
        max(_BATCH, recorder.stage.pool.jobs),
        derive_seed(run.seed, "matchmaking", start),
    )
    group = [(number, *couple) for number, couple in enumerate(couples, start)]
    run.findings["group"] = {"playing": list(playing), "pairs": group}
    runs.save_run(db, run)
    return group


def _pair(recorder: Recorder, number: int, first: Entrant, second: Entrant) -> Pair:
    run = recorder.run
    # A seed for each pair, so that the command which repeats one gives no later one away.
    seed = derive_seed(run.seed, "pair", number)
    scenario, turn_ms = recorder.suite.scenario(seed, number), run.settings["turn_ms"] or None
    return Pair(number, first, second, scenario, seed, number, turn_ms)


@contextmanager
def _open_ladder(name: str) -> Iterator[tuple[Database, Run]]:
    with open_store() as db:
        run = runs.find_run(db, name)
        if not run or run.kind != "ladder":
            raise SetupError(
                f"there is no ladder named {name!r}. `arena ladder add BOT` makes one."
            )
        yield db, run


def _require_same(db: Database, run: Run, given: Mapping[str, Any]) -> None:
    require_same_settings(db, run, "ladder", {k: v for k, v in given.items() if k != "overrides"})


def _shared(run: Run | None) -> dict[str, Any]:
    return {key: value for key, value in run.settings.items() if key in SHARED} if run else {}
