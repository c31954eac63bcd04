"""A final's rounds in the store. Each is kept as it was paired, and its pairs decide the rest."""

from collections.abc import Sequence
from dataclasses import dataclass

from arena.competitions.final.knockout import rounds_for
from arena.competitions.final.meetings import Couple, Meeting
from arena.competitions.final.seeding import Seeding
from arena.competitions.final.settings import FinalSettings
from arena.store.database import Store
from arena.store.pairs import list_pairs, next_pair
from arena.store.runs import Run
from arena.store.tables import RunTable


@dataclass
class PairedRound:
    """A round as it was paired."""

    start: int  # the number of its first pair
    couples: list[Couple]
    out: list[int]  # the bots that could no longer play as it began


ROUNDS = RunTable("rounds", PairedRound)


def planned_rounds(settings: FinalSettings, bots: int) -> int:
    """Return how many rounds a final of so many bots has."""
    return settings.rounds or rounds_for(bots)


def add_round(store: Store, run: Run, couples: Sequence[Couple], out: Sequence[int]) -> None:
    """Store the next round's pairing. The bots in `out` can no longer play as it begins."""
    paired = PairedRound(next_pair(store, run), list(couples), list(out))
    ROUNDS.write(store, run, [*ROUNDS.read(store, run), paired])


def read_rounds(
    store: Store, run: Run, seeding: Seeding, out: Sequence[int], since: int = 0
) -> list[list[Meeting]]:
    """Return the meetings of each round from `since` on. The bots in `out` cannot play now."""
    kept, settings = ROUNDS.read(store, run), FinalSettings.model_validate(run.settings)
    now = PairedRound(next_pair(store, run), [], list(out))
    rounds, bot_in = [], {slot: bot for bot, slot in enumerate(seeding.slots)}
    for paired, after in zip(kept[since:], [*kept[since + 1 :], now], strict=False):
        meetings = {first: Meeting(first, second) for first, second in paired.couples}
        for pair in list_pairs(store, run, paired.start, after.start):
            meetings[bot_in[pair.first]].add(pair.number, pair.points)
        for meeting in meetings.values():
            level = len({seeding.ranks[bot] for bot, _ in meeting.sides}) == 1
            # Who dropped out later changes nothing here.
            meeting.decide(settings, after.out, level)
        rounds.append(list(meetings.values()))
    return rounds
