"""Lists and copies what a build left, which may be a stranger's work. It follows no link."""

import os
import shutil
import stat
from collections.abc import Iterator, Mapping
from pathlib import Path

from arena.catalog.sources import MAX_DEPTH
from arena.referee.sandbox.init import MAX_FILES

MAX_MB = 2048
_MAX_PATH_BYTES = 2048  # half of what Linux allows, which leaves room for the store's own path


class LimitError(Exception):
    """A build left more than it may. The message names the limit."""


def walk(root: Path) -> Iterator[tuple[str, os.stat_result]]:
    """Yield the folders, regular files and links under `root`. A folder precedes what it holds."""
    waiting = [""]
    while waiting:
        folder = waiting.pop()
        for name in (folder + inner for inner in os.listdir(root / folder)):
            status = (root / name).lstat()
            if stat.S_IFMT(status.st_mode) in (stat.S_IFDIR, stat.S_IFREG, stat.S_IFLNK):
                yield name, status
            if stat.S_ISDIR(status.st_mode):
                waiting.append(f"{name}/")


def passes_a_link(root: Path, path: Path) -> bool:
    """Say whether `path`, or any folder between `root` and it, is a link."""
    parts = path.relative_to(root).parts
    return any(os.path.islink(root.joinpath(*parts[: end + 1])) for end in range(len(parts)))


def copy_out(top: Path, targets: Mapping[str, Path]) -> None:
    """Copy each named folder of `top` to its target, once the build's processes have all ended.

    Raises `LimitError` before it writes anything.
    """
    top.chmod(0o700)
    found, size = [], 0
    for name, status in walk(top):
        found.append((name, status))
        size += status.st_size  # what a copy takes, also of a sparse file or a hard link
        _require_limits(name, len(found), size)
        if not stat.S_ISLNK(status.st_mode):  # before the walk enters it
            (top / name).chmod(_mode(status))
    for folder, target in targets.items():
        shutil.rmtree(target, ignore_errors=True)
        target.mkdir()
        for name, status in found:
            if name.startswith(f"{folder}/"):
                _copy(top / name, target / name.removeprefix(f"{folder}/"), status)


def _require_limits(name: str, count: int, size: int) -> None:
    for over, limit in (
        (size > MAX_MB << 20, f"{MAX_MB:,} MB of files"),
        (count > MAX_FILES, f"{MAX_FILES:,} files"),
        (name.count("/") > MAX_DEPTH + 2, f"{MAX_DEPTH} nested folders"),  # below `_/_`
        (len(os.fsencode(name)) > _MAX_PATH_BYTES, f"{_MAX_PATH_BYTES:,} bytes in a path"),
    ):
        if over:
            raise LimitError(f"it went over the sandbox's limit of {limit}")


def _mode(status: os.stat_result) -> int:
    return 0o755 if stat.S_ISDIR(status.st_mode) or status.st_mode & 0o100 else 0o644


def _copy(original: Path, copy: Path, status: os.stat_result) -> None:
    if stat.S_ISDIR(status.st_mode):
        copy.mkdir()
    elif stat.S_ISLNK(status.st_mode):
        os.symlink(os.readlink(original), copy)
    else:
        shutil.copyfile(original, copy)
        copy.chmod(_mode(status))
        os.utime(copy, ns=(status.st_atime_ns, status.st_mtime_ns))  # a cache goes by these
