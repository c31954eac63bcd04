"""What a unit can do in its turn."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Move:
    x: int
    y: int


@dataclass(frozen=True, slots=True)
class Attack:
    x: int
    y: int


@dataclass(frozen=True, slots=True)
class End:
    """End the turn early. The fewer actions a unit took, the sooner it acts again."""


Action = Move | Attack | End
