"""Keeps what a confined bot compiled before its first `hello`, so that it need not do so again.

Numba's files are pickles, so they are only ever shown to the snapshot that wrote them. They are
taken once, from a process that has been told of no game, and are read-only from then on.
"""

import os
import stat
import tempfile
from contextlib import suppress
from pathlib import Path

FOLDER = "/tmp/.cache/atb-arena/compiled"  # where `sim.jit` keeps its files inside a sandbox
_MOST_FILES, _MOST_BYTES = 2000, 32 << 20


def keep(folder_fd: int, kept: Path) -> None:
    """Copy the plain files of a bot's open folder to `kept`, unless another process was first.

    Whatever cannot be kept is compiled again at each start.
    """
    with suppress(OSError):
        kept.parent.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=kept.parent.parent) as scratch:
            (draft := Path(scratch, "draft", kept.name)).mkdir(parents=True)
            _copy_files(folder_fd, draft)
            # One level up, as a folder may replace another that is empty.
            draft.parent.rename(kept.parent)


def _copy_files(folder_fd: int, target: Path) -> None:
    """The bot may still be running, so only what has been opened is judged."""
    room = _MOST_BYTES
    for name in os.listdir(folder_fd)[:_MOST_FILES]:
        with suppress(OSError):
            fd = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder_fd)
            try:
                status = os.fstat(fd)
                if stat.S_ISREG(status.st_mode) and 0 < status.st_size <= room:
                    room -= status.st_size
                    (target / name).write_bytes(os.read(fd, status.st_size))
            finally:
                os.close(fd)
