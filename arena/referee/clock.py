"""A bot's clock: the time since a request, less its waits for cores that other programs held."""

import math
import random
from collections.abc import Callable
from time import perf_counter

from arena.errors import ArenaError
from arena.referee.usage import Meter, Usage

# However busy the machine, a request ends after this many times its limit, or after the least.
WALL_TIMES, LEAST_WALL_S = 20, 5.0
_LOOK_S = 0.02
_STALL_S = 0.05
_COST_TIMES = 100  # quick answers spend a hundredth of their time on readings
_chance = random.SystemRandom()


class OverloadError(ArenaError):
    """Other programs kept a bot from its core until the hard limit."""


class Clock:
    """Times one request after another. A stopped referee or a sleeping machine costs no bot.

    Waits are deducted only from time in which the bot did not run, so it is always charged its
    processor time, and gains nothing by keeping its own threads waiting.
    """

    def __init__(self, meter: Meter | None = None, now: Callable[[], float] = perf_counter) -> None:
        self._meter, self._now = meter, now
        self._stale = 0.0  # what earlier requests took since the last reading
        self._unread = 0.0  # and this one
        self._step = 1.0  # the share of an interval until the next reading
        self.start()

    def start(self) -> None:
        """Begin to time a request."""
        self._stale += self._unread
        self.spent = self.wall = self._unread = self._deducted = 0.0
        self._idle = 0.0  # of `spent`: the bot did not run, in what may prove to be a wait
        self._late = 0.0  # of `spent`: we waited for a core, and the answer may have been there
        self._looked = self._now()

    def look(self, limit_ms: int | None = None, answered: bool = False) -> None:
        """Bring `spent` and `wall` up to date."""
        now = self._now()
        gap, self._looked = now - self._looked, now
        stalled = gap >= _LOOK_S + _STALL_S
        counted = _interval(limit_ms) if stalled else gap
        self.spent += counted
        self.wall += counted
        self._unread += counted
        if self._meter and self._reading_is_due(self._meter, limit_ms, answered):
            usage = self._meter.read()
            if usage and stalled and gap - usage.late < _LOOK_S + _STALL_S:
                # We were not stopped but kept from a core, perhaps by the bot.
                ran = max(0, (gap if usage.ran is None else min(gap, usage.ran)) - counted)
                self.spent += ran
                self._unread += ran
                self.wall += gap - counted
            self._deduct(usage, answered)
            # At moments that the bot cannot foresee, or it could hide children in between.
            self._stale, self._unread, self._step = 0.0, 0.0, _chance.uniform(0.5, 1)

    def until_next_look(self, limit_ms: int | None) -> float:
        """Return the seconds to wait, which are 0 or less once the time is up."""
        if limit_ms is None:
            return _LOOK_S
        left = limit_ms / 1000 - (self.spent - self._idle)
        return min(left, _interval(limit_ms) * self._step)

    def mark(self) -> None:
        """Leave out the time, the work and the waits since the last look."""
        if self._meter:
            self._meter.read()
        self._stale = self._unread = 0.0
        self._looked = self._now()

    def _reading_is_due(self, meter: Meter, limit_ms: int | None, answered: bool) -> bool:
        if self._unread >= _interval(limit_ms) * self._step:
            return True
        if not answered:
            return self.until_next_look(limit_ms) <= 0
        # Now and then among quick answers too, so that a slow one has a recent reading before it.
        stale = self._stale + self._unread >= max(_LOOK_S, _COST_TIMES * meter.cost)
        return stale or self.wall > self._unread

    def _deduct(self, usage: Usage | None, answered: bool) -> None:
        if usage is None or usage.ran is None:
            self._idle = self._late = 0.0
            return
        idle = self._idle + self._unread - usage.ran
        # Less than 0 if the bot ran on several cores, or Linux reports earlier work only now.
        waited = max(-self._deducted, min(idle, usage.waited + answered * usage.late))
        self._deducted += waited
        self.spent -= waited + answered * self._late
        idle = max(0, idle - waited)
        self._idle, self._late = (idle, 0) if usage.runnable else (0, min(idle, usage.late))


def wall_limit(limit_ms: int | None) -> float:
    """Return the seconds after which a request ends, however busy the machine is."""
    return math.inf if limit_ms is None else max(LEAST_WALL_S, WALL_TIMES * limit_ms / 1000)


def _interval(limit_ms: int | None) -> float:
    return _LOOK_S if limit_ms is None else min(_LOOK_S, limit_ms / 4000)
