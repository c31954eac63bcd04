"""Released versions of bots. A release is never changed or deleted."""

import json
import sqlite3
from dataclasses import dataclass
from typing import Any

from arena.errors import SetupError
from arena.store.database import Database


@dataclass(frozen=True, slots=True)
class Release:
    name: str
    version: str
    content: str  # the hash of its frozen copy
    created: str
    options: dict[str, Any]
    evidence: dict[str, Any]  # the gate's summary, which outlasts the gate's run

    @property
    def text(self) -> str:
        return f"{self.name}@{self.version}"


def add_release(db: Database, release: Release) -> None:
    try:
        db.execute(
            "INSERT INTO releases (name, version, content, created, options, evidence)"
            " VALUES (?, ?, ?, ?, ?, ?)",
            (
                release.name,
                release.version,
                release.content,
                release.created,
                json.dumps(release.options),
                json.dumps(release.evidence),
            ),
        )
    except sqlite3.IntegrityError:
        raise taken(release.text) from None


def taken(text: str) -> SetupError:
    return SetupError(f"{text} is released already, and a version is never overwritten")


def list_releases(db: Database, name: str | None = None) -> list[Release]:
    """The oldest first."""
    rows = db.execute(
        "SELECT name, version, content, created, options, evidence FROM releases"
        " WHERE ?1 IS NULL OR name = ?1 ORDER BY id",
        (name,),
    )
    return [
        Release(name, version, content, created, json.loads(options), json.loads(evidence))
        for name, version, content, created, options, evidence in rows
    ]
