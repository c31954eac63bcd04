"""All chance in a game. Frozen: stored games replay through these functions."""

from collections.abc import Sequence
from typing import TypeVar

from arena.game.board import Side

T = TypeVar("T")

SEED_LIMIT = 2**53  # JSON readers keep every integer below this exact
_MASK = 2**64 - 1


class Dice:
    """SplitMix64: the same rolls from the same seed on every machine and Python version."""

    __slots__ = ("state",)

    def __init__(self, seed: int) -> None:
        self.state = seed & _MASK

    def draw(self) -> int:
        """Return the next 64 bits."""
        z = self.state = (self.state + 0x9E3779B97F4A7C15) & _MASK
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 & _MASK
        z = (z ^ z >> 27) * 0x94D049BB133111EB & _MASK
        return z ^ z >> 31

    def roll(self, low: int, high: int) -> int:
        """Return an integer from `low` to `high`, both included. It always takes one draw."""
        return low + (self.draw() * (high - low + 1) >> 64)

    def lucky(self, luck: int) -> bool:
        """Return true `luck` times in 100."""
        return self.roll(0, 99) < luck

    def pick(self, choices: Sequence[T]) -> T:
        """Return one of `choices`, each as likely as any other."""
        return choices[self.roll(0, len(choices) - 1)]

    def sample(self, choices: Sequence[T], count: int) -> list[T]:
        """Return `count` different choices, each drawn from those that remain."""
        remaining = list(choices)
        return [remaining.pop(self.roll(0, len(remaining) - 1)) for _ in range(count)]


def derive_seed(seed: int, *path: int | str) -> int:
    """Return a seed of 53 bits, from another seed and a purpose such as `"game", 7`."""
    from hashlib import blake2b  # here, as it would slow the start of every bot

    text = "/".join(str(part) for part in (seed, *path))
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), "big") >> 11


def bot_seed(game_seed: int, side: Side) -> int:
    """Return the seed that a side's bot is given in a game."""
    return derive_seed(game_seed, "bot", side) % 2**32
