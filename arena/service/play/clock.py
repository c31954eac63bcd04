"""The time that a person takes over a decision."""

from time import monotonic

TICKS_A_SECOND = 50
POLL_S = 2  # an open page is heard from at least this often
_SILENCE_S = 2 * POLL_S


class Clock:
    """Runs only while a page shows the turn, so a locked phone or a lost link costs no time."""

    def __init__(self, active: bool) -> None:
        self._active = active
        self.paused = self.shown = False
        self._seconds, self._heard = 0.0, monotonic()

    @property
    def running(self) -> bool:
        """Say whether time counts now."""
        return self.shown and not self.paused

    @property
    def ticks(self) -> int:
        """Return the ticks that this decision has cost, if the clock is active."""
        return int(self._seconds * TICKS_A_SECOND) if self._active else 0

    def hear(self) -> None:
        """Note a sign of life from a page. Call it before anything else."""
        now = monotonic()
        gap, self._heard = now - self._heard, now
        if self.running and gap < _SILENCE_S:
            self._seconds += gap

    def reset(self) -> float:
        """Begin the next decision, and return the seconds of this one."""
        seconds, self._seconds, self.shown = self._seconds, 0.0, False
        return seconds
