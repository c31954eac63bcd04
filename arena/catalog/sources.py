"""The files that make a bot what it is, and their hash."""

import ast
import hashlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from arena.errors import SetupError
from arena.store.database import home

MAX_FILES = 20_000
MAX_BYTES = 1_000_000_000

_LITTER = (".*", "__pycache__", "*.log")
_SCRIPTS = {".py", ".js", ".mjs", ".cjs", ".ts", ".jar", ".java", ".sh", ".pl", ".rb", ".lua"}


@dataclass(frozen=True, slots=True)
class Source:
    form: Literal["file", "folder", "plugin", "command"]
    entry: str  # the file, the plugin's target, or the command
    root: Path
    files: tuple[str, ...]

    def content(self) -> str:
        """The same for the same files, wherever they are."""
        digest = hashlib.sha256(os.fsencode(f"{self.form}\0{self.entry}\0"))
        for name in self.files:
            digest.update(os.fsencode(name) + b"\0" + self._hash(self.root / name))
        return digest.hexdigest()

    def _hash(self, path: Path) -> bytes:
        try:
            if self.form == "folder" and path.is_symlink():
                return hashlib.sha256(b"link\0" + os.readlink(bytes(path))).digest()
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").digest()
        except OSError as error:
            raise SetupError(f"{path}: cannot read the file: {error.strerror}") from None


def file_source(path: Path) -> Source:
    """The file, and the modules and packages beside it that it imports, however indirectly."""
    root, files, unread = path.parent, {path.name}, [path.name]
    while unread:
        for module in _imported(root / unread.pop()):
            if (root / f"{module}.py").is_file():
                found = [f"{module}.py"]
            else:
                found = [f"{module}/{name}" for name in _walk(root / module, ())]
                found = found if any(name.endswith(".py") for name in found) else []
            unread += [name for name in found if name not in files and name.endswith(".py")]
            files.update(found)
    return Source("file", path.name, root, tuple(sorted(files)))


def _imported(path: Path) -> set[str]:
    try:
        nodes = list(ast.walk(ast.parse(path.read_bytes())))
    except (OSError, SyntaxError, ValueError, RecursionError, MemoryError):
        return set()  # starting the bot will show the error in full
    names = [one.name for node in nodes if isinstance(node, ast.Import) for one in node.names]
    names += [n.module for n in nodes if isinstance(n, ast.ImportFrom) and n.module and not n.level]
    return {name.partition(".")[0] for name in names} - {"arena"}


def folder_source(folder: Path, ignore: Sequence[str]) -> Source:
    return Source("folder", "", folder, tuple(_walk(folder, ignore)))


def plugin_source(target: str) -> Source:
    """The whole top-level package, or module, that holds the bot."""
    top = target.partition(":")[0].partition(".")[0]
    spec = find_spec(top)
    if spec is None:
        raise SetupError(f"a plugin names the bot {target}, but there is no module {top!r}")
    return package_source(
        target, Path(next(iter(spec.submodule_search_locations or [str(spec.origin)])))
    )


def package_source(target: str, package: Path) -> Source:
    inside = [f"{package.name}/{name}" for name in _walk(package, ())]
    return Source("plugin", target, package.parent, tuple(inside or [package.name]))


def command_source(words: Sequence[str], folder: Path) -> Source:
    """The programs and scripts that a command names. Its other files may well be its logs."""
    files = [
        word
        for word in words
        if os.path.isfile(folder / word)
        and (Path(word).suffix in _SCRIPTS or os.access(folder / word, os.X_OK))
    ]
    return Source("command", "\0".join(words), folder, tuple(files))


def _walk(root: Path, ignore: Sequence[str]) -> list[str]:
    names, size = [], 0
    for path in _files(root, (*_LITTER, *(one.strip("/") for one in ignore))):
        names.append(path.relative_to(root).as_posix())
        size += path.lstat().st_size
        if len(names) > MAX_FILES or size > MAX_BYTES:
            raise SetupError(
                f"{root}: a bot may have {MAX_FILES:,} files and {MAX_BYTES // 10**9} GB. "
                "List what it does not need under `ignore` in a bot.toml."
            )
    return sorted(names)


def _files(root: Path, ignore: Sequence[str]) -> Iterator[Path]:
    store = home()
    for parent, folders, files in os.walk(root):
        entered = []
        for name in (*folders, *files):
            path = Path(parent, name)
            spellings = (name, path.relative_to(root).as_posix())
            if any(fnmatch(one, pattern) for pattern in ignore for one in spellings):
                continue
            if path.is_symlink() or path.is_file():
                yield path
            elif path != store and not (path / "pyvenv.cfg").exists():
                entered.append(name)
        folders[:] = [name for name in folders if name in entered]
