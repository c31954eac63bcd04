"""Released versions of bots. A release may be withdrawn, but is never changed or deleted."""

import json
import sqlite3
from dataclasses import astuple, dataclass
from typing import Any, TypedDict

from arena.errors import Invalid
from arena.store.database import Store


class Evidence(TypedDict, total=False):
    """What a release keeps of its gate's result, as that run may be deleted."""

    name: str  # of the gate's run
    verdict: str
    baseline: str | None
    policy: str
    suite: str
    seed: int | None
    games: int
    digest: str
    bounds: list[float] | None
    opponents: list[dict[str, Any]]
    positions: dict[str, Any] | None
    warnings: list[str]
    record: dict[str, Any]  # as the release file has it
    folder: str  # of that file, from the store's
    rebuilt: bool  # from a record, so no gate was played here


@dataclass(frozen=True, slots=True)
class Release:
    """A released version of a bot."""

    name: str
    version: str
    content: str  # the hash of its frozen copy
    created: str
    options: dict[str, Any]
    evidence: Evidence
    withdrawn: str | None = None  # when

    @property
    def text(self) -> str:
        """Return what names the release on a command line."""
        return f"{self.name}@{self.version}"


def add_release(store: Store, release: Release) -> None:
    """Store a release. Raises `Invalid` if that version is there already."""
    *texts, options, evidence, withdrawn = astuple(release)
    try:
        store.execute(
            "INSERT INTO releases VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
            (*texts, json.dumps(options), json.dumps(evidence), withdrawn),
        )
    except sqlite3.IntegrityError:
        raise already_released(release.text) from None


def already_released(text: str) -> Invalid:
    """Return the error that refuses a second release named `NAME@VERSION`."""
    return Invalid(f"{text} is released already, and a version is never overwritten")


def list_releases(store: Store, name: str | None = None) -> list[Release]:
    """Return the releases of the bot with this name, or of all bots, the oldest first."""
    rows = store.execute(
        "SELECT name, version, content, created, options, evidence, withdrawn FROM releases"
        " WHERE ?1 IS NULL OR name = ?1 ORDER BY id",
        (name,),
    )
    return [
        Release(name, version, content, created, json.loads(options), json.loads(evidence), when)
        for name, version, content, created, options, evidence, when in rows
    ]


def keep_rebuilt(store: Store, release: Release) -> bool:
    """Add a release that was rebuilt from its record, unless one made here has its version."""
    with store.transaction():
        for other in list_releases(store, release.name):
            if other.version == release.version and "rebuilt" not in other.evidence:
                return False
        store.execute(
            "DELETE FROM releases WHERE name = ? AND version = ?", (release.name, release.version)
        )
        add_release(store, release)
    return True


def withdraw_release(store: Store, release: Release, when: str) -> None:
    """Mark the release as withdrawn, unless it is already."""
    store.execute(
        "UPDATE releases SET withdrawn = ifnull(withdrawn, ?) WHERE name = ? AND version = ?",
        (when, release.name, release.version),
    )
