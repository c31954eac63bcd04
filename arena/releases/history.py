"""What the gate asks git about releases. Outside a repository, every answer is empty."""

import os
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path

from arena.catalog.git import ask_git, listed_by_git
from arena.releases.file import RELEASE_FILE, Record

_MOST_COMMITS = 50  # each costs a checkout of the bot


def repository_of(folder: Path) -> Path | None:
    """Return the top folder of the repository that holds this one."""
    top = ask_git(folder, "rev-parse", "--show-toplevel")
    return Path(top).resolve() if top else None


def head_commit(folder: Path) -> str | None:
    """Return the commit that is checked out."""
    return ask_git(folder, "rev-parse", "--verify", "--quiet", "HEAD") or None


def is_shallow(folder: Path) -> bool:
    """Say whether the clone lacks the older part of its history."""
    return ask_git(folder, "rev-parse", "--is-shallow-repository") == "true"


def has_commit(folder: Path, commit: str) -> bool:
    """Say whether the clone has this commit."""
    return ask_git(folder, "cat-file", "-t", commit) == "commit"


def likely_commits(folder: Path, record: Record) -> Iterator[str]:
    """Yield the commits that may hold a release's files, the likeliest first.

    A release is often made before its files are committed, and history may be rewritten, so the
    recorded commit is only the first guess.
    """
    known = [record.commit] if record.commit and has_commit(folder, record.commit) else []
    yield from known
    log_of_all = partial(ask_git, folder, "log", "--all")
    adding = log_of_all("--format=%H", f"-S{record.snapshot}", "--", RELEASE_FILE)
    log = log_of_all("--full-history", "--format=%at %H", "--", *_paths(record))
    # By the author's date, which a rebase keeps.
    released = datetime.fromisoformat(record.created).timestamp()
    dated = (line.partition(" ") for line in log.splitlines())
    touching = sorted(dated, key=lambda words: abs(int(words[0] or 0) - released))
    commits = dict.fromkeys([*known, *adding.split(), *(words[2] for words in touching)])
    yield from list(commits)[len(known) : _MOST_COMMITS]


def _paths(record: Record) -> list[str]:
    if record.form == "plugin":
        package = record.main.partition(":")[0].partition(".")[0]
        return [f":(top,glob)**/{package}/**", f":(top,glob)**/{package}.py"]
    if record.form == "file":
        return [f":(literal){name}" for name in record.files or [record.main]]
    return ["."]


def left_out_of_clones(folder: Path, paths: Sequence[Path]) -> list[Path]:
    """Return those of `paths` that git ignores, or that are outside this folder's repository."""
    if not (top := repository_of(folder)):
        return []
    inside = [path for path in paths if path.is_relative_to(top)]
    ignored = ask_git(top, "check-ignore", "-z", "--stdin", stdin="\0".join(map(str, inside)))
    kept = set(inside) - set(map(Path, ignored.split("\0")))
    return [path for path in paths if path not in kept]


def release_folders() -> list[Path]:
    """Return the folders with a release file in the working folder's repository, or near it."""
    here = Path.cwd().resolve()
    files = [here / RELEASE_FILE]
    if top := repository_of(here):
        flags = "--cached", "--others", "--exclude-standard"
        files += [top / name for name in listed_by_git(top, *flags, f":(glob)**/{RELEASE_FILE}")]
    else:
        files += [*here.glob(f"[!.]*/{RELEASE_FILE}"), *here.glob(f"[!.]*/*/{RELEASE_FILE}")]
    return list(dict.fromkeys(path.parent for path in files if os.path.lexists(path)))
