"""Released versions of bots. A release is never changed or deleted."""

import json
import sqlite3
from dataclasses import astuple, dataclass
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
    *texts, options, evidence = astuple(release)
    try:
        db.execute(
            "INSERT INTO releases VALUES (NULL, ?, ?, ?, ?, ?, ?)",
            (*texts, json.dumps(options), json.dumps(evidence)),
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
    return [Release(*row[:4], *map(json.loads, row[4:])) for row in rows]
