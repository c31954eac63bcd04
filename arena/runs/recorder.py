"""Plays a run's pairs and stores them in schedule order, so that the store is always a prefix."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from time import perf_counter

from arena.execution.roster import Roster
from arena.execution.schedule import Pair
from arena.referee.launch import cannot_start
from arena.replay.packed import PackedPair
from arena.store.database import Database, transaction
from arena.store.pairs import PairKey, StoredPair, add_pair
from arena.store.runs import Entrant, Run, Status, kept_suite, save_run, save_status
from arena.store.totals import count_faults, count_games_played
from arena.text import printable

# A bot is benched once it has this many faults, in at least this share of its games.
_BENCH_FAULTS, _BENCH_SHARE = 6, 0.25
_LATE_WARNINGS = 3


class Recorder:
    def __init__(self, db: Database, run: Run, entrants: Sequence[Entrant], roster: Roster) -> None:
        self.db, self.run, self.entrants, self.roster = db, run, entrants, roster
        self.suite, self.observer = kept_suite(db, run), roster.observer
        self.skips_broken = bool(run.settings.get("skip_broken"))
        self._games = count_games_played(db, run)
        self._faults = Counter({slot: one.total() for slot, one in count_faults(db, run).items()})
        self._warned: Counter[int] = Counter()

    def play(self, chunks: Iterable[Sequence[Pair]], pairs: int = 0) -> Iterator[StoredPair]:
        """Pairs of a benched bot are passed over, even if a worker has already played them."""
        since = perf_counter()
        for pair, games in self.roster.play((filter(_is_on, chunk) for chunk in chunks), pairs):
            slots = pair.first.slot, pair.second.slot
            key = PairKey(pair.number, *slots, pair.match_seed, pair.match_pair)
            with transaction(self.db):
                if not (_is_on(pair) and self._both_started(pair, games)):
                    continue
                seconds, since = perf_counter() - since, perf_counter()
                stored = add_pair(self.db, self.run, key, games, seconds)
                self._count(pair, games)
            yield stored

    def finish(self) -> None:
        self.run.finished = True
        save_run(self.db, self.run)

    def leave_out(self, entrant: Entrant, status: Status, reason: str) -> None:
        entrant.status, entrant.reason = status, printable(reason)
        save_status(self.db, self.run, entrant)
        self.observer.warn(f"{entrant.label} is left out: {reason}")

    def _both_started(self, pair: Pair, games: PackedPair) -> bool:
        """A bot that fails before it has once answered `start` is a setup error, not a loser."""
        for fault in games[0].faults:
            entrant = pair.entrant(0, fault.side)
            if fault.stage == "start" and not self._games[entrant.slot]:
                launch = self.roster.launches[entrant.slot]
                error = cannot_start(launch, f"asked to start a game, {fault.detail}", fault.output)
                if not self.skips_broken:
                    raise error
                self.leave_out(entrant, "broken", str(error))
        return _is_on(pair)

    def _count(self, pair: Pair, games: PackedPair) -> None:
        for game, played in enumerate(games):
            for fault in played.faults:
                entrant = pair.entrant(game, fault.side)
                self._faults[entrant.slot] += 1
                if not fault.forfeits and self._warned[entrant.slot] < _LATE_WARNINGS:
                    self._warned[entrant.slot] += 1
                    self.observer.warn(f"{entrant.label}, after a game's end: {fault.detail}")
        for entrant in (pair.first, pair.second):
            self._games[entrant.slot] += 2
            faults, total = self._faults[entrant.slot], self._games[entrant.slot]
            if self.skips_broken and faults >= max(_BENCH_FAULTS, _BENCH_SHARE * total):
                self.leave_out(entrant, "benched", f"benched for {faults} faults in {total} games")


def _is_on(pair: Pair) -> bool:
    return pair.first.status == pair.second.status == "active"
