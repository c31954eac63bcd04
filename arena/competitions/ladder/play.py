"""Plays a ladder's games: so many, or until it is stopped."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from arena.catalog.finder import Finder
from arena.competitions import result_of
from arena.competitions.ladder.members import conditions_of, get_ladder, keep_changes
from arena.competitions.ladder.settings import LadderSettings
from arena.competitions.ladder.versions import changing
from arena.competitions.ladder.watch import Watch
from arena.errors import Invalid, SetupError
from arena.execution.context import Context
from arena.execution.roster import Roster
from arena.execution.schedule import MOST_BOTS_RUNNING, Pair
from arena.game.dice import derive_seed
from arena.runs.recorder import Recorder
from arena.runs.results import LeftOut, RunResult
from arena.settings.shared import MAX_GAMES, pairs_in
from arena.stats.matchmaking import TABLE_BOTS, TABLE_PAIRS, choose_pairings, choose_tables
from arena.store import runs
from arena.store.database import Store
from arena.store.entrants import Entrant, left_out_slots
from arena.store.pairs import next_pair
from arena.store.runs import Run
from arena.store.tables import RunTable
from arena.store.totals import sum_pairs
from arena.store.uploads import withdrawn_labels

_GROUP = 8  # pairs chosen at a time
_TABLES = 4  # chosen at a time, on a ladder with more bots than a worker keeps running
_LOOK_SECONDS = 5  # of play, after which a ladder that runs until stopped looks for newcomers
_WAIT_SECONDS = 0.5  # between looks for a second bot
_Planned = tuple[int, int, int]  # the number of a pair, and the slots of its bots


@dataclass
class _Plan:
    """The last group of pairs that was chosen, and the slots among which it was."""

    playing: list[int]
    pairs: list[_Planned]


_PLANS = RunTable("ladder_plans", _Plan)


def play_ladder(
    context: Context, games: int | None, asked: LadderSettings, follow_folder: bool = True
) -> RunResult:
    """Play so many games. With None, play until interrupted, in step with the ladder's folder."""
    pairs = pairs_in(MAX_GAMES if games is None else games)
    store, run = context.store, get_ladder(context.store, asked.name)
    absent: dict[int, LeftOut] = {}
    with runs.hold(store, run):
        settings, _ = conditions_of(store, asked)
        keep_changes(store, run, asked)
        watch = Watch(context, asked, follow_folder) if games is None else None
        try:
            with Roster(context, settings, pairs) as roster:
                _play(Recorder(store, run, [], roster), pairs, absent, watch)
        except KeyboardInterrupt as error:
            if not watch:
                error.add_note("Finished pairs are stored. `arena ladder run` plays more.")
                raise
        with changing(store, run.name) as (stored, _):
            stored.finished = True
        _fall_back(store, run, context.observer.warn)
        result = result_of(store, run.name)
        result.left_out += absent.values()
        return result


def _play(recorder: Recorder, pairs: int, absent: dict[int, LeftOut], watch: Watch | None) -> None:
    """Play so many pairs. `absent` gets the bots that cannot be made ready, and so sit out."""
    store, run, roster, observer = recorder.store, recorder.run, recorder.roster, recorder.observer
    evidence, finder = sum_pairs(store, run).evidence, Finder(store, observer.warn)
    played, at_once = 0, _GROUP if watch else pairs
    while played < pairs:
        if watch:
            watch.look()
        entrants = _fall_back(store, run, observer.warn)  # bots join and leave meanwhile
        active = {entrant.slot for entrant in entrants if entrant.active}
        roster.require_sandbox(entrants[slot].hand_in for slot in active)
        for slot in sorted(active - roster.launches.keys() - absent.keys()):
            try:
                _readmit(roster, finder, entrants[slot])
            except SetupError as error:
                absent[slot] = LeftOut(entrants[slot].label, str(error))
                observer.warn(f"{entrants[slot].label} cannot play this time: {error}")
        if len(playing := sorted(active - absent.keys())) < 2:
            if not watch:
                raise Invalid("a ladder needs two bots to play: add them with `arena ladder add`")
            watch.note("Waiting for two bots that can play.")
            time.sleep(_WAIT_SECONDS)
            continue
        group = _rest_of_group(store, run, playing)
        group = group or _new_group(recorder, entrants, playing, evidence)
        began, now = time.monotonic(), group[: min(pairs - played, at_once)]
        due = [_pair(recorder, number, entrants[a], entrants[b]) for number, a, b in now]
        for pair in recorder.play(_chunks(due, len(playing), roster.executor.jobs)):
            played += 1
            if not watch:
                observer.progress(2 * played, 2 * pairs)
            if pair.evidence is not None:
                evidence[pair.first, pair.second][pair.evidence] += 1
        if watch:
            rate = len(due) / (time.monotonic() - began)
            at_once = max(_GROUP, roster.executor.jobs, int(_LOOK_SECONDS * rate))


def _readmit(roster: Roster, finder: Finder, entrant: Entrant) -> None:
    bot = finder.as_stored(entrant).as_hand_in(entrant.hand_in)
    roster.readmit(entrant.slot, bot)
    # It may have joined while the built-in bots were not hidden, and must not forfeit for that.
    if roster.settings.hides_built_ins(bot.hand_in) and not bot.built_in:
        scripts = (bot.source.path(name) for name in bot.source.files if name.endswith(".py"))
        if any(b"arena_bots" in script.read_bytes() for script in scripts):
            roster.greet([entrant.slot])


def _chunks(pairs: list[Pair], bots: int, jobs: int) -> list[list[Pair]]:
    """Return the portions that go to one worker: a table each, if there are enough to go round."""
    tables, seated = [list[Pair]()], set[int]()
    for pair in pairs:
        both = {pair.first.slot, pair.second.slot}
        if len(seated := seated | both) > TABLE_BOTS or len(tables[-1]) == TABLE_PAIRS:
            tables.append([])
            seated = both
        tables[-1].append(pair)
    singly = bots <= MOST_BOTS_RUNNING or len(tables) < jobs
    return [[pair] for pair in pairs] if singly else tables


def _fall_back(store: Store, run: Run, warn: Callable[[str], None]) -> list[Entrant]:
    """Let each benched update give way to the last good version, and return the entrants."""
    with changing(store, run.name) as (_, versions):
        withdrawn = withdrawn_labels(store, run)
        staying = (row for row in versions.histories.values() if row.label not in withdrawn)
        labels = [history.label for history in filter(versions.fall_back, staying)]
    for label in labels:
        warn(f"{label} plays on with its last good version")
    return versions.entrants


def _rest_of_group(store: Store, run: Run, playing: list[int]) -> list[_Planned]:
    """Return what a command that stopped had still to play, unless a bot has joined since."""
    kept, start = _PLANS.only(store, run), next_pair(store, run)
    if not kept or not set(playing) <= set(kept.playing):
        return []
    return [
        (number, first, second)
        for number, first, second in kept.pairs
        if number >= start and first in playing and second in playing
    ]


def _new_group(
    recorder: Recorder,
    entrants: Sequence[Entrant],
    playing: list[int],
    evidence: Mapping[tuple[int, int], Sequence[int]],
) -> list[_Planned]:
    store, run = recorder.store, recorder.run
    out, start = set(left_out_slots(entrants)), next_pair(store, run)
    counted = {key: counts for key, counts in evidence.items() if out.isdisjoint(key)}
    jobs, seed = recorder.roster.executor.jobs, derive_seed(run.seed, "matchmaking", start)
    if len(playing) <= MOST_BOTS_RUNNING:
        couples = choose_pairings(counted, len(entrants), playing, max(_GROUP, jobs), seed)
    else:
        tables = choose_tables(counted, len(entrants), playing, jobs * -(-_TABLES // jobs), seed)
        couples = list(chain(*tables))
    group = [(number, *couple) for number, couple in enumerate(couples, start)]
    _PLANS.write(store, run, [_Plan(playing, group)])
    return group


def _pair(recorder: Recorder, number: int, first: Entrant, second: Entrant) -> Pair:
    # A seed for each pair, so that the command which repeats one gives no later one away.
    seed = derive_seed(recorder.run.seed, "pair", number)
    return Pair(number, first, second, recorder.suite.scenario(seed, number), seed, number)
