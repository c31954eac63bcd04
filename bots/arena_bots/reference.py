"""What all six references share. Their play is frozen, and so is the order of their rolls."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from arena.game import Dice
from arena.sdk import Bot, Move, Square, State, Unit, distance

T = TypeVar("T")

_CERTAIN = 1_000_000
_FAR = 2**30  # more than any path costs


class Reference(Bot):
    """A bot that draws all its chance from `dice`."""

    version = "1.0"

    def start(self) -> None:
        """Seed its dice."""
        # Not `self.rng`: Python does not promise the same choices in every version.
        self.dice = Dice(self.seed)

    def place(self, squares: list[Square]) -> list[Square]:
        """Place its units at random."""
        return self.dice.sample(squares, len(self.lineups[self.side]))

    def chance(self, probability: float) -> bool:
        """Return true with this probability."""
        return self.dice.roll(1, _CERTAIN) <= round(probability * _CERTAIN)

    def least(self, choices: Sequence[T], cost: Callable[[T], int]) -> T:
        """Return the cheapest of `choices`, with ties broken at random."""
        cheapest: list[T] = []
        lowest = 0
        for choice in choices:
            price = cost(choice)
            if price < lowest or not cheapest:
                cheapest, lowest = [choice], price
            elif price == lowest:
                cheapest.append(choice)
        return self.dice.pick(cheapest)

    def whereabouts(self, state: State, enemy: Unit) -> Square:
        """Return the possible square that is nearest to where an enemy was last seen."""
        if not enemy.hidden:
            return enemy.square
        return min(self.belief.squares(state, enemy), key=enemy.distance_to)

    def head_for(self, state: State, goal: Square) -> Move | None:
        """Return the move that shortens the way most, if any does."""
        cost = way(state, goal)
        now = cost(state.actor.square)
        nearer = [square for square in state.legal_moves() if cost(square) < now]
        return Move(*self.least(nearer, cost)) if nearer else None

    def nearest_enemy(self, state: State) -> Square:
        """Return the whereabouts of the enemy to which the way is shortest."""
        squares = [self.whereabouts(state, enemy) for enemy in state.enemies]
        return min(squares, key=lambda square: way(state, square)(state.actor.square))


def way(state: State, goal: Square) -> Callable[[Square], int]:
    """Return a function for a square's cost to `goal`. With no path, the nearest costs least."""
    if not state.rules.map:
        return partial(distance, goal)

    def cost(square: Square) -> int:
        path = state.rules.board.path_cost(square, goal)
        return _FAR + distance(square, goal) if path is None else path

    return cost
