"""Frozen bots: copies under ARENA_HOME, named by the hash of their content."""

import errno
import json
import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from arena.catalog.portability import require_portable
from arena.catalog.sources import Source
from arena.errors import ArenaError, SetupError
from arena.folders import home, locked

SHORT_HASH = 12


def freeze(source: Source, warn: Callable[[str], None] = lambda _: None) -> str:
    """Keep a copy, unless there is a sound one already. Returns its content hash."""
    if source.form == "command":
        raise SetupError(
            "a `cmd:` or `wait:` bot cannot be frozen or sent to a cluster, as its files are "
            "not known. Put them in a folder, with the command in a bot.toml."
        )
    require_portable(source, warn)
    with drafting() as draft:
        # The hash is the copy's, in case the original is edited meanwhile.
        copy = copy_source(source, draft / "files")
        content = copy.content()
        kept = replace(copy, root=frozen_folder(content) / "files")
        with suppress(SetupError, OSError):
            found = find_frozen(content)
            renewed = found and found.before_mechanics and not source.before_mechanics
            if found and not renewed and run_bits(kept) == run_bits(copy):
                return content
        listing = {"form": source.form, "entry": source.main, "files": source.files}
        number = 1 if source.before_mechanics else 2
        text = json.dumps({"format": number, **listing, "folders": source.folders})
        (draft / "source.json").write_text(text)
        shutil.rmtree(frozen_folder(content), ignore_errors=True)
        draft.rename(frozen_folder(content))
    return content


@contextmanager
def drafting() -> Iterator[Path]:
    """An empty folder beside the frozen bots, one at a time, so any other is a killed command's."""
    folder = home() / "bots"
    with locked("bots"), copying(folder):
        folder.mkdir(exist_ok=True)
        for stale in folder.glob(".*"):
            shutil.rmtree(stale, ignore_errors=True)
        (draft := folder / ".new" / "draft").mkdir(parents=True)
        try:
            yield draft
        finally:
            shutil.rmtree(draft.parent, ignore_errors=True)


@contextmanager
def copying(folder: Path) -> Iterator[None]:
    """Words a failure, as the bot's or as the machine's."""
    try:
        yield
    except OSError as error:
        kind = SetupError if error.errno == errno.ENAMETOOLONG else ArenaError
        raise kind(f"cannot copy the bot into {folder}: {error}") from None


def copy_source(source: Source, root: Path) -> Source:
    for name in (".", *source.folders):
        (root / name).mkdir(parents=True, exist_ok=True)
    for name in source.files:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source.root / name, root / name, follow_symlinks=source.form != "folder")
    return replace(source, root=root)


def run_bits(source: Source) -> list[bool]:
    """They are no part of the hash, so a copy may be from before a `chmod`."""
    paths = (source.root / name for name in source.files)
    return [os.path.isfile(path) and bool(path.stat().st_mode & 0o100) for path in paths]


def find_frozen(content: str) -> Source | None:
    """The frozen bot whose hash starts with `content`, checked against that hash."""
    if not re.fullmatch(rf"[0-9a-f]{{{SHORT_HASH},64}}", content):
        return None
    for folder in (home() / "bots").glob(f"{content}*"):
        with suppress(OSError, ValueError, KeyError, SetupError):
            kept = json.loads((folder / "source.json").read_bytes())
            names = tuple(kept["files"]), tuple(kept.get("folders", ()))
            source = Source(kept["form"], kept["entry"], folder / "files", *names, complete=True)
            if source.content() == folder.name:
                return replace(source, before_mechanics=kept["format"] == 1)
        raise SetupError(
            f"the frozen bot in {folder} has been changed. Restore it from a backup, "
            "or add the same files to a ladder again."
        )
    return None


def frozen_folder(content: str) -> Path:
    return home() / "bots" / content


def frozen_name(name: str, content: str) -> str:
    """What names a frozen bot on the command line."""
    return re.sub(r"[^\w-]", "_", name)[:60].lstrip("-") + "@" + content[:SHORT_HASH]
