"""What keeps a test, and the bots that it writes, from harming the machine.

It needs only the standard library, as bots in the sandbox carry its text.
"""

import ctypes
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

MARK = "ARENA_TEST_MARK"  # its value is drawn for each test, whose processes inherit it
WORKER, SUPERVISOR = "arena.execution.worker", "/supervisor.py"
_PIDFD_SEND_SIGNAL = 424  # some builds of Python lack the function


def signal_own(pid: int, number: int, role: str) -> bool:
    """Signal a process only if it is this test's, and a word of its command ends in `role`."""
    with suppress(FileNotFoundError, ProcessLookupError, PermissionError), _opened(pid) as process:
        named = any(word.endswith(role.encode()) for word in _read(process, "cmdline").split(b"\0"))
        # A sandboxed bot's supervisor gets none of its worker's environment.
        if named and (_is_marked(process) or _has_marked_parent(process)):
            return not ctypes.CDLL(None).syscall(_PIDFD_SEND_SIGNAL, process, number, None, 0)
    return False


def parent_of(pid: int) -> int:
    with _opened(pid) as process:
        return _parent(process)


@contextmanager
def _opened(pid: int) -> Iterator[int]:
    """A descriptor that stays with this process, even if its id goes to another."""
    process = os.open(f"/proc/{pid}", os.O_RDONLY | os.O_DIRECTORY)
    try:
        yield process
    finally:
        os.close(process)


def _read(process: int, name: str) -> bytes:
    with open(os.open(name, os.O_RDONLY, dir_fd=process), "rb") as file:
        return file.read()


def _parent(process: int) -> int:
    return int(_read(process, "stat").rpartition(b")")[2].split()[1])


def _is_marked(process: int) -> bool:
    return f"{MARK}={os.environ[MARK]}".encode() in _read(process, "environ").split(b"\0")


def _has_marked_parent(process: int) -> bool:
    with _opened(pid := _parent(process)) as parent:
        return _parent(process) == pid and _is_marked(parent)


def _namespaces() -> set[str]:
    return {os.readlink(f"/proc/self/ns/{kind}") for kind in ("pid", "mnt", "net", "user")}


def require_confinement(outside: set[str]) -> None:
    if _namespaces() & outside or b"/init.py\0" not in Path("/proc/1/cmdline").read_bytes():
        raise SystemExit("this bot runs only in the sandbox")


def confined_only() -> str:
    """The first lines of a hostile bot. Outside the sandbox they end it before it does a thing."""
    return f"{Path(__file__).read_text()}\nrequire_confinement({_namespaces()!r})\n"
