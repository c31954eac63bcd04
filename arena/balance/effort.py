"""How many games a search plays, and from which seeds."""

from dataclasses import dataclass

from arena.errors import require
from arena.game.dice import SEED_LIMIT, derive_seed


@dataclass(frozen=True, slots=True)
class Sample:
    """Games to judge on, and the standard errors by which to clear the target on them."""

    games: int
    seed: int
    margin: float = 0.0


@dataclass(frozen=True, slots=True)
class Effort:
    """The size of a search. Raises `Invalid` if a figure is out of range."""

    seed: int
    games: int
    generations: int

    def __post_init__(self) -> None:
        require("--seed", self.seed, 0, SEED_LIMIT - 1)
        require("--games", self.games, 100, 100_000)
        require("--generations", self.generations, 1, 10_000)

    @property
    def search(self) -> Sample:
        """Return the games that judge each candidate."""
        return Sample(self.games, derive_seed(self.seed, "search"), 1)

    @property
    def final(self) -> Sample:
        """Return the games that choose among the best candidates."""
        return Sample(5 * self.games, derive_seed(self.seed, "final"), 2)

    @property
    def check(self) -> Sample:
        """Return the games for the report, by which nothing is chosen."""
        return Sample(20 * self.games, derive_seed(self.seed, "check"))
