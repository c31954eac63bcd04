"""What Linux reports of a bot's use of the cores, and of its waits for one.

The fields are those of proc_pid_stat(5) and of the kernel's scheduler/sched-stats.rst.
"""

import os
import threading
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field

# Places in `stat`, counted from the field after the name.
_STATE, _REAPED_FAULTS, _NICE, _POLICY = 0, 8, 16, 38
_SCHED_IDLE = 5
_TRIAL_S = 0.03  # of processor time: many of the scheduler's slices


@dataclass(frozen=True, slots=True)
class Usage:
    """The seconds since the last reading."""

    ran: float | None  # all of the bot's processes; None if some may have gone unseen
    waited: float  # for a core, summed over the threads that a request passes through
    late: float  # the caller's own wait for a core
    runnable: bool  # a wait may be under way, which Linux reports only once it is over


@dataclass(slots=True)
class _Reading:
    ran: dict[int, float] = field(default_factory=dict)  # by process
    waited: dict[int, float] = field(default_factory=dict)  # by thread
    reaped: int = 0  # grows whenever a process waits for a child that has ended
    runnable: bool = False
    caller: tuple[int, float] = (0, 0.0)  # its thread, and its wait


class Meter:
    """Reads the use of one process and all its descendants."""

    def __init__(self, root: int, carriers: Collection[int] = ()) -> None:
        """`carriers` are threads of ours that pass the bot's messages on. It may grow later."""
        self.cost = 0.0  # of the last reading, in seconds
        self._root, self._carriers = root, carriers
        self._last = _Reading()
        self._hides = False
        self._zeromq: list[int] = []

    def read(self) -> Usage | None:
        """Return the use since the last call, or None on a system that does not report it."""
        began, last = time.thread_time(), self._last
        try:
            self._last = now = self._reading()
        except OSError:
            return None
        self.cost = time.thread_time() - began
        late = now.caller[1] - last.caller[1] if now.caller[0] == last.caller[0] else 0
        ended = last.ran.keys() - now.ran.keys()
        if now.reaped == last.reaped and any(not os.path.exists(f"/proc/{one}") for one in ended):
            # The time of a child that nobody waits for is recorded nowhere, so a bot that has
            # had one could crowd its own core unseen.
            self._hides = True
        if ended or self._hides or now.reaped != last.reaped:
            return Usage(None, 0, late, False)
        return Usage(
            sum(now.ran.values()) - sum(last.ran.values()),
            sum(max(0, wait - last.waited.get(tid, 0)) for tid, wait in now.waited.items()),
            late,
            now.runnable,
        )

    def cores(self) -> set[int]:
        """Return the cores on which the bot's innermost process may run."""
        for pid in self._last.ran:
            with suppress(OSError):
                return os.sched_getaffinity(pid)
        return os.sched_getaffinity(0)

    def _reading(self) -> _Reading:
        caller = threading.get_native_id()
        reading = _Reading(caller=(caller, _waited(f"/proc/self/task/{caller}")))
        usual = _priority(_stat(f"/proc/{self._root}"))
        found = [self._root]
        for pid in found:
            with suppress(OSError):  # it has just ended
                for tid in os.listdir(f"/proc/{pid}/task"):
                    with suppress(OSError):
                        found += map(int, _words(f"/proc/{pid}/task/{tid}/children"))
                        if pid != self._root:
                            _add_thread(reading, pid, int(tid), usual)
        # Children first: one that is missing here is by then in its parent's count.
        for pid in reversed(found):
            with suppress(OSError):
                reading.ran[pid] = time.clock_gettime(_processor_clock(pid))
                reading.reaped += int(_stat(f"/proc/{pid}")[_REAPED_FAULTS])
        own = os.getpid()
        self._zeromq = self._zeromq or _zeromq_threads(own)
        for carrier in (*self._carriers, *self._zeromq):
            with suppress(OSError):
                _add_thread(reading, own, carrier, usual)
        return reading


def is_slowed(cores: Iterable[int], times: int) -> bool:
    """Tell whether a plain loop on these cores now takes this many times its processor time."""
    slowed = threading.Event()

    def loop() -> None:
        with suppress(OSError):
            os.sched_setaffinity(0, cores)  # of this thread alone
        end = time.perf_counter() + times * _TRIAL_S
        while time.thread_time() < _TRIAL_S:
            if time.perf_counter() > end:
                slowed.set()
                return

    thread = threading.Thread(target=loop, daemon=True)
    thread.start()
    thread.join()
    return slowed.is_set()


def _add_thread(reading: _Reading, pid: int, tid: int, usual: int) -> None:
    folder = f"/proc/{pid}/task/{tid}"
    stat = _stat(folder)
    if _priority(stat) >= usual:  # one that lowered its priority has chosen to wait
        reading.waited[tid] = _waited(folder)
        reading.runnable |= stat[_STATE] == b"R"


def _priority(stat: list[bytes]) -> int:
    return -20 if int(stat[_POLICY]) == _SCHED_IDLE else -int(stat[_NICE])


def _processor_clock(pid: int) -> int:
    """As clock_getcpuclockid(3), which Python lacks. It counts threads that have ended, too."""
    return ~pid << 3 | 2


def _zeromq_threads(pid: int) -> list[int]:
    threads = []
    for tid in os.listdir(f"/proc/{pid}/task"):
        with suppress(OSError):
            if _read(f"/proc/{pid}/task/{tid}/comm").startswith(b"ZMQbg/IO"):
                threads.append(int(tid))
    return threads


def _waited(folder: str) -> float:
    return int(_words(f"{folder}/schedstat")[1]) / 1e9


def _stat(folder: str) -> list[bytes]:
    return _read(f"{folder}/stat").rpartition(b")")[2].split()


def _words(path: str) -> list[bytes]:
    return _read(path).split()


def _read(path: str) -> bytes:
    fd = os.open(path, os.O_RDONLY)
    try:
        return os.read(fd, 4096)
    finally:
        os.close(fd)
