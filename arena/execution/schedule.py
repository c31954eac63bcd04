"""Which pairs a run plays, and in what order. Frozen: stored runs resume by position."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, groupby
from math import ceil

from arena.game import Side
from arena.game.dice import derive_seed
from arena.referee.launch import Launch
from arena.setups.suite import Scenario, Suite
from arena.store.entrants import Entrant

# The most bot processes that one worker keeps alive.
MOST_BOTS_RUNNING = 16
_BLOCK = 8
_BATCHES_A_CHUNK = 4


@dataclass(frozen=True, slots=True)
class Pair:
    """Two games of one scenario. `first` is left in the first, and right in the second."""

    number: int  # in the run
    first: Entrant
    second: Entrant
    scenario: Scenario
    match_seed: int
    match_pair: int  # its number in a match of these two bots with that seed
    # The roster adds these, as it hands the pair to a worker:
    launches: tuple[Launch, ...] = ()  # the first bot's and the second's
    turn_ms: int | None = None
    bank_ms: int = 0
    batch: int = 1

    def game_number(self, game: int) -> int:
        """Return the number in the run of the pair's game 0 or 1."""
        return 2 * self.number + game

    def entrant(self, game: int, side: Side) -> Entrant:
        """Return who plays this side in the pair's game 0 or 1."""
        return self.first if (side == "left") == (game == 0) else self.second


@dataclass(frozen=True, slots=True)
class Pairing:
    """Two bots that meet, by their slots, and the seed of their games."""

    first: int
    second: int
    seed: int


def round_robin(bots: int, seed: int) -> list[Pairing]:
    """Pair everyone with everyone, block by block, so that few processes serve many games."""
    couples = sorted(combinations(range(bots), 2), key=lambda couple: _tile(*couple))
    return [pairing_of(*couple, seed) for couple in couples]


def gauntlet(bots: int, seed: int) -> list[Pairing]:
    """Pair the first bot with each of the others."""
    return [pairing_of(0, other, seed) for other in range(1, bots)]


def pairing_of(first: int, second: int, seed: int) -> Pairing:
    """Return a pairing with setups of its own, or one lucky setup would count many times."""
    return Pairing(first, second, derive_seed(seed, "pairing", first, second))


def _tile(first: int, second: int) -> tuple[int, int]:
    return first // _BLOCK, second // _BLOCK


@dataclass(frozen=True, slots=True)
class Schedule:
    """Round after round, one pair for each pairing. More rounds only add to its end."""

    entrants: Sequence[Entrant]
    pairings: Sequence[Pairing]
    rounds: int
    suite: Suite
    first_round: int = 0
    offset: int = 0  # the number in the run of its first pair

    def __len__(self) -> int:
        return self.rounds * len(self.pairings)

    def pair(self, number: int) -> Pair:
        """Return the pair at this place in the schedule."""
        passed, position = divmod(number, len(self.pairings))
        pairing, match_pair = self.pairings[position], self.first_round + passed
        return Pair(
            self.offset + number,
            self.entrants[pairing.first],
            self.entrants[pairing.second],
            self.suite.scenario(pairing.seed, match_pair),
            pairing.seed,
            match_pair,
        )

    def chunks(self, start: int = 0) -> Iterator[list[Pair]]:
        """Yield the pairs from number `start` on, in the portions that go to one worker."""
        for _, numbers in groupby(range(start, len(self)), key=self._portion):
            yield [self.pair(number) for number in numbers]

    def _portion(self, number: int) -> object:
        if len(self.entrants) <= MOST_BOTS_RUNNING:
            return number
        passed, position = divmod(number, len(self.pairings))
        return passed, _tile(self.pairings[position].first, self.pairings[position].second)


def chunk_size(pairs: int, jobs: int, batch: int) -> int:
    """Return the pairs in a chunk: many, as a batch runs dry at its end, but even among jobs."""
    if batch == 1 or not pairs:
        return batch // 2
    chunks = jobs * ceil(pairs / (jobs * _BATCHES_A_CHUNK * batch / 2))
    return max(batch // 2, ceil(pairs / chunks))


def merged(chunks: Iterable[Sequence[Pair]], pairs: int) -> Iterator[list[Pair]]:
    """Yield chunks of about this many pairs, but of no more bots than a worker keeps running."""
    held: list[Pair] = []
    for chunk in chunks:
        both = [*held, *chunk]
        slots = {bot.slot for pair in both for bot in (pair.first, pair.second)}
        if len(slots) > MOST_BOTS_RUNNING:
            yield held
            both = list(chunk)
        held = both
        if len(held) >= pairs:
            yield held
            held = []
    yield held
