"""Plays a run's pairs and stores them in schedule order, so that the store is always a prefix."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from time import perf_counter

from arena.execution.roster import Roster
from arena.execution.schedule import Pair, Pairing, Schedule
from arena.referee.launch import cannot_start
from arena.replay.packed import PackedPair
from arena.runs.sameness import differs
from arena.settings.shared import pairs_in
from arena.store.database import Store
from arena.store.entrants import Entrant, Status, save_status
from arena.store.pairs import PairKey, StoredPair, add_pair, next_pair
from arena.store.runs import Run, save_run
from arena.store.suites import kept_suite
from arena.store.totals import count_faults, count_games_played
from arena.text import printable

# A bot is benched once it has this many faults, in at least this share of its games.
_BENCH_FAULTS, _BENCH_SHARE = 6, 0.25
_LATE_WARNINGS = 3


class Recorder:
    """Plays and stores the pairs of one open run, and benches a bot that keeps faulting."""

    def __init__(self, store: Store, run: Run, entrants: Sequence[Entrant], roster: Roster) -> None:
        self.store, self.run, self.entrants, self.roster = store, run, entrants, roster
        self.suite, self.observer = kept_suite(store, run), roster.observer
        self._games = count_games_played(store, run)
        faults = count_faults(store, run)
        self._faults = Counter({slot: kinds.total() for slot, kinds in faults.items()})
        self._warned: Counter[int] = Counter()

    def play(self, chunks: Iterable[Sequence[Pair]], pairs: int = 0) -> Iterator[StoredPair]:
        """Play, store and yield these pairs, of which there are `pairs` if that is known.

        Those of a benched bot are passed over, even if a worker has already played them.
        """
        since = perf_counter()
        for pair, games in self.roster.play(
            (filter(_both_active, chunk) for chunk in chunks), pairs
        ):
            slots = pair.first.slot, pair.second.slot
            key = PairKey(pair.number, *slots, pair.match_seed, pair.match_pair)
            with self.store.transaction():
                if not (_both_active(pair) and self._both_started(pair, games)):
                    continue
                seconds, since = perf_counter() - since, perf_counter()
                stored = add_pair(self.store, self.run, key, games, seconds)
                self._count(pair, games)
            yield stored

    def play_rounds(
        self, pairings: Sequence[Pairing], first_round: int = 0, may_stop: bool = False
    ) -> Iterator[StoredPair]:
        """Play a pair for each pairing, round after round, up to the games that the run is for."""
        games = self.roster.settings.most_games
        schedule = Schedule(self.entrants, pairings, pairs_in(games), self.suite, first_round)
        start, total = next_pair(self.store, self.run), len(schedule)
        if start > total:
            raise differs(self.run, f"--games is {games}, fewer than it has already played")
        self.run.finished = False
        save_run(self.store, self.run)
        self.observer.progress(2 * start, 2 * total)
        for pair in self.play(schedule.chunks(start), 0 if may_stop else total - start):
            self.observer.progress(2 * pair.number + 2, 2 * total)
            yield pair

    def finish(self) -> None:
        """Mark the run as finished."""
        self.run.finished = True
        save_run(self.store, self.run)

    def leave_out(self, entrant: Entrant, status: Status, reason: str) -> None:
        """Take a bot out of the run, and warn of that."""
        entrant.status, entrant.reason = status, printable(reason)
        save_status(self.store, self.run, entrant)
        self.observer.warn(f"{entrant.label} is left out: {reason}")

    def _both_started(self, pair: Pair, games: PackedPair) -> bool:
        """A bot that fails before it has once answered `start` is a setup error, not a loser."""
        for fault in games[0].faults:
            entrant = pair.entrant(0, fault.side)
            if fault.stage == "start" and not self._games[entrant.slot]:
                launch = self.roster.launches[entrant.slot]
                error = cannot_start(launch, f"asked to start a game, {fault.detail}", fault.output)
                if not self.roster.settings.skips_broken:
                    raise error
                self.leave_out(entrant, Status.BROKEN, str(error))
        return _both_active(pair)

    def _count(self, pair: Pair, games: PackedPair) -> None:
        for game, played in enumerate(games):
            for fault in played.faults:
                entrant = pair.entrant(game, fault.side)
                self._faults[entrant.slot] += 1
                if not fault.forfeits and self._warned[entrant.slot] < _LATE_WARNINGS:
                    self._warned[entrant.slot] += 1
                    self.observer.warn(f"{entrant.label}, after a game's end: {fault.detail}")
        settings = self.roster.settings
        for entrant in (pair.first, pair.second):
            self._games[entrant.slot] += 2
            faults, total = self._faults[entrant.slot], self._games[entrant.slot]
            too_many = faults >= max(_BENCH_FAULTS, _BENCH_SHARE * total)
            if too_many and settings.skips_broken and settings.benches:
                reason = f"benched for {faults} faults in {total} games"
                self.leave_out(entrant, Status.BENCHED, reason)


def _both_active(pair: Pair) -> bool:
    return pair.first.active and pair.second.active
