"""A final's rounds in the store. Each is kept as it was paired, and its pairs decide the rest."""

from collections.abc import Sequence
from typing import Any

from arena.competitions.final.knockout import rounds_for
from arena.competitions.final.meetings import Couple, Meeting
from arena.competitions.final.seeding import Seeding
from arena.settings.shared import FinalSettings
from arena.store.database import Database
from arena.store.pairs import list_pairs, next_pair
from arena.store.runs import Run, save_run


def planned_rounds(settings: FinalSettings, bots: int) -> int:
    return settings.rounds or rounds_for(bots)


def add_round(db: Database, run: Run, couples: Sequence[Couple], out: Sequence[int]) -> None:
    """`out` are the bots that can no longer play as it begins."""
    paired = {"start": next_pair(db, run), "couples": couples, "out": out}
    run.findings.setdefault("rounds", []).append(paired)
    save_run(db, run)


def round_start(run: Run) -> int:
    """The number of the first pair of the latest round."""
    return int(run.findings["rounds"][-1]["start"])


def read_rounds(
    db: Database, run: Run, seeding: Seeding, out: Sequence[int], since: int = 0
) -> list[list[Meeting]]:
    """From round `since` on, counting from 0. `out` are the bots that cannot play now."""
    kept, settings = run.findings.get("rounds", []), FinalSettings.of(run.settings)
    now: dict[str, Any] = {"start": next_pair(db, run), "out": out}
    rounds, bot_in = [], {slot: bot for bot, slot in enumerate(seeding.slots)}
    for paired, after in zip(kept[since:], [*kept[since + 1 :], now], strict=False):
        meetings = {first: Meeting(first, second) for first, second in paired["couples"]}
        for pair in list_pairs(db, run, paired["start"], after["start"]):
            meetings[bot_in[pair.first]].add(pair.number, pair.points)
        for meeting in meetings.values():
            level = len({seeding.ranks[bot] for bot, _ in meeting.sides}) == 1
            # Who dropped out later changes nothing here.
            meeting.decide(settings, after["out"], level)
        rounds.append(list(meetings.values()))
    return rounds
