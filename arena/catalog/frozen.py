"""Snapshots: copies of a bot's files in the store, named by their hash, which never change.

The last few of each bot are in `snapshots/`. A frozen one is in `bots/`, and stays there.
"""

import errno
import hashlib
import json
import os
import re
import shutil
from collections.abc import Container, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from arena.catalog.digests import LARGE, file_digest
from arena.catalog.sources import Source
from arena.errors import ArenaError, Invalid, SetupError
from arena.store.database import Store

SHORT_HASH = 12
_SNAPSHOTS_KEPT = 4


def snapshot(store: Store, source: Source, place: str) -> Source:
    """The files as they are now, from the store. `place` is where the bot came from."""
    versions = snapshots_of(store, place)
    taken = _stored(store, source, versions)
    with store.locked("bots"), copying(versions):
        os.utime(taken.root.parent)
        for stale in sorted(versions.glob("?" * 64), key=os.path.getmtime)[:-_SNAPSHOTS_KEPT]:
            shutil.rmtree(stale, ignore_errors=True)
            for shared in store.root.glob("snapshots/shared/*"):
                if shared.stat().st_nlink == 1:
                    shared.unlink()
    return taken


def snapshots_of(store: Store, place: str) -> Path:
    return store.root / "snapshots" / hashlib.sha256(os.fsencode(place)).hexdigest()[:16]


def freeze(store: Store, source: Source) -> str:
    """Keep a snapshot for good. Returns its content hash."""
    require_files(source)
    return _stored(store, source, store.root / "bots").root.parent.name


def require_files(source: Source) -> None:
    if source.form == "command":
        raise Invalid(
            "a `cmd:` or `wait:` bot cannot be frozen or sent to a cluster, as its files are "
            "not known. Put them in a folder, with the command in a bot.toml."
        )


def _stored(store: Store, source: Source, shelf: Path) -> Source:
    """Copies the files, unless `shelf` has a sound copy."""
    with drafting(
        store,
    ) as draft:
        folder = shelf / source.content()
        kept = _read(folder)
        if kept and kept.hand_in and shelf.name == "bots":  # its hash names a stranger's for good
            source = replace(source, hand_in=True)
        if not (kept and run_bits(kept) == run_bits(source)):
            # The hash is the copy's, in case the original is edited meanwhile.
            folder = (
                shelf / copy_source(store, source, draft / "files", set(source.files)).content()
            )
            _describe(source, draft)
            shutil.rmtree(folder, ignore_errors=True)
            shelf.mkdir(parents=True, exist_ok=True)
            draft.rename(folder)
        elif any(getattr(kept, key) != getattr(source, key) for key in _UNHASHED):
            _describe(source, draft).replace(folder / "source.json")
    return replace(source, root=folder / "files", elsewhere={})


_UNHASHED = "folders", "lacks", "hand_in", "before_mechanics"


def _describe(source: Source, folder: Path) -> Path:
    listing = {"form": source.form, "entry": source.main, "files": source.files}
    more = {"folders": source.folders, "lacks": source.lacks, "hand_in": source.hand_in}
    text = json.dumps({"format": 1 if source.before_mechanics else 2, **listing, **more})
    (folder / "source.json").write_text(text)
    return folder / "source.json"


def _read(folder: Path) -> Source | None:
    """None unless its files have the hash that names it."""
    with suppress(OSError, ValueError, KeyError, SetupError):
        kept = json.loads((folder / "source.json").read_bytes())
        names = tuple(kept["files"]), tuple(kept.get("folders", ()))
        source = Source(kept["form"], kept["entry"], folder / "files", *names)
        if source.content() == folder.name:
            source = replace(
                source, lacks=tuple(kept.get("lacks", ())), hand_in=kept.get("hand_in")
            )
            return replace(source, before_mechanics=kept["format"] == 1)
    return None


@contextmanager
def drafting(
    store: Store,
) -> Iterator[Path]:
    """An empty folder beside the frozen bots, one at a time, so any other is a killed command's."""
    folder = store.root / "bots"
    with store.locked("bots"), copying(folder):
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


def copy_source(store: Store, source: Source, root: Path, shared: Container[str] = ()) -> Source:
    """The large files among those `shared` are read-only, and take room once in the whole store."""
    for name in (".", *source.folders):
        (root / name).mkdir(parents=True, exist_ok=True)
    for name in source.files:
        original, copy = source.path(name), root / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        if original.is_symlink():
            copy.symlink_to(original.readlink())
        elif name in shared and original.stat().st_size >= LARGE:
            _share(store, original, copy)
        else:
            shutil.copy2(original, copy)
            copy.chmod(copy.stat().st_mode & 0o777 | 0o200)
    return replace(source, root=root, elsewhere={})


def _share(store: Store, original: Path, copy: Path) -> None:
    mode, digest = original.stat().st_mode & 0o555, file_digest(original)
    folder = store.root / "snapshots" / "shared"
    with suppress(OSError, SetupError):
        if file_digest(known := folder / f"{digest.hex()}-{mode:o}") == digest:
            os.link(known, copy)
            return
    shutil.copyfile(original, copy)
    copy.chmod(mode)
    with suppress(OSError):  # a file system may have no hard links
        folder.mkdir(parents=True, exist_ok=True)
        known.unlink(missing_ok=True)
        os.link(copy, known)


def run_bits(source: Source) -> list[bool]:
    """They are no part of the hash, so a copy may be from before a `chmod`."""
    paths = map(source.path, source.files)
    return [os.path.isfile(path) and bool(path.stat().st_mode & 0o100) for path in paths]


def find_frozen(store: Store, content: str) -> Source | None:
    """The frozen bot whose hash starts with `content`, checked against that hash."""
    if not re.fullmatch(rf"[0-9a-f]{{{SHORT_HASH},64}}", content):
        return None
    for folder in (store.root / "bots").glob(f"{content}*"):
        if source := _read(folder):
            return source
        raise Invalid(
            f"the frozen bot in {folder} has been changed. Restore it from a backup, "
            "or add the same files to a ladder again."
        )
    return None


def frozen_folder(store: Store, content: str) -> Path:
    return store.root / "bots" / content


def frozen_name(name: str, content: str) -> str:
    """What names a frozen bot on the command line."""
    return re.sub(r"[^\w-]", "_", name)[:60].lstrip("-") + "@" + content[:SHORT_HASH]
