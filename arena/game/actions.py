"""What a unit can do in its turn. `type` is an action's name on the wire."""

from dataclasses import dataclass
from typing import ClassVar


@dataclass(frozen=True, slots=True)
class Move:
    """Move the actor to a square."""

    type: ClassVar = "move"
    x: int
    y: int


@dataclass(frozen=True, slots=True)
class Attack:
    """Attack a square, and so every enemy within the actor's area of it."""

    type: ClassVar = "attack"
    x: int
    y: int


@dataclass(frozen=True, slots=True)
class Cast:
    """Cast an ability on a square, in place of the attack."""

    type: ClassVar = "cast"
    ability: str
    x: int
    y: int


@dataclass(frozen=True, slots=True)
class End:
    """End the turn early. The fewer actions a unit took, the sooner it acts again."""

    type: ClassVar = "end"


Action = Move | Attack | Cast | End
