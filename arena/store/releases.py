"""Released versions of bots. A release may be withdrawn, but is never changed or deleted."""

import json
import sqlite3
from dataclasses import astuple, dataclass
from typing import Any

from arena.errors import Invalid, SetupError
from arena.store.database import Store


@dataclass(frozen=True, slots=True)
class Release:
    name: str
    version: str
    content: str  # the hash of its frozen copy
    created: str
    options: dict[str, Any]
    evidence: dict[str, Any]  # the gate's summary, which outlasts the gate's run
    withdrawn: str | None = None  # when

    @property
    def text(self) -> str:
        return f"{self.name}@{self.version}"


def add_release(store: Store, release: Release) -> None:
    *texts, options, evidence, withdrawn = astuple(release)
    try:
        store.execute(
            "INSERT INTO releases VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
            (*texts, json.dumps(options), json.dumps(evidence), withdrawn),
        )
    except sqlite3.IntegrityError:
        raise taken(release.text) from None


def taken(text: str) -> SetupError:
    return Invalid(f"{text} is released already, and a version is never overwritten")


def list_releases(store: Store, name: str | None = None) -> list[Release]:
    """The oldest first."""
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
    store.execute(
        "UPDATE releases SET withdrawn = ifnull(withdrawn, ?) WHERE name = ? AND version = ?",
        (when, release.name, release.version),
    )
