"""The folders in which the arena keeps things, and locks on them."""

import errno
import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from arena.errors import Busy, Invalid


def cache_folder() -> Path:
    """Return the folder for what the arena keeps for this user, whichever store is in use."""
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "atb-arena")


def compiled_folder() -> Path:
    base = os.environ.get("NUMBA_CACHE_DIR") or os.environ.get("XDG_CACHE_HOME")
    return Path(base or os.path.expanduser("~/.cache"), "atb-arena", "compiled")


def home() -> Path:
    return Path(os.environ.get("ARENA_HOME") or ".arena").expanduser().absolute()


@contextmanager
def locked(name: str, busy: str | None = None) -> Iterator[None]:
    """A lock that dies with its process. With `busy`, refuse with that message and do not wait."""
    path = home() / "locks" / name
    try:
        make_home()
        path.parent.mkdir(exist_ok=True)
        file = path.open("w")
    except OSError as error:
        if error.errno == errno.EMFILE:  # another folder would not help
            raise
        raise Invalid(
            f"the arena cannot keep its data in {home()}: {error.strerror}. "
            "Set ARENA_HOME to a folder that it can write."
        ) from None
    with file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | (fcntl.LOCK_NB if busy else 0))
        except BlockingIOError:
            raise Busy(busy) from None
        yield


def make_home() -> Path:
    """It hides itself from git, unless it is a folder of the user's that holds other things."""
    folder = home()
    ours = not folder.exists() or folder.resolve().name == ".arena"
    folder.mkdir(parents=True, exist_ok=True)
    if ours:
        with suppress(FileExistsError), (folder / ".gitignore").open("x") as file:
            file.write("*\n")
    return folder
