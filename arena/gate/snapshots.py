"""Everything that the gate asks of the catalog's snapshots and revisions."""

from collections.abc import Callable
from dataclasses import replace

from arena.catalog.frozen import find_frozen, freeze, frozen_name
from arena.catalog.revisions import freeze_revision
from arena.catalog.sources import Source
from arena.gate.release_file import Record

__all__ = ["frozen_name", "has_snapshot", "rebuild_snapshot", "take_snapshot"]


def has_snapshot(content: str) -> bool:
    """Say whether the store holds the snapshot with this hash."""
    return find_frozen(content) is not None


def take_snapshot(source: Source, revision: str | None, tell: Callable[[str], None]) -> str:
    """Freeze the bot as it is now, or as it was at a revision, and return the hash."""
    return freeze(source, tell) if revision is None else freeze_revision(source, revision, tell)


def rebuild_snapshot(source: Source, revision: str, record: Record) -> bool:
    """Freeze a release's bot as it was at a revision, and say whether that is the release."""
    then = replace(source, form=record.form, main=record.main)
    if record.form == "file":
        then = replace(then, files=tuple(n for n in record.files if (source.root / n).exists()))
    # A folder's untracked files are added to the revision, and may be newer than the release.
    tries = [replace(then, files=()), then] if record.form == "folder" else [then]
    return any(freeze_revision(bot, revision, lambda _: None) == record.snapshot for bot in tries)
