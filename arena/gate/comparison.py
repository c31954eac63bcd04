"""A gate's games against one opponent, as far as the store has them."""

from collections.abc import Iterator
from dataclasses import dataclass

from arena.game.dice import derive_seed
from arena.gate.policy import Ruling, Tally
from arena.runs.schedule import Pairing
from arena.runs.settings import MAX_GATE_GAMES, GateSettings, pairs_in
from arena.setups.suite import Suite
from arena.store.database import Database
from arena.store.games import game_id
from arena.store.pairs import StoredPair, forfeits_in, list_pairs
from arena.store.runs import Entrant, Run, kept_suite, list_entrants

# Each series has its own range of pair numbers, so that it can grow without moving the others.
_SERIES_PAIRS = MAX_GATE_GAMES // 2
CANDIDATE, BASELINE = 0, 1
_RANDOM_ROUND = 70


@dataclass(slots=True)
class Series:
    """One bot against one opponent."""

    db: Database
    run: Run
    pairing: Pairing
    offset: int
    tally: Tally

    def stored(self) -> Iterator[StoredPair]:
        return list_pairs(self.db, self.run, self.offset, self.offset + _SERIES_PAIRS)

    def add(self, pair: StoredPair) -> None:
        forfeits = forfeits_in(self.db, self.run, pair.number)
        own = (
            f"{game_id(self.run, game)} ({kind}: {detail})"
            for game, slot, kind, detail in forfeits
            if slot == pair.first
        )
        self.tally.add(pair, next(own, None))


class Comparison:
    """The candidate against an opponent and, to compare, the baseline against that opponent."""

    def __init__(
        self, db: Database, run: Run, suite: Suite, entrants: list[Entrant], slot: int
    ) -> None:
        candidate, opponent, bots = entrants[CANDIDATE], entrants[slot], len(entrants)
        self.opponent, self.settings = opponent, GateSettings.of(run.settings)
        settings, has_baseline = self.settings, self.settings.baseline is not None
        self.is_baseline = has_baseline and opponent.slot == BASELINE
        size = len(suite.scenarios) or _RANDOM_ROUND
        most = pairs_in(settings.max_games) if settings.policy == "beat" else size
        # By name, so that a reference plays the same games with a baseline and without.
        seed = derive_seed(run.seed, "gate", "baseline" if self.is_baseline else opponent.name)

        def series(first: int, position: int, most: int) -> Series:
            pairing = Pairing(first, opponent.slot, seed)
            return Series(db, run, pairing, position * _SERIES_PAIRS, Tally(size, most))

        self.own = series(CANDIDATE, opponent.slot - 1, most)
        # In the sandbox the two games of a pair have other dice, so they never look alike.
        same = (candidate.content, candidate.options) == (opponent.content, opponent.options)
        self.own.tally.twins = same and settings.sandbox
        self.compared = None
        if has_baseline and not self.is_baseline:
            self.compared = series(BASELINE, bots + opponent.slot - 3, size)
            for pair in self.compared.stored():
                self.compared.add(pair)
        for pair in self.own.stored():
            if self.own_done():
                break
            self.own.add(pair)

    def own_done(self) -> bool:
        return self.own.tally.pairs >= self.own.tally.most_pairs or self.ruling() is not None

    def ruling(self) -> Ruling | None:
        if self.settings.policy == "beat":
            return self.own.tally.beat()
        baseline = self.compared.tally if self.compared else None
        return self.own.tally.strict(self.is_baseline, baseline)


def list_comparisons(db: Database, run: Run) -> list[Comparison]:
    entrants, suite = list_entrants(db, run), kept_suite(db, run)
    return [Comparison(db, run, suite, entrants, entrant.slot) for entrant in entrants[1:]]
