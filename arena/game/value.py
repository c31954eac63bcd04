"""The base of the values that a game makes many of: its states, units and events."""

from collections.abc import Callable
from typing import ClassVar, Self

from msgspec import Struct


class Value(Struct, frozen=True, omit_defaults=True, gc=False):
    """It cannot change. `replace(name=...)` returns a copy with other values in those fields."""

    replace: ClassVar[Callable[..., Self]] = Struct.__replace__
