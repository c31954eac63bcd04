"""Settles which of the bots that are level at the cut of `--top` go into the final.

They play in stages, each against each: first a tie's games, and then one pair at a time among
those that are still level at the cut. If that never parts them, the seeding's lot stands.
"""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from itertools import groupby

from arena.competitions.final.seeding import SEEDINGS, Seeding
from arena.competitions.final.settings import FinalSettings
from arena.execution.schedule import Schedule, round_robin
from arena.game.dice import derive_seed
from arena.runs.recorder import Recorder
from arena.settings.shared import pairs_in
from arena.store.entrants import left_out_slots
from arena.store.pairs import StoredPair, list_pairs, next_pair
from arena.store.tables import RunTable


@dataclass
class Stage:
    """A round-robin among the bots that are level at the cut."""

    slots: list[int]
    start: int  # the number of its first pair
    end: int | None = None  # and of the first after it, once it is over


STAGES = RunTable("play_off_stages", Stage)


def points_in(pairs: Iterable[StoredPair], out: Collection[int]) -> Counter[int]:
    """Return each slot's half points. As in a league, games of those in `out` count for nobody."""
    points = Counter[int]()
    for pair in pairs:
        if pair.points is not None and pair.first not in out and pair.second not in out:
            points[pair.first] += pair.points
            points[pair.second] += 4 - pair.points
    return points


def parted(seeding: Seeding, points: Counter[int], out: Collection[int]) -> Seeding:
    """Return the seeding with the group at the cut split by points, and those in `out` last."""

    def merit(slot: int) -> tuple[bool, int]:
        return slot in out, -points[slot]

    level, groups = seeding.level_at_cut, list(seeding.groups)
    at = groups.index(level)
    groups[at : at + 1] = [list(group) for _, group in groupby(sorted(level, key=merit), merit)]
    return replace(seeding, groups=groups)


def play_off(recorder: Recorder, seeding: Seeding) -> Seeding:
    """Play what is left of the play-off, if there is one, and return the seeding that it gives."""
    store, run = recorder.store, recorder.run
    settings, stages = FinalSettings.model_validate(run.settings), STAGES.read(store, run)

    def save() -> None:
        with store.transaction():
            STAGES.write(store, run, stages)
            SEEDINGS.write(store, run, [seeding])

    while level := seeding.level_at_cut:
        if not stages or stages[-1].end is not None:
            if len(stages) > settings.extra_pairs:
                break
            stages.append(Stage(sorted(level), next_pair(store, run)))
            save()
        stage = stages[-1]
        _play_stage(recorder, stage, len(stages), 1 if stages[1:] else pairs_in(settings.games))
        out, stage.end = left_out_slots(recorder.entrants), next_pair(store, run)
        seeding = parted(seeding, points_in(list_pairs(store, run, stage.start), out), out)
        save()
    return seeding


def _play_stage(recorder: Recorder, stage: Stage, number: int, pairs: int) -> None:
    bots = [recorder.entrants[slot] for slot in stage.slots]
    pairings = round_robin(len(bots), derive_seed(recorder.run.seed, "play-off", number))
    schedule = Schedule(bots, pairings, pairs, recorder.suite, offset=stage.start)
    done, end = next_pair(recorder.store, recorder.run), stage.start + len(schedule)
    recorder.observer.progress(2 * done, 2 * end)
    for pair in recorder.play(schedule.chunks(done - stage.start), end - done):
        recorder.observer.progress(2 * pair.number + 2, 2 * end)
