"""Starts one bot, and makes sure that nothing of it outlives the referee.

    python -I -S keeper.py STATUS_FD SOCKET_FOLDER COMMAND...

Standard input is a pipe from the referee: when that closes, for whatever reason, the bot and all
that it started are killed. The lines written to STATUS_FD are `pid N`, then `exit N`; or `error
TEXT` alone. Runs once for every bot process, so it imports as little as it can.
"""

import contextlib
import os
import select
import signal
import sys

_PR_SET_CHILD_SUBREAPER = 36


def main(status: int, socket_folder: str, command: list[str]) -> None:
    os.set_inheritable(status, False)
    _adopt_orphans()
    woken, waker = os.pipe()
    os.set_blocking(waker, False)
    signal.set_wakeup_fd(waker, warn_on_full_buffer=False)
    for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: None)
    try:
        bot = os.posix_spawnp(
            command[0],
            command,
            os.environ,
            file_actions=[(os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0)],
            setpgroup=0,
            setsigdef=(signal.SIGPIPE, signal.SIGXFSZ),
        )
    except OSError as error:
        _report(status, f"error {error.strerror}")
    else:
        _report(status, f"pid {bot}")
        code = _watch(bot, woken)
        if code is not None:
            _report(status, f"exit {code}")
        _kill_all(bot)
    with contextlib.suppress(OSError):
        for name in os.listdir(socket_folder):
            os.unlink(os.path.join(socket_folder, name))
        os.rmdir(socket_folder)


def _adopt_orphans() -> None:
    """A child that leaves the bot's process group then still ends up as ours to kill."""
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _report(status: int, line: str) -> None:
    with contextlib.suppress(BrokenPipeError):  # the referee is gone; the clean-up still matters
        os.write(status, f"{line}\n".encode())


def _watch(bot: int, woken: int) -> int | None:
    """The bot's exit code, or None if we are told to stop first."""
    while 0 not in select.select([0, woken], [], [])[0]:
        if set(os.read(woken, 4096)) != {signal.SIGCHLD}:
            break
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if ended[0] == bot:
                return os.waitstatus_to_exitcode(ended[1])
    return None


def _kill_all(bot: int) -> None:
    with contextlib.suppress(OSError):
        os.killpg(bot, signal.SIGKILL)
    with contextlib.suppress(ChildProcessError):
        while True:  # each death hands us that process's children
            for child in _children():
                with contextlib.suppress(OSError):
                    os.kill(child, signal.SIGKILL)
            os.wait()


def _children() -> list[int]:
    with contextlib.suppress(OSError), open(f"/proc/self/task/{os.getpid()}/children") as listing:
        return [int(pid) for pid in listing.read().split()]
    return []


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2], sys.argv[3:])
