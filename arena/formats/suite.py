"""A suite: the setups that a run plays, round after round."""

from dataclasses import dataclass

from arena.game import Rules, Setup, random_setup
from arena.game.dice import derive_seed


@dataclass(frozen=True, slots=True)
class Scenario:
    """A setup, with the rules that it is played under."""

    rules: Rules
    setup: Setup


@dataclass(frozen=True, slots=True)
class Suite:
    """Fixed scenarios, or with none, random setups under `rules`."""

    name: str
    rules: Rules
    scenarios: tuple[Scenario, ...] = ()
    seed: int | None = None
    description: str = ""

    def scenario(self, seed: int, pair: int) -> Scenario:
        """What pair number `pair` of a match with this seed plays."""
        if self.scenarios:
            return self.scenarios[pair % len(self.scenarios)]
        return Scenario(self.rules, random_setup(self.rules, derive_seed(seed, "setup", pair)))
