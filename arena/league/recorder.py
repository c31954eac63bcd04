"""Plays a run's pairs and stores them in schedule order, so that the store is always a prefix."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from time import perf_counter

from arena.catalog.finder import Found
from arena.errors import SetupError
from arena.formats.packed import PackedPair
from arena.formats.suite import Suite
from arena.formats.text import printable
from arena.league.pairs import Entrant, Pair, Refusal, Ticket
from arena.league.schedule import chunk_size, merged
from arena.league.stage import Stage
from arena.league.tickets import cannot_start
from arena.store.database import Database, transaction
from arena.store.pairs import PairKey, StoredPair, add_pair
from arena.store.runs import Entry, Run, Status, save_entry, save_run
from arena.store.totals import count_faults, count_games_played

# A bot is benched once it has this many faults, in at least this share of its games.
_BENCH_FAULTS, _BENCH_SHARE = 6, 0.25
_LATE_WARNINGS = 3


class Recorder:
    def __init__(
        self, db: Database, run: Run, suite: Suite, entrants: Sequence[Entrant], stage: Stage
    ) -> None:
        self.db, self.run, self.suite, self.entrants, self.stage = db, run, suite, entrants, stage
        self._lenient = bool(run.settings.get("skip_broken"))
        self._games = count_games_played(db, run)
        self._faults = Counter({slot: one.total() for slot, one in count_faults(db, run).items()})
        self._warned: Counter[int] = Counter()

    def play(self, chunks: Iterable[Sequence[Pair]], pairs: int = 0) -> Iterator[StoredPair]:
        """Pairs of a benched bot are passed over, even if a worker has already played them.

        `pairs` is their number, or 0 if the reader may stop early.
        """
        size = chunk_size(pairs, self.stage.pool.jobs, self.stage.settings.batch)
        wanted = ([pair for pair in chunk if _is_on(pair)] for chunk in chunks)
        since = perf_counter()
        for pair, games in self.stage.pool.play(merged(wanted, size)):
            first, second = pair.first.entry.slot, pair.second.entry.slot
            key = PairKey(pair.number, first, second, pair.match_seed, pair.match_pair)
            with transaction(self.db):
                if not (_is_on(pair) and self._both_started(pair, games)):
                    continue
                seconds, since = perf_counter() - since, perf_counter()
                stored = add_pair(self.db, self.run, key, games, seconds)
                self._count(pair, games)
            yield stored

    def readmit(self, entry: Entry, bot: Found) -> Entrant:
        """A bot of a run that goes on. One that is out, or is put out now, is never started."""
        try:
            if entry.status == "active":
                return Entrant(entry, self.stage.ready_ticket(bot))
        except SetupError as error:
            if not self._lenient:
                raise
            self._sideline(entry, "broken", str(error))
        return Entrant(entry, Ticket(-1, bot.text, bot.launch, None, bot.content))

    def finish(self) -> None:
        self.run.finished = True
        save_run(self.db, self.run)

    def _both_started(self, pair: Pair, games: PackedPair) -> bool:
        """A bot that fails before it has once answered `start` is a setup error, not a loser."""
        for fault in games[0].faults:
            entrant = pair.entrant(0, fault.side)
            if fault.stage == "start" and not self._games[entrant.entry.slot]:
                refusal = Refusal(f"asked to start a game, {fault.detail}", fault.output)
                error = cannot_start(entrant.ticket, refusal)
                if not self._lenient:
                    raise error
                self._sideline(entrant.entry, "broken", str(error))
        return _is_on(pair)

    def _count(self, pair: Pair, games: PackedPair) -> None:
        for game, played in enumerate(games):
            for fault in played.faults:
                entry = pair.entrant(game, fault.side).entry
                self._faults[entry.slot] += 1
                if not fault.forfeits and self._warned[entry.slot] < _LATE_WARNINGS:
                    self._warned[entry.slot] += 1
                    self.stage.observer.warn(f"{entry.label}, after a game's end: {fault.detail}")
        for entry in (pair.first.entry, pair.second.entry):
            self._games[entry.slot] += 2
            faults, played_games = self._faults[entry.slot], self._games[entry.slot]
            if self._lenient and faults >= max(_BENCH_FAULTS, _BENCH_SHARE * played_games):
                self._sideline(
                    entry, "benched", f"benched for {faults} faults in {played_games} games"
                )

    def _sideline(self, entry: Entry, status: Status, reason: str) -> None:
        entry.status, entry.reason = status, printable(reason)
        save_entry(self.db, self.run, entry)
        self.stage.observer.warn(f"{entry.label} is left out: {reason}")


def _is_on(pair: Pair) -> bool:
    return pair.first.entry.status == pair.second.entry.status == "active"
