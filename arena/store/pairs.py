"""Writes played pairs, each in one transaction, and reads them back in order."""

from collections.abc import Iterator
from typing import NamedTuple

from arena.game.board import SIDES
from arena.replay.packed import PackedGame, PackedPair, half_points
from arena.stats.elo import evidence_of
from arena.store.database import Store
from arena.store.runs import Run

# For a row of `pairs`: a bit for each game that a bot forfeited, 1 and 2 for the first bot's.
FORFEITED = """(SELECT ifnull(sum((1 + game % 2) << 2 * (slot = second)), 0) FROM faults
    WHERE faults.run = pairs.run AND game IN (2 * number, 2 * number + 1) AND stage != 'result')"""


class PairKey(NamedTuple):
    """A pair's number in its run, the slots of its bots, and what its dice derive from."""

    number: int
    first: int
    second: int
    match_seed: int
    match_pair: int


class StoredPair(NamedTuple):
    """Two games on one setup, with the sides swapped."""

    number: int
    first: int
    second: int
    as_left: int | None  # the first bot's half points; None in a void pair
    as_right: int | None
    fresh: bool
    turns: int
    digests: bytes
    forfeited: int = 0  # see `FORFEITED`

    @property
    def points(self) -> int | None:
        """Return the first bot's half points, from 0 to 4, or None if the pair is void."""
        if self.as_left is None or self.as_right is None:
            return None
        return self.as_left + self.as_right

    @property
    def evidence(self) -> int | None:
        """Return `points`, or None if the pair tells nothing new."""
        return pair_evidence(self.points, self.fresh, self.forfeited)


def pair_evidence(points: int | None, fresh: bool, forfeited: int) -> int | None:
    """Return the half points that a pair counts as in a test, or None if it tells nothing new."""
    if points is None:
        return None
    return evidence_of(points, fresh, bool(forfeited & 3), bool(forfeited >> 2))


def add_pair(store: Store, run: Run, key: PairKey, games: PackedPair, seconds: float) -> StoredPair:
    """Store a pair with its games, whole or not at all, and return it as it is stored."""
    number, first, second, match_seed, match_pair = key
    digests, turns = games[0].digest + games[1].digest, games[0].turns + games[1].turns
    as_left, as_right = half_points(games) or (None, None)
    with store.transaction():
        fresh = not _played(store, run, first, second, digests) and not _played(
            store, run, second, first, digests[32:] + digests[:32]
        )
        scores = (number, first, second, as_left, as_right, fresh, turns)
        lineups = [store.intern(lineup) for lineup in games[0].lineups]
        store.execute(
            "INSERT INTO pairs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (run.id, *scores, *lineups, match_seed, match_pair, digests),
        )
        add_game(store, run, 2 * number, (first, second), games[0])
        add_game(store, run, 2 * number + 1, (second, first), games[1])
        store.execute(
            "UPDATE runs SET pairs = pairs + 1, seconds = seconds + ? WHERE id = ?",
            (seconds, run.id),
        )
        (stored,) = list_pairs(store, run, number, number + 1)
    return stored


def _played(store: Store, run: Run, first: int, second: int, digests: bytes) -> bool:
    query = """SELECT 1 FROM pairs INDEXED BY pairs_by_play WHERE run = ? AND first = ?
        AND second = ? AND substr(digests, 29, 8) = ? AND digests = ? LIMIT 1"""
    return bool(store.execute(query, (run.id, first, second, digests[28:36], digests)).fetchone())


def add_game(store: Store, run: Run, number: int, slots: tuple[int, int], game: PackedGame) -> None:
    """Store a game with its faults and times. `slots` are the left bot's and the right bot's."""
    replay = store.execute(
        "INSERT INTO replays (rules, digest, packed) VALUES (?, ?, ?)",
        (store.intern(game.rules), game.digest, game.packed),
    ).lastrowid
    winner, reason = (game.outcome.winner, game.outcome.reason) if game.outcome else (None, None)
    store.execute(
        "INSERT INTO games VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (run.id, number, *slots, winner, reason, game.turns, game.setup, replay),
    )
    for fault in game.faults:
        slot = slots[SIDES.index(fault.side)]
        store.execute(
            "INSERT INTO faults VALUES (?, ?, ?, ?, ?, ?, ?)",
            (run.id, number, slot, fault.kind, fault.stage, fault.turn, fault.detail),
        )
    store.executemany(
        "INSERT INTO turn_times VALUES (?, ?, ?, ?)"
        " ON CONFLICT (run, slot, micros) DO UPDATE SET turns = turns + excluded.turns",
        [
            (run.id, slot, micros, turns)
            for slot, times in zip(slots, game.times, strict=True)
            for micros, turns in times.items()
        ],
    )


def list_pairs(store: Store, run: Run, first: int = 0, before: int = 2**62) -> Iterator[StoredPair]:
    """Yield the stored pairs in order, from number `first` up to `before`."""
    rows = store.execute(
        f"SELECT number, first, second, as_left, as_right, fresh, turns, digests, {FORFEITED}"
        " FROM pairs WHERE run = ? AND number >= ? AND number < ? ORDER BY number",
        (run.id, first, before),
    )
    return map(StoredPair._make, rows)


def key_of(store: Store, run: Run, number: int) -> PairKey | None:
    """Return who played a pair and from which seed, if it is stored."""
    query = "SELECT first, second, match_seed, match_pair FROM pairs WHERE run = ? AND number = ?"
    row = store.execute(query, (run.id, number)).fetchone()
    return PairKey(number, *row) if row else None


def describe_forfeit(store: Store, run: Run, pair: int, slot: int) -> str | None:
    """Return the name of the first game of this pair that this bot forfeited, with the cause."""
    row = store.execute(
        "SELECT game, kind, detail FROM faults"
        " WHERE run = ? AND game IN (?, ?) AND slot = ? AND stage != 'result' ORDER BY game",
        (run.id, 2 * pair, 2 * pair + 1, slot),
    ).fetchone()
    return "{}/{} ({}: {})".format(run.name, *row) if row else None


def stalled_games(store: Store, run: Run) -> set[int]:
    """Return the numbers of the games that a limit ended."""
    query = "SELECT number FROM games WHERE run = ? AND reason IN ('inactivity', 'turn_limit')"
    return {number for (number,) in store.execute(query, (run.id,))}


def next_pair(store: Store, run: Run) -> int:
    """Return the number of the pair with which the run goes on."""
    (last,) = store.execute("SELECT max(number) FROM pairs WHERE run = ?", (run.id,)).fetchone()
    return 0 if last is None else int(last) + 1
