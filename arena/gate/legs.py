"""A gate's legs: one bot against one opponent, as far as the store has it."""

from collections.abc import Iterator
from dataclasses import dataclass

from arena.formats.suite import Suite
from arena.game.dice import derive_seed
from arena.gate.trials import Ruling, Trial
from arena.league.schedule import Pairing
from arena.store.database import Database
from arena.store.games import game_id
from arena.store.pairs import StoredPair, forfeits_in, list_pairs
from arena.store.runs import Entry, Run

# Each leg has its own range of pair numbers, so that it can be extended without moving the others.
LEG_PAIRS = 50_000
CANDIDATE, BASELINE = 0, 1
_RANDOM_ROUND = 70


@dataclass(slots=True)
class Leg:
    db: Database
    run: Run
    pairing: Pairing
    offset: int
    trial: Trial

    def stored(self) -> Iterator[StoredPair]:
        return list_pairs(self.db, self.run, self.offset, self.offset + LEG_PAIRS)

    def add(self, pair: StoredPair) -> None:
        forfeits = forfeits_in(self.db, self.run, pair.number)
        own = (
            f"{game_id(self.run, game)} ({kind}: {detail})"
            for game, slot, kind, detail in forfeits
            if slot == pair.first
        )
        self.trial.add(pair, next(own, None))


class Bout:
    """The candidate against an opponent and, to compare, the baseline against that opponent."""

    def __init__(
        self, db: Database, run: Run, suite: Suite, entries: list[Entry], slot: int
    ) -> None:
        candidate, opponent, bots = entries[CANDIDATE], entries[slot], len(entries)
        self.opponent, self.policy = opponent, run.settings["policy"]
        has_baseline = run.settings["baseline"] is not None
        self.is_baseline = has_baseline and opponent.slot == BASELINE
        size = len(suite.scenarios) or _RANDOM_ROUND
        most = (run.settings["max_games"] + 1) // 2 if self.policy == "beat" else size
        # By name, so that a reference plays the same games with a baseline and without.
        seed = derive_seed(run.seed, "gate", "baseline" if self.is_baseline else opponent.name)

        def leg(first: int, position: int, most: int) -> Leg:
            pairing = Pairing(first, opponent.slot, seed)
            return Leg(db, run, pairing, position * LEG_PAIRS, Trial(size, most))

        self.own = leg(CANDIDATE, opponent.slot - 1, most)
        # In the sandbox the two games of a pair have other dice, so they never look alike.
        same = (candidate.content, candidate.options) == (opponent.content, opponent.options)
        self.own.trial.twins = same and bool(run.settings.get("sandbox"))
        self.compared = None
        if has_baseline and not self.is_baseline:
            self.compared = leg(BASELINE, bots + opponent.slot - 3, size)
            for pair in self.compared.stored():
                self.compared.add(pair)
        for pair in self.own.stored():
            if self.own_done():
                break
            self.own.add(pair)

    def own_done(self) -> bool:
        return self.own.trial.pairs >= self.own.trial.most_pairs or self.ruling() is not None

    def ruling(self) -> Ruling | None:
        if self.policy == "beat":
            return self.own.trial.beat()
        baseline = self.compared.trial if self.compared else None
        return self.own.trial.strict(self.is_baseline, baseline)
