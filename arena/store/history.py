"""A run's evidence as it grew."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from arena.store.database import Database
from arena.store.pairs import FORFEITED, next_pair, pair_evidence
from arena.store.runs import Run
from arena.store.totals import Counts


def evidence_so_far(
    db: Database, run: Run, without: Collection[int], steps: int
) -> Iterator[tuple[int, dict[tuple[int, int], Counts]]]:
    """After each step, the games stored and the pair counts. It is one map, which grows."""
    evidence: dict[tuple[int, int], Counts] = defaultdict(lambda: [0] * 5)
    end, start, games = next_pair(db, run), 0, 0
    for before in sorted({end * step // steps for step in range(1, steps + 1)} - {0}):
        rows = db.execute(
            "SELECT first, second, as_left + as_right, fresh,"
            f" CASE WHEN fresh THEN 0 ELSE {FORFEITED} END"
            " FROM pairs WHERE run = ? AND number >= ? AND number < ?",
            (run.id, start, before),
        )
        for first, second, taken, fresh, forfeited in rows:
            games += 2
            points = pair_evidence(taken, fresh, forfeited)
            if points is not None and first not in without and second not in without:
                evidence[first, second][points] += 1
        start = before
        yield games, evidence
