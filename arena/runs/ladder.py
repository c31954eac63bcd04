"""A standing ladder, which bots join and leave at any time."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from arena.catalog.entries import entry_folders, expand
from arena.catalog.finder import Finder
from arena.catalog.frozen import freeze, frozen_name
from arena.catalog.names import parse_name, unique_label, with_options
from arena.errors import SetupError
from arena.game.dice import derive_seed
from arena.runs.observer import Observer
from arena.runs.opening import create_run, require_same_settings
from arena.runs.recorder import Recorder
from arena.runs.results import LeftOut, RunResult, left_out_slots, result_of
from arena.runs.roster import Roster
from arena.runs.schedule import Pair
from arena.runs.settings import LeagueSettings, Settings, pairs_in
from arena.setups.suite import find_suite
from arena.store import runs
from arena.store.database import Database, open_store, transaction
from arena.store.pairs import next_pair
from arena.store.runs import Entrant, Run
from arena.store.totals import sum_pairs

_GROUP = 8  # pairs chosen at a time
_Planned = tuple[int, int, int]  # the number of a pair, and the slots of its bots


def add_bots(texts: Sequence[str], given: Mapping[str, Any], observer: Observer) -> list[Entrant]:
    """Each bot is frozen, and it is the frozen copy that must start. The first makes the ladder."""
    with open_store(create=True) as db:
        run = runs.find_run(db, given["name"])
        settings = _settings(db, run, given)
        suite = runs.kept_suite(db, run) if run else find_suite(settings.setups, settings.rules)
        finder, frozen = Finder(observer.warn, settings.sandbox, entry_folders(texts)), []
        for bot in (finder.find(one) for text in texts for one in expand(text, observer.warn)):
            text = frozen_name(bot.name or "bot", freeze(bot.source, observer.warn))
            copy = finder.find(with_options(text, parse_name(bot.text).options))
            defaults = {**copy.defaults, **bot.defaults}
            source = replace(copy.source, withheld=bot.source.withheld)
            named = replace(copy, source=source, name=bot.name, text=bot.text, defaults=defaults)
            frozen.append((copy.text, named))
        with Roster(settings, observer, len(frozen)) as roster:
            entrants = roster.enrol([bot for _, bot in frozen], suite)
        with transaction(db):
            run = runs.find_run(db, given["name"])
            run = run or create_run(db, "ladder", replace(settings, overrides=()), suite)
            return [
                _join(db, run, replace(entrant, text=text))
                for (text, _), entrant in zip(frozen, entrants, strict=True)
            ]


def _settings(db: Database, run: Run | None, given: Mapping[str, Any]) -> Settings:
    if run:  # `--set` is for the bots that join
        require_same_settings(db, run, "ladder", {**given, "overrides": []})
    return LeagueSettings.of(run.settings if run else {}, given, {"skip_broken": True})


def _join(db: Database, run: Run, newcomer: Entrant) -> Entrant:
    entrants = runs.list_entrants(db, run)
    for entrant in entrants:
        if (entrant.content, entrant.options) == (newcomer.content, newcomer.options):
            if entrant.status == "active":
                raise SetupError(f"this very bot is on the ladder already, as {entrant.label}")
            newcomer = replace(entrant, status="active", reason="")
            break
    else:
        label = unique_label(newcomer.label, {entrant.label for entrant in entrants})
        newcomer = replace(newcomer, slot=len(entrants), label=label)
    runs.save_entrant(db, run, newcomer)
    return newcomer


def remove_bots(name: str, labels: Sequence[str]) -> None:
    """Their games stay, as evidence about the others."""
    with _open_ladder(name) as (db, run), transaction(db):
        entrants = runs.list_entrants(db, run)
        for label in labels:
            entrant = runs.find_entrant(entrants, label)
            if entrant.status != "active":
                raise SetupError(f"{label} is off the ladder already")
            runs.save_entrant(db, run, replace(entrant, status="removed"))


def show_ladder(name: str) -> RunResult:
    with _open_ladder(name) as (db, run):
        return result_of(db, run)


def run_ladder(games: int, given: Mapping[str, Any], observer: Observer) -> RunResult:
    pairs = pairs_in(games)
    with _open_ladder(given["name"]) as (db, run), runs.hold(run):
        with Roster(_settings(db, run, given), observer, pairs) as roster:
            try:
                absent = _play(Recorder(db, run, [], roster), pairs)
            except KeyboardInterrupt as error:
                error.add_note("Finished pairs are stored. `arena ladder run` plays more.")
                raise
        result = result_of(db, run)
        result.left_out += absent
        return result


def _play(recorder: Recorder, pairs: int) -> list[LeftOut]:
    """Returns the bots that could not be made ready, which sit this command out."""
    db, run, roster, observer = recorder.db, recorder.run, recorder.roster, recorder.observer
    evidence, finder = sum_pairs(db, run).evidence, Finder(observer.warn)
    absent: dict[int, LeftOut] = {}
    played = 0
    while played < pairs:
        entrants = runs.list_entrants(db, run)  # bots may join and leave while the ladder runs
        active = {one.slot for one in entrants if one.status == "active"}
        for slot in sorted(active - roster.launches.keys() - absent.keys()):
            try:
                roster.readmit(slot, finder.find(entrants[slot].text))
            except SetupError as error:
                absent[slot] = LeftOut(entrants[slot].label, str(error))
                observer.warn(f"{entrants[slot].label} cannot play this time: {error}")
        if len(playing := sorted(active - absent.keys())) < 2:
            raise SetupError("a ladder needs two bots to play: add them with `arena ladder add`")
        group = _rest_of_group(db, run, playing) or _new_group(
            recorder, entrants, playing, evidence
        )
        chunks = [
            [_pair(recorder, number, entrants[first], entrants[second])]
            for number, first, second in group[: pairs - played]
        ]
        for pair in recorder.play(chunks):
            played += 1
            observer.progress(2 * played, 2 * pairs)
            if pair.evidence is not None:
                evidence[pair.first, pair.second][pair.evidence] += 1
    recorder.finish()
    return list(absent.values())


def _rest_of_group(db: Database, run: Run, playing: list[int]) -> list[_Planned]:
    """What a command that stopped had still to play, unless a bot has joined since."""
    kept, start = run.findings.get("group"), next_pair(db, run)
    if not kept or not set(playing) <= set(kept["playing"]):
        return []
    return [one for one in kept["pairs"] if one[0] >= start and set(one[1:]) <= set(playing)]


def _new_group(
    recorder: Recorder,
    entrants: Sequence[Entrant],
    playing: list[int],
    evidence: Mapping[tuple[int, int], Sequence[int]],
) -> list[_Planned]:
    from arena.stats.matchmaking import choose_pairings

    db, run = recorder.db, recorder.run
    out, start = set(left_out_slots(entrants)), next_pair(db, run)
    couples = choose_pairings(
        {key: counts for key, counts in evidence.items() if out.isdisjoint(key)},
        len(entrants),
        playing,
        max(_GROUP, recorder.roster.pool.jobs),
        derive_seed(run.seed, "matchmaking", start),
    )
    group = [(number, *couple) for number, couple in enumerate(couples, start)]
    run.findings["group"] = {"playing": playing, "pairs": group}
    runs.save_run(db, run)
    return group


def _pair(recorder: Recorder, number: int, first: Entrant, second: Entrant) -> Pair:
    # A seed for each pair, so that the command which repeats one gives no later one away.
    seed = derive_seed(recorder.run.seed, "pair", number)
    return Pair(number, first, second, recorder.suite.scenario(seed, number), seed, number)


@contextmanager
def _open_ladder(name: str) -> Iterator[tuple[Database, Run]]:
    with open_store() as db:
        run = runs.find_run(db, name)
        if not run or run.kind != "ladder":
            raise SetupError(
                f"there is no ladder named {name!r}. `arena ladder add BOT` makes one."
            )
        yield db, run
