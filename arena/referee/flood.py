"""Notices a message of endless frames, which ZeroMQ buffers whole and no socket option limits."""

import contextlib
import os

from arena.referee.channel import OPEN_CHANNELS
from arena.referee.faults import BotError

_ALLOWED = 64 * 1024 * 1024


class FloodWatch:
    """Watches the referee's own memory during one wait, when nothing else can make it grow."""

    def __init__(self) -> None:
        self._before = _resident_bytes()

    def check(self) -> None:
        now = _resident_bytes()
        if now - self._before <= _ALLOWED:
            return
        # A stranger's flood, on any bot's socket, must cost no bot anything.
        if not sum(channel.cut_off_strangers() for channel in OPEN_CHANNELS):
            raise BotError("bad_message", "it sent a flood of frames, but a message is one frame")
        self._before = now


def _resident_bytes() -> int:
    with contextlib.suppress(OSError), open("/proc/self/statm") as statm:
        return int(statm.read().split()[1]) * os.sysconf("SC_PAGE_SIZE")
    return 0
