"""A bot as it was at a git revision. The user's work tree and index are never touched."""

import os
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

from arena.catalog.finder import at_path
from arena.catalog.frozen import freeze
from arena.catalog.portability import require_portable
from arena.catalog.sources import Source, package_source
from arena.errors import SetupError
from arena.folders import home, locked
from arena.text import one_line

_SUBMODULE = "160000"


def freeze_revision(source: Source, revision: str, note: Callable[[str], None]) -> str:
    """Freeze the files of this bot as they were at `revision`. Returns their content hash."""
    where = f"git:{revision}"
    if source.form == "command":
        raise SetupError(f"{where}: a `cmd:` bot has no files of its own; give it a bot.toml")

    def refuse(doubt: str) -> None:
        raise SetupError(f"{where}: {doubt}, so the baseline would play without it")

    require_portable(source, refuse)
    # An installed plugin is a copy, so its history is in the repository that the user is in.
    inside = Path.cwd() if source.form == "plugin" else source.root
    top = Path(_git(inside, where, "rev-parse", "--show-toplevel")).resolve()
    verify = ("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    commit = _git(top, f"{where}: there is no such revision in {top}", *verify)
    root, marker = _locate(source, top, commit, where)
    tree = home() / "builds" / "revision"
    with locked("revision"):
        shutil.rmtree(tree, ignore_errors=True)  # a killed command's
        try:
            tree.mkdir(parents=True)
            needed = root / _top_of(source) if source.form == "plugin" else root
            _check_out(top, commit, needed, tree / "files", where)
            old = (tree / "files").resolve() / root
            if not (old / marker).exists():
                raise SetupError(f"{where}: that revision of {top} has no {root / marker}")
            if untracked := _add_untracked(source, top / root, old, where):
                listed = one_line(", ".join(untracked))
                note(f"{where} gets these files as they are now, as git has none: {listed}")
            return freeze(replace(_found_in(old, source), complete=True), refuse)
        finally:
            shutil.rmtree(tree, ignore_errors=True)


def _found_in(old: Path, source: Source) -> Source:
    if source.form == "plugin":
        return package_source(source.main, old / _top_of(source))
    return at_path(str(old / source.main if source.form == "file" else old)).source


def _locate(source: Source, top: Path, commit: str, where: str) -> tuple[Path, str]:
    """The bot's root in the repository, and a file that it must have."""
    if source.form != "plugin":
        return source.root.relative_to(top), source.main or "bot.toml"
    marker = source.files[0] if len(source.files) == 1 else f"{_top_of(source)}/__init__.py"
    found = [path for path in _listing(top, commit, where) if f"/{path}".endswith(f"/{marker}")]
    return Path(min(found, key=len, default=marker).removesuffix(marker)), marker


def _check_out(repository: Path, commit: str, needed: Path, tree: Path, where: str) -> None:
    """The paths under `needed`, and those in their submodules."""
    listing = _listing(repository, commit, where)
    wanted = [path for path in listing if Path(path).is_relative_to(needed)]
    files = [path for path in wanted if listing[path][0] != _SUBMODULE]
    index = str(home() / "builds" / "revision" / "index")
    _git(repository, where, "read-tree", commit, index=index)
    checkout = ("checkout-index", "-z", "--stdin", f"--prefix={tree}/")
    _git(repository, where, *checkout, index=index, stdin="\0".join(files))
    for path in set(wanted) - set(files):
        failure = f"{where}: the submodule {path} lacks its commit of that revision"
        if not (repository / path / ".git").exists():
            raise SetupError(f"{failure}. Run: git submodule update --init --recursive")
        _check_out(repository / path, listing[path][1], Path(), tree / path, failure)


def _add_untracked(source: Source, now: Path, old: Path, where: str) -> list[str]:
    """Without its ignored weights, say, an unchanged bot would lose to itself."""
    if not now.is_dir():
        return []
    tracked = set(_git(now, where, "ls-files", "-z", "--recurse-submodules").split("\0"))
    added = []
    for name in source.files:
        # The module that a one-file bot links to is outside what was checked out.
        linked = source.form == "file" and (source.root / name).is_symlink()
        if (linked or name not in tracked) and not (old / name).exists():
            (old / name).parent.mkdir(parents=True, exist_ok=True)
            (old / name).unlink(missing_ok=True)
            shutil.copy(source.root / name, old / name, follow_symlinks=source.form != "folder")
            added.append(name)
    for name in source.folders:
        if not os.path.lexists(old / name):
            (old / name).mkdir(parents=True)
    return added


def _listing(repository: Path, commit: str, where: str) -> dict[str, tuple[str, str]]:
    """Each path's mode and object."""
    listing = {}
    for line in _git(repository, where, "ls-tree", "-r", "-z", commit).split("\0")[:-1]:
        details, _, path = line.partition("\t")
        mode, _, name = details.split()
        listing[path] = mode, name
    return listing


def _top_of(source: Source) -> str:
    return source.files[0].partition("/")[0]


@cache
def _repository_variables() -> list[str]:
    """A hook is run with these set, and they would override the folder that we name."""
    asked = subprocess.run(["git", "rev-parse", "--local-env-vars"], capture_output=True, text=True)
    return [name for name in asked.stdout.split() if "CONFIG" not in name]


def _git(folder: Path, failure: str, *args: str, index: str = "", stdin: str = "") -> str:
    try:
        env = {key: one for key, one in os.environ.items() if key not in _repository_variables()}
        done = subprocess.run(
            ["git", *args],
            cwd=folder,
            input=os.fsencode(stdin),
            capture_output=True,
            env=env | ({"GIT_INDEX_FILE": index} if index else {}),
        )
    except FileNotFoundError:
        raise SetupError("a `git:` baseline needs git, which is not installed") from None
    if done.returncode:
        raise SetupError(f"{failure} ({one_line(os.fsdecode(done.stderr))})")
    return os.fsdecode(done.stdout).rstrip("\n")
