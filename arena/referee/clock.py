"""The time that a bot is charged for one request."""

import math
from time import perf_counter

_LOOK_S = 0.02
_STALL_S = 0.05


class Clock:
    """Runs only while the referee does: a stopped process or a sleeping machine costs no bot."""

    __slots__ = ("_looked", "spent")

    def __init__(self) -> None:
        self.spent, self._looked = 0.0, perf_counter()

    def look(self, limit_ms: int | None = None) -> None:
        now = perf_counter()
        gap, self._looked = now - self._looked, now
        self.spent += gap if gap < _LOOK_S + _STALL_S else _interval(limit_ms)

    def until_next_look(self, limit_ms: int | None) -> float:
        """In seconds. 0 or less once the time is up."""
        left = math.inf if limit_ms is None else limit_ms / 1000 - self.spent
        return min(left, _interval(limit_ms))


def _interval(limit_ms: int | None) -> float:
    return _LOOK_S if limit_ms is None else min(_LOOK_S, limit_ms / 4000)
