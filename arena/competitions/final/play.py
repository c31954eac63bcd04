"""Plays a final, from wherever it stands to its end."""

from collections.abc import Iterator, Sequence

from arena.competitions.final.knockout import knockout_round
from arena.competitions.final.meetings import Meeting
from arena.competitions.final.play_off import play_off
from arena.competitions.final.ranking import tally
from arena.competitions.final.rounds import ROUNDS, add_round, planned_rounds, read_rounds
from arena.competitions.final.seeding import SEEDINGS, seeding_of
from arena.competitions.final.settings import FinalSettings
from arena.competitions.final.swiss import swiss_round
from arena.execution.schedule import Pair
from arena.game.dice import derive_seed
from arena.runs.recorder import Recorder
from arena.settings.shared import pairs_in
from arena.store.entrants import Entrant, left_out_slots
from arena.store.pairs import next_pair


def play_rounds(recorder: Recorder) -> None:
    """Play any play-off, and then round after round until the last is decided."""
    store, run, entrants = recorder.store, recorder.run, recorder.entrants
    settings = FinalSettings.model_validate(run.settings)
    seeding = play_off(recorder, seeding_of(store, run, entrants))
    SEEDINGS.write(store, run, [seeding])
    seeded = [entrants[slot] for slot in seeding.slots]
    bots, knockout = seeding.finalists, settings.format == "knockout"
    planned, rounds = planned_rounds(settings, bots), list[list[Meeting]]()
    while True:
        out = seeding.bots(left_out_slots(entrants))
        rounds += read_rounds(store, run, seeding, out, len(rounds))
        if rounds and not all(meeting.decided_by for meeting in rounds[-1]):
            to_come = planned - len(rounds)
            meetings_to_come = 2**to_come - 1 if knockout else to_come * (bots // 2)
            _play_on(recorder, seeded, len(rounds), rounds[-1], meetings_to_come)
            rounds.pop()
        elif len(rounds) == planned:
            return
        elif knockout:
            add_round(store, run, knockout_round(bots, rounds), out)
        else:
            field = [row for row in tally(bots, rounds) if row.bot not in out]
            add_round(store, run, swiss_round(field), out)


def _play_on(
    recorder: Recorder,
    seeded: Sequence[Entrant],
    number: int,
    meetings: Sequence[Meeting],
    to_come: int,
) -> None:
    """Play the rest of a round's regular pairs, or else one extra pair for each level meeting.

    The order depends on nothing but the stored pairs, so a final that was stopped keeps it.
    """
    run = recorder.run
    regular = pairs_in(FinalSettings.model_validate(run.settings).games)
    played = [(meeting, meeting.second) for meeting in meetings if meeting.second is not None]
    fewest = min(meeting.pairs for meeting, _ in played if not meeting.decided_by)
    if fewest < regular:
        start, size, until = ROUNDS.read(recorder.store, run)[-1].start, regular, regular
    else:
        played = [
            (meeting, second)
            for meeting, second in played
            if not meeting.decided_by and meeting.pairs == fewest
        ]
        start, size, until = next_pair(recorder.store, run) - fewest, 1, fewest + 1

    def chunks() -> Iterator[list[Pair]]:
        for position, (meeting, second) in enumerate(played):
            seed = derive_seed(run.seed, "tie", number, meeting.first, second)
            both = seeded[meeting.first], seeded[second]
            for pair in () if meeting.decided_by else range(meeting.pairs, until):
                scenario = recorder.suite.scenario(seed, pair)
                yield [Pair(start + position * size + pair, *both, scenario, seed, pair)]

    pairs = sum(until - meeting.pairs for meeting, _ in played if not meeting.decided_by)
    done = next_pair(recorder.store, run)
    total = 2 * (done + pairs + to_come * regular)
    recorder.observer.progress(2 * done, total)
    for stored, _ in enumerate(recorder.play(chunks(), pairs), done + 1):
        recorder.observer.progress(2 * stored, total)
