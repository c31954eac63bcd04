"""Starts one bot, and makes sure that nothing of it outlives the referee.

    python -I -S supervisor.py STATUS_FD SOCKET_FOLDER COMMAND...

Standard input is a pipe from the referee: when that closes, for whatever reason, the bot and all
that it started are killed. The lines written to STATUS_FD are `pid N`, perhaps `error TEXT`, then
`exit N`. If a signal ends the supervisor, its status is not 0. It runs once for every bot process,
so it imports as little as it can.
"""

import contextlib
import os
import select
import signal
import sys

_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36


def main(status: int, socket_folder: str, command: list[str]) -> bool:
    """False if a signal ended it."""
    os.set_inheritable(status, False)
    adopt_orphans()
    woken, waker = os.pipe()
    os.set_blocking(waker, False)
    signal.set_wakeup_fd(waker, warn_on_full_buffer=False)
    for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: None)
    if not (bot := os.fork()):
        _become_bot(status, command)
    undisturbed = _watch(bot, woken, status)
    with contextlib.suppress(OSError):
        os.killpg(bot, signal.SIGKILL)
    kill_children()
    with contextlib.suppress(OSError):
        for name in os.listdir(socket_folder):
            os.unlink(os.path.join(socket_folder, name))
        os.rmdir(socket_folder)
    return undisturbed


def _become_bot(status: int, command: list[str]) -> None:
    os.setpgid(0, 0)
    _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # which Python ignores
        signal.signal(number, signal.SIG_DFL)
    _report(status, f"pid {os.getpid()}")
    try:
        os.execvp(command[0], command)
    except OSError as error:
        _report(status, f"error {error.strerror}")
    os._exit(127)


def adopt_orphans() -> None:
    """A descendant whose parent dies then becomes our child, for `kill_children` to find."""
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)


def _prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(option, value, 0, 0, 0)


def _report(status: int, line: str) -> None:
    with contextlib.suppress(BrokenPipeError):  # the referee is gone; the clean-up still matters
        os.write(status, f"{line}\n".encode())


def _watch(bot: int, woken: int, status: int) -> bool:
    """Until the bot ends or the referee lets go of it. False if a signal comes first."""
    while 0 not in select.select([0, woken], [], [])[0]:
        if set(os.read(woken, 4096)) != {signal.SIGCHLD}:
            return False
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if ended[0] == bot:
                _report(status, f"exit {os.waitstatus_to_exitcode(ended[1])}")
                return True
    return True


def kill_children(besides: frozenset[int] = frozenset()) -> None:
    while children := set(_children()) - besides:  # each death hands us that process's children
        for child in children:
            with contextlib.suppress(OSError):
                os.kill(child, signal.SIGKILL)
        for child in children:
            with contextlib.suppress(ChildProcessError):
                os.waitpid(child, 0)


def _children() -> list[int]:
    with contextlib.suppress(OSError), open(f"/proc/self/task/{os.getpid()}/children") as listing:
        return [int(pid) for pid in listing.read().split()]
    return []


if __name__ == "__main__":
    sys.exit(not main(int(sys.argv[1]), sys.argv[2], sys.argv[3:]))
