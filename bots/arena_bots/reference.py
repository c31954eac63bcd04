"""What all six references share. Their play is frozen, and so is the order of their rolls."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from arena.game import Dice
from arena.sdk import Bot, Square

T = TypeVar("T")

_CERTAIN = 1_000_000


class Reference(Bot):
    version = "1.0"

    def start(self) -> None:
        # Not `self.rng`: Python does not promise the same choices in every version.
        self.dice = Dice(self.seed)

    def place(self, squares: list[Square]) -> list[Square]:
        return self.dice.sample(squares, len(self.lineups[self.side]))

    def chance(self, probability: float) -> bool:
        return self.dice.roll(1, _CERTAIN) <= round(probability * _CERTAIN)

    def least(self, choices: Sequence[T], cost: Callable[[T], int]) -> T:
        """The cheapest of `choices`, with ties broken at random."""
        cheapest: list[T] = []
        lowest = 0
        for choice in choices:
            price = cost(choice)
            if price < lowest or not cheapest:
                cheapest, lowest = [choice], price
            elif price == lowest:
                cheapest.append(choice)
        return self.dice.pick(cheapest)
