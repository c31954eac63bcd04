"""Frozen bots: snapshots that the store keeps for good, and that `NAME@HASH` names."""

import re
from pathlib import Path

from arena.catalog.snapshots import keep_copy, read_copy
from arena.catalog.sources import Source
from arena.errors import Invalid
from arena.store.database import Store

SHORT_HASH = 12


def freeze(store: Store, source: Source) -> str:
    """Keep a snapshot for good, and return its content hash."""
    require_files(source)
    return keep_copy(store, source, store.root / "bots").root.parent.name


def require_files(source: Source) -> None:
    """Raise `Invalid` if the bot's files are not known, so that it cannot be frozen."""
    if source.form == "command":
        raise Invalid(
            "a `cmd:` or `wait:` bot cannot be frozen or sent to a cluster, as its files are "
            "not known. Put them in a folder, with the command in a bot.toml."
        )


def find_frozen(store: Store, content: str) -> Source | None:
    """Return the frozen bot whose hash starts with `content`. Raises `Invalid` if it is damaged."""
    if not re.fullmatch(rf"[0-9a-f]{{{SHORT_HASH},64}}", content):
        return None
    for folder in (store.root / "bots").glob(f"{content}*"):
        if source := read_copy(folder):
            return source
        raise Invalid(
            f"the frozen bot in {folder} has been changed. Restore it from a backup, "
            "or add the same files to a ladder again."
        )
    return None


def frozen_folder(store: Store, content: str) -> Path:
    """Return the folder of the frozen bot with this whole hash, whether or not it exists."""
    return store.root / "bots" / content


def frozen_name(name: str, content: str) -> str:
    """Return what names a frozen bot on the command line."""
    return re.sub(r"[^\w-]", "_", name)[:60].lstrip("-") + "@" + content[:SHORT_HASH]
