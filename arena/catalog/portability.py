"""Whether a copy of a bot's files would be the same bot.

A bot that misses a file often falls back without a word, and only plays worse. So its code is
searched for the names of files that no copy would hold.
"""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from arena.catalog.sources import Source, is_code, is_rival
from arena.errors import SetupError

_LARGEST_READ = 1_000_000
_MOST_PATTERNS = 200
_QUOTED = re.compile(r"""(["'])(?P<text>[^"'\n\0]{1,200})\1""")
_WRITTEN = re.compile(r"""\s*(,\s*(mode=)?["'][wax]b?["']|\)\.(write_|touch))""")
_PLACEHOLDER = re.compile(r"\$?\{[^{}]*\}|%\d*[ds]|\*+")


def require_portable(source: Source, warn: Callable[[str], None]) -> None:
    """Raises `SetupError` if a copy would lack something. `warn` hears of what only may be."""
    require_own_links(source)
    if source.complete or source.form == "plugin":
        return
    for script, path in _left_behind(source):
        name = os.path.relpath(path, source.root)
        named = f"{source.root / script} names {name}"
        if source.form == "file":
            raise SetupError(
                f"{named}, but a one-file bot is only that file and what it imports. "
                "Put it in a folder with its data, and name the folder."
            )
        if name.startswith("../"):
            raise SetupError(f"{named}, outside the bot's folder, so no copy has it. Move it in.")
        if any(part.startswith(".") for part in Path(name).parts):
            raise SetupError(f"{named}, but hidden files are no part of a bot. Rename it.")
        warn(f"{named}, which `ignore` in its bot.toml keeps out of every copy")


def is_portable(source: Source) -> bool:
    doubts: list[str] = []
    with suppress(SetupError):
        require_portable(source, doubts.append)
        return not doubts
    return False


def require_own_links(source: Source) -> None:
    """Your own one-file bot may link to a module elsewhere: its copy holds the module itself."""
    if source.form != "folder" and not source.rivals:
        return
    files = set(source.files)
    for name in source.files:
        path = source.root / name
        target = os.path.relpath(os.path.realpath(path), source.root)
        if target == name:
            continue
        spelt = os.readlink(path) if path.is_symlink() else "/"
        leaves = os.path.normpath(Path(name).parent / spelt).startswith(("/", "../"))
        if leaves or target.startswith("../") or _lacks(source, files, source.root / target):
            raise SetupError(f"{path} is a link out of the bot's files, so no copy can hold it")


def variables_named(source: Source) -> list[str]:
    """Those of the user's environment that the bot's code mentions."""
    named = {text for _, text in quoted(source) if text in os.environ}
    return sorted(one for one in named - {"HOME", "PATH", "TMPDIR"} if not one.startswith("ARENA_"))


def _left_behind(source: Source) -> Iterator[tuple[str, Path]]:
    files, patterns = set(source.files), 0
    for script, text in dict.fromkeys(quoted(source)):
        folder, name = os.path.split(_PLACEHOLDER.sub("*", text).removeprefix("*/").rstrip("/"))
        if os.path.isabs(text) or "*" in folder or len(re.findall(r"\w", name)) < 2:
            continue
        patterns += "*" in name
        # A path may count from the working folder, or from the script's own.
        for base in dict.fromkeys((source.root, (source.root / script).parent)):
            place = Path(os.path.normpath(base / folder))
            paths = [place / name] if os.path.exists(place / name) else []
            if "*" in name and patterns <= _MOST_PATTERNS and os.path.isdir(place):
                with suppress(OSError):
                    paths = sorted(place.glob(name))
            yield from ((script, path) for path in paths if _is_missed(source, files, path))


def _is_missed(source: Source, files: set[str], path: Path) -> bool:
    top = os.path.relpath(path, source.root).partition("/")[0]
    if top != ".." and is_rival(source.root / top, source.rivals):
        return False  # it was never this bot's
    if path.suffix == ".log" or top in (".git", ".arena", "__pycache__"):
        return False
    return _lacks(source, files, path)


def _lacks(source: Source, files: set[str], path: Path) -> bool:
    name = os.path.relpath(path, source.root)
    return os.path.exists(path) and name not in files and name not in (".", *source.folders)


def quoted(source: Source) -> Iterator[tuple[str, str]]:
    """Each string in the bot's own code, with its file. Not those that it opens for writing."""
    for name in source.files:
        if is_code(name) and name != "bot.toml" and "node_modules/" not in name:
            with suppress(OSError), (source.root / name).open(errors="replace") as file:
                code = file.read(_LARGEST_READ)
                for found in _QUOTED.finditer(code):
                    if not _WRITTEN.match(code, found.end()):
                        yield name, found["text"]
