"""A run's games summed up in SQL, so that a million of them never pass through Python."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from random import Random
from typing import NamedTuple

from arena.store.database import Store
from arena.store.pairs import FORFEITED, next_pair, pair_evidence
from arena.store.runs import Run

Counts = list[int]  # pairs in which the first bot took 0, ½, 1, 1½ and 2 points
_Score = list[int]  # losses, draws and wins
_LOOKED_AT = 200  # pairs of each stretch, for a sample


def _scores() -> dict[tuple[int, int | str], _Score]:
    return defaultdict(lambda: [0, 0, 0])


@dataclass(slots=True)
class Totals:
    """The sums over a run's scored pairs."""

    games: int = 0
    turns: int = 0
    void_pairs: int = 0
    repeated_pairs: int = 0
    # By the two slots. An exact repeat is no evidence.
    evidence: dict[tuple[int, int], Counts] = field(
        default_factory=lambda: defaultdict(lambda: [0] * 5)
    )
    against: dict[tuple[int, int | str], _Score] = field(default_factory=_scores)
    by_side: dict[tuple[int, int | str], _Score] = field(default_factory=_scores)


def sum_pairs(store: Store, run: Run, without: Collection[int] = (), before: int = 2**62) -> Totals:
    """Sum up the pairs numbered below `before`, except those of the slots in `without`."""
    totals = Totals()
    rows = store.execute(
        f"""SELECT first, second, as_left, as_right, fresh, count(*), sum(turns),
            CASE WHEN fresh THEN 0 ELSE {FORFEITED} END AS forfeited
        FROM pairs NOT INDEXED WHERE run = ? AND number < ? {_leaving_out(without)}
        GROUP BY (first << 20 | second) << 8 | ifnull(as_left * 3 + as_right, 9) << 1 | fresh,
            forfeited""",
        (run.id, before),
    )
    for first, second, as_left, as_right, fresh, pairs, turns, forfeited in rows:
        if as_left is None:
            totals.void_pairs += pairs
            continue
        totals.games += 2 * pairs
        totals.turns += turns
        if (points := pair_evidence(as_left + as_right, fresh, forfeited)) is not None:
            totals.evidence[first, second][points] += pairs
        else:
            totals.repeated_pairs += pairs
        for side, other, taken in ("left", "right", as_left), ("right", "left", as_right):
            totals.against[first, second][taken] += pairs
            totals.against[second, first][2 - taken] += pairs
            totals.by_side[first, side][taken] += pairs
            totals.by_side[second, other][2 - taken] += pairs
    return totals


def sum_lineups(
    store: Store, run: Run, without: Collection[int] = ()
) -> dict[tuple[int, int | str], _Score]:
    """Return each bot's score with each lineup that it commanded."""
    scores, texts = _scores(), dict(store.execute("SELECT id, text FROM texts"))
    # The second bot is right in the first game, and takes what the first bot did not.
    for bot, with_left, with_right in (
        ("first", "as_left", "as_right"),
        ("second", "2 - as_right", "2 - as_left"),
    ):
        rows = store.execute(
            f"""SELECT {bot}, left_lineup, right_lineup, {with_left}, {with_right}, count(*)
            FROM pairs NOT INDEXED WHERE run = ? AND as_left IS NOT NULL {_leaving_out(without)}
            GROUP BY {bot} << 4 | as_left * 3 + as_right, left_lineup, right_lineup""",
            (run.id,),
        )
        for slot, left, right, taken_left, taken_right, pairs in rows:
            scores[slot, texts[left]][taken_left] += pairs
            scores[slot, texts[right]][taken_right] += pairs
    return scores


def sum_endings(
    store: Store, run: Run, totals: Totals, without: Collection[int] = ()
) -> dict[tuple[int, int | str], _Score]:
    """Return each bot's score by how the games ended. `totals` must be of the same games."""
    scores = _scores()
    # The games with the usual ending are what remains, which spares sorting most of a run.
    early = "SELECT reason FROM games WHERE run = ? AND reason IS NOT NULL LIMIT 1000"
    reasons = Counter(reason for (reason,) in store.execute(early, (run.id,)))
    usual = max(reasons, key=reasons.__getitem__, default="annihilation")
    for (slot, _), score in totals.by_side.items():
        for taken, games in enumerate(score):
            scores[slot, usual][taken] += games
    rows = store.execute(
        f"""SELECT left_slot, right_slot, winner, reason, count(*) FROM games
        WHERE run = :run AND reason != :usual
            {_leaving_out(without, "left_slot", "right_slot")}
            AND number / 2 NOT IN (
                SELECT number FROM pairs NOT INDEXED WHERE run = :run AND as_left IS NULL
            )
        GROUP BY left_slot << 20 | right_slot, winner, reason""",
        {"run": run.id, "usual": usual},
    )
    for left, right, winner, reason, games in rows:
        for_left = ("right", "draw", "left").index(winner)
        for slot, taken in (left, for_left), (right, 2 - for_left):
            scores[slot, reason][taken] += games
            scores[slot, usual][taken] -= games
    return scores


def sample_pairs(store: Store, run: Run, most: int, without: Collection[int] = ()) -> list[int]:
    """Return the numbers of all scored pairs, or if there are over `most`, one of each stretch.

    Every Nth pair could be the same pairing or setup each time. So a stretch gives a pair whose
    bots have been taken least, and fixed lots break ties.
    """

    def scored(start: int, before: int, limit: int) -> list[tuple[int, int, int]]:
        return store.execute(
            f"""SELECT number, first, second FROM pairs NOT INDEXED
            WHERE run = ? AND number >= ? AND number < ? AND as_left IS NOT NULL
            {_leaving_out(without)} ORDER BY number LIMIT ?""",
            (run.id, start, before, limit),
        ).fetchall()

    end = next_pair(store, run)
    if len(pairs := scored(0, end, most + 1)) <= most:
        return [number for number, _, _ in pairs]
    sample, lots, taken = [], Random(0), Counter[int]()
    for start, before in pairwise(end * stretch // most for stretch in range(most + 1)):
        if pairs := scored(start, before, _LOOKED_AT):
            number, *bots = min(pairs, key=lambda p: taken[p[1]] + taken[p[2]] + lots.random())
            sample.append(number)
            taken.update(bots)
    return sample


def _leaving_out(
    slots: Collection[int], column: str = "first", other_column: str = "second"
) -> str:
    listed = ", ".join(str(int(slot)) for slot in slots)
    return f"AND {column} NOT IN ({listed}) AND {other_column} NOT IN ({listed})" if slots else ""


def run_digest(store: Store, run: Run) -> str:
    """Return the hash of all the run's games, by which two runs are known to be the same."""
    digest = hashlib.sha256()
    for (pair,) in store.execute(
        "SELECT digests FROM pairs WHERE run = ? ORDER BY number", (run.id,)
    ):
        digest.update(pair)
    return digest.hexdigest()


def turn_times(store: Store, run: Run) -> dict[int, tuple[float, float]]:
    """Return each bot's median and worst turn, in milliseconds."""
    rows = store.execute(
        """SELECT slot, min(micros) FILTER (WHERE 2 * so_far >= total), max(micros) FROM (
            SELECT slot, micros, sum(turns) OVER (PARTITION BY slot ORDER BY micros) AS so_far,
                sum(turns) OVER (PARTITION BY slot) AS total
            FROM turn_times WHERE run = ?
        ) GROUP BY slot""",
        (run.id,),
    )
    return {slot: (median / 1000, worst / 1000) for slot, median, worst in rows}


def count_faults(store: Store, run: Run) -> dict[int, Counter[str]]:
    """Return how many faults of each kind each bot has made."""
    counts: dict[int, Counter[str]] = defaultdict(Counter)
    query = "SELECT slot, kind, count(*) FROM faults WHERE run = ? GROUP BY slot, kind"
    for slot, kind, count in store.execute(query, (run.id,)):
        counts[slot][kind] = count
    return counts


def count_games_played(store: Store, run: Run) -> Counter[int]:
    """Return how many games each bot has played, void ones included."""
    played: Counter[int] = Counter()
    query = "SELECT first, second, count(*) FROM pairs WHERE run = ? GROUP BY first, second"
    for first, second, pairs in store.execute(query, (run.id,)):
        played.update({first: 2 * pairs, second: 2 * pairs})
    return played


class StoredForfeit(NamedTuple):
    """A forfeit, with what it takes to play its pair again."""

    game: int
    slot: int
    kind: str
    turn: int
    detail: str
    first: int
    second: int
    match_seed: int
    match_pair: int


def list_forfeits(store: Store, run: Run) -> Iterator[StoredForfeit]:
    """Yield the forfeits of the scored pairs, in order."""
    rows = store.execute(
        """SELECT game, slot, kind, turn, detail, first, second, match_seed, match_pair
        FROM faults CROSS JOIN pairs ON pairs.run = faults.run AND number = game / 2
        WHERE faults.run = ? AND stage != 'result' AND as_left IS NOT NULL ORDER BY game""",
        (run.id,),
    )
    return map(StoredForfeit._make, rows)


def evidence_so_far(
    store: Store, run: Run, without: Collection[int], steps: int
) -> Iterator[tuple[int, dict[tuple[int, int], Counts]]]:
    """Yield the number of games and the pair counts after each step. The one map grows."""
    evidence: dict[tuple[int, int], Counts] = defaultdict(lambda: [0] * 5)
    end, start, games = next_pair(store, run), 0, 0
    for before in sorted({end * step // steps for step in range(1, steps + 1)} - {0}):
        rows = store.execute(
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
