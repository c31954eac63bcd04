"""A bot as it was at a git revision. The user's work tree and index are never touched."""

import os
import subprocess
import tempfile
from pathlib import Path

from arena.catalog.finder import at_path
from arena.catalog.frozen import freeze
from arena.catalog.sources import Source, package_source
from arena.errors import SetupError
from arena.formats.text import one_line


def freeze_revision(source: Source, revision: str) -> str:
    """Freeze the files of this bot as they were at `revision`. Returns their content hash."""
    where = f"git:{revision}"
    if source.form == "command":
        raise SetupError(f"{where}: a `cmd:` bot has no files of its own; give it a bot.toml")
    # An installed plugin is a copy, so its history is in the repository that the user is in.
    inside = Path.cwd() if source.form == "plugin" else source.root
    top = Path(_git(inside, where, "rev-parse", "--show-toplevel"))
    verify = ("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    commit = _git(top, f"{where}: there is no such revision in {top}", *verify)
    paths = _git(top, where, "ls-tree", "-r", "-z", "--name-only", commit).split("\0")
    root, wanted = _locate(source, top, paths, where)
    with tempfile.TemporaryDirectory(prefix="arena-") as scratch:
        tree, index = Path(scratch, "tree").resolve(), str(Path(scratch, "index"))
        _git(top, where, "read-tree", commit, index=index)
        checkout = ("checkout-index", "-z", "--stdin", f"--prefix={tree}/")
        _git(top, where, *checkout, index=index, stdin="\0".join(wanted))
        if source.form == "plugin":
            return freeze(package_source(source.entry, tree / root / _top_of(source)))
        return freeze(at_path(str(tree / root / source.entry)).source)


def _locate(source: Source, top: Path, paths: list[str], where: str) -> tuple[Path, list[str]]:
    """The bot's root in the repository, and the paths under it that it may need."""
    if source.form == "plugin":
        marker = source.files[0] if len(source.files) == 1 else f"{_top_of(source)}/__init__.py"
        found = [path for path in paths if f"/{path}".endswith(f"/{marker}")]
        root = Path(min(found, key=len, default=marker).removesuffix(marker))
    else:
        marker, root = source.entry or "bot.toml", source.root.relative_to(top.resolve())
    if (root / marker).as_posix() not in paths:
        raise SetupError(f"{where}: that revision of {top} has no {root / marker}")
    needed = root / _top_of(source) if source.form == "plugin" else root
    return root, [path for path in paths if path and Path(path).is_relative_to(needed)]


def _top_of(source: Source) -> str:
    return source.files[0].partition("/")[0]


def _git(folder: Path, failure: str, *args: str, index: str = "", stdin: str = "") -> str:
    try:
        done = subprocess.run(
            ["git", *args],
            cwd=folder,
            input=os.fsencode(stdin),
            capture_output=True,
            env=os.environ | ({"GIT_INDEX_FILE": index} if index else {}),
        )
    except FileNotFoundError:
        raise SetupError("a `git:` baseline needs git, which is not installed") from None
    if done.returncode:
        raise SetupError(f"{failure} ({one_line(os.fsdecode(done.stderr))})")
    return os.fsdecode(done.stdout).rstrip("\n")
