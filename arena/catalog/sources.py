"""The files that make a bot what it is, and their hash."""

import ast
import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from arena.errors import SetupError
from arena.folders import home

MAX_FILES = 20_000
MAX_BYTES = 1_000_000_000
MANIFEST = "bot.toml"
MAX_DEPTH = 64

_LITTER = (".*", "__pycache__", "*.log", "arena-releases.toml")
# In hand-ins only: elsewhere they are part of hashes that users have stored.
SYSTEM_LITTER = ("__MACOSX", "[Tt]humbs.db", "[Dd]esktop.ini", "Icon\r", "~$*")
_SCRIPTS = {".py", ".js", ".mjs", ".cjs", ".ts", ".jar", ".java", ".sh", ".pl", ".rb", ".lua"}
_PLAYS = re.compile(rb"def act\b|arena_bots")

# Which of a file's neighbours are other people's: none, any that is a bot, or any entry.
Rivals = Literal["", "bots", "entries"]


@dataclass(frozen=True, slots=True)
class Source:
    form: Literal["file", "folder", "plugin", "command"]
    main: str  # the file, the plugin's target, or the command
    root: Path
    files: tuple[str, ...]
    folders: tuple[str, ...] = ()  # a copy has even the empty ones, which are no part of the hash
    complete: bool = False  # it only ever plays as a copy, so a copy can lack nothing
    rivals: Rivals = ""
    withheld: tuple[str, ...] = ()  # the rivals that it imports
    before_mechanics: bool = False  # frozen when there were none, whatever the SDK now declares

    def content(self) -> str:
        """The same for the same files, wherever they are."""
        digest = hashlib.sha256(os.fsencode(f"{self.form}\0{self.main}\0"))
        for name in self.files:
            digest.update(os.fsencode(name) + b"\0" + self._hash(self.root / name))
        return digest.hexdigest()

    def fingerprint(self) -> bytes:
        """The same for the same files under any names, if the one that runs is the same."""
        hashes = {name: self._hash(self.root / name) for name in self.files}
        main = hashes.get(self.main, b"")
        return hashlib.sha256(main + b"".join(sorted(hashes.values()))).digest()

    def has_content(self, content: str) -> bool:
        with suppress(SetupError):  # a file is gone
            return self.content() == content
        return False

    def _hash(self, path: Path) -> bytes:
        try:
            if self.form == "folder" and path.is_symlink():
                return hashlib.sha256(b"link\0" + os.readlink(bytes(path))).digest()
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").digest()
        except OSError as error:
            raise SetupError(f"{path}: cannot read the file: {error.strerror}") from None


def is_code(name: str) -> bool:
    return Path(name).suffix in _SCRIPTS or name == MANIFEST


def is_litter(name: str) -> bool:
    return any(fnmatch(name, pattern) for pattern in (*SYSTEM_LITTER, "._*", "__pycache__"))


def main_script(folder: Path) -> Path | None:
    """A folder needs no bot.toml if it is plain which file is the bot."""
    scripts = list(folder.glob("bot.py")) or list(folder.glob("[!._]*.py"))
    return scripts[0] if len(scripts) == 1 else None


def is_entry(path: Path) -> bool:
    return not path.name.startswith((".", "_")) and (os.path.isdir(path) or path.suffix == ".py")


def is_rival(path: Path, rivals: Rivals) -> bool:
    if rivals != "bots":
        return rivals == "entries" and is_entry(path)
    if os.path.isdir(path):
        marked = any(os.path.lexists(path / name) for name in (MANIFEST, "bot.py"))
        return marked or any(is_rival(one, rivals) for one in path.rglob("*.py") if one.is_file())
    with suppress(OSError):
        return path.suffix == ".py" and path.is_file() and bool(_PLAYS.search(path.read_bytes()))
    return False


def file_source(path: Path, rivals: Rivals = "") -> Source:
    """The file, and the modules and packages beside it that it imports, however indirectly."""
    root, files, unread = path.parent, {path.name}, [path.name]
    folders, withheld, seen = set[str](), set[str](), {path.stem}
    while unread:
        for module in _imported(root / unread.pop()) - seen:
            seen.add(module)
            lone = os.path.isfile(root / f"{module}.py")
            neighbour = f"{module}.py" if lone else module
            if is_rival(root / neighbour, rivals):
                withheld.add(neighbour)
                continue
            found, inner = ([neighbour], []) if lone else _walk(root, (), module)
            if scripts := [name for name in found if name.endswith(".py")]:
                unread += scripts
                files.update(found)
                folders.update(inner)
    source = Source("file", path.name, root, tuple(sorted(files)), tuple(sorted(folders)))
    return replace(source, rivals=rivals, withheld=tuple(sorted(withheld)))


def _imported(path: Path) -> set[str]:
    try:
        nodes = list(ast.walk(ast.parse(path.read_bytes())))
    except (OSError, SyntaxError, ValueError, RecursionError, MemoryError):
        return set()  # starting the bot will show the error in full
    names = [one.name for node in nodes if isinstance(node, ast.Import) for one in node.names]
    names += [n.module for n in nodes if isinstance(n, ast.ImportFrom) and n.module and not n.level]
    return {name.partition(".")[0] for name in names} - {"arena"}


def folder_source(folder: Path, ignore: Sequence[str], script: str = "") -> Source:
    """`script` is the bot, in a folder that has no bot.toml."""
    files, folders = _walk(folder, ignore)
    return Source("folder", script, folder, tuple(files), tuple(folders))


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
    files, folders = _walk(package.parent, (), package.name)
    return Source("plugin", target, package.parent, tuple(files or [package.name]), tuple(folders))


def command_source(words: Sequence[str], folder: Path) -> Source:
    """The programs and scripts that a command names. Its other files may well be its logs."""
    files = [
        word
        for word in words
        if os.path.isfile(folder / word)
        and (Path(word).suffix in _SCRIPTS or os.access(folder / word, os.X_OK))
    ]
    return Source("command", "\0".join(words), folder, tuple(files))


def _walk(root: Path, ignore: Sequence[str], below: str = "") -> tuple[list[str], list[str]]:
    """The files and the folders in `root / below`, by their names from `root`."""
    files, folders, size = list[str](), list[str](), 0
    patterns = (*_LITTER, *(one.strip("/") for one in ignore))
    try:
        for path, is_folder in _paths(root / below, root, patterns, 0):
            (folders if is_folder else files).append(path.relative_to(root).as_posix())
            size += 0 if is_folder else path.lstat().st_size
            if max(len(files), len(folders)) > MAX_FILES or size > MAX_BYTES:
                raise SetupError(
                    f"{root / below}: a bot may have {MAX_FILES:,} files and "
                    f"{MAX_BYTES // 10**9} GB. List what it does not need under `ignore` in a "
                    "bot.toml."
                )
    except OSError as error:
        raise SetupError(f"{error.filename}: cannot read the folder: {error.strerror}") from None
    return sorted(files), sorted(folders)


def _paths(
    folder: Path, root: Path, ignore: Sequence[str], depth: int
) -> Iterator[tuple[Path, bool]]:
    if not os.path.isdir(folder):
        return
    if depth > MAX_DEPTH:
        raise SetupError(f"{root}: a bot's folders may be nested {MAX_DEPTH} deep")
    if folder != root:
        yield folder, True
    for path in folder.iterdir():
        name = path.relative_to(root).as_posix()
        spellings = () if name == MANIFEST else (path.name, name)
        if any(fnmatch(one, pattern) for pattern in ignore for one in spellings):
            continue
        if path.is_symlink() or path.is_file():
            yield path, False
        elif path != home() and not (path / "pyvenv.cfg").exists():
            yield from _paths(path, root, ignore, depth + 1)
