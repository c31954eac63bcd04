"""Opens the store, brings its format up to date, and words its failures."""

import errno
import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from arena.errors import ArenaError, Invalid
from arena.folders import home, locked
from arena.store.migrations import MIGRATIONS

Database = sqlite3.Connection

_BUSY_SECONDS = 120
_DAMAGED = (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT)
_FORBIDDEN = (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY)


@contextmanager
def open_store(*, create: bool = False, migrate: bool = True) -> Iterator[Database]:
    """Without `create`, a store that does not exist reads as an empty one and leaves no trace,
    and one that cannot be written can still be read.
    """
    path = home() / "arena.db"
    try:
        with closing(_connect(path, create, migrate)) as db:
            yield db
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in _DAMAGED:
            raise Invalid(f"{path} is damaged, or is not an arena's store: {error}") from None
        if code in _FORBIDDEN:
            raise Invalid(f"{path} cannot be written: {error}. Set ARENA_HOME.") from None
        if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_BUSY):
            failure = ArenaError(
                f"{path} cannot be written: {error}. "
                + ("" if code == sqlite3.SQLITE_BUSY else "Is the disk full? ")
                + "What was stored is whole."
            )
            for note in getattr(error, "__notes__", ()):
                failure.add_note(note)
            raise failure from None
        raise


def _connect(path: Path, create: bool, migrate: bool) -> Database:
    if not create and not os.path.exists(path):
        return _prepared(path, _open(":memory:"))
    if not create and not (os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)):
        return _read_only(path)
    # SQLite does not wait for a rival while it switches a new file to WAL.
    with locked("store"):
        return _prepared(path, _open(path.as_uri()), migrate)


def _open(uri: str) -> Database:
    return sqlite3.connect(uri, timeout=_BUSY_SECONDS, isolation_level=None, uri=True)


def _read_only(path: Path) -> Database:
    if not os.access(path, os.R_OK):
        raise Invalid(f"{path} cannot be read: {os.strerror(errno.EACCES)}")
    # SQLite reads in WAL mode through a log and its index, and cannot make them here.
    logged, indexed = (os.path.exists(f"{path.resolve()}-{end}") for end in ("wal", "shm"))
    how = "immutable=1" if not logged else "mode=ro" if indexed else "mode=ro&vfs=unix-none"
    with ExitStack() as unused:
        db = unused.enter_context(closing(_open(f"{path.as_uri()}?{how}")))
        if logged and not indexed:
            db.execute("PRAGMA locking_mode = EXCLUSIVE")  # which keeps the index in memory
        if _version(path, db) == len(MIGRATIONS):
            unused.pop_all()
            return db
        db.backup(copy := _open(""))  # a temporary file, which can be migrated
    _prepared(path, copy).execute("PRAGMA query_only = ON")
    return copy


def _version(path: Path, db: Database) -> int:
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    if version > len(MIGRATIONS):
        raise Invalid(
            f"{path} has format {version}, and this arena reads up to {len(MIGRATIONS)}. "
            "Upgrade atb-arena, or set ARENA_HOME to another folder."
        )
    return version


def _prepared(path: Path, db: Database, migrate: bool = True) -> Database:
    try:
        version = _version(path, db)
        db.execute("PRAGMA journal_mode = WAL")
        # A killed process loses nothing. A power cut may lose the last games, never the store.
        db.execute("PRAGMA synchronous = NORMAL")
        db.execute("PRAGMA foreign_keys = ON")
        for number, steps in enumerate(MIGRATIONS[version:] if migrate else (), version + 1):
            with transaction(db):
                for step in steps:
                    db.execute(step) if isinstance(step, str) else step(db)
                db.execute(f"PRAGMA user_version = {number}")
    except BaseException:
        db.close()
        raise
    return db


@contextmanager
def transaction(db: Database, *, write: bool = True) -> Iterator[None]:
    """All or nothing; a reader sees one moment. Inside another transaction, part of that one."""
    if db.in_transaction:
        yield
        return
    with db:
        db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        yield


def intern(db: Database, text: str) -> int:
    row = db.execute("SELECT id FROM texts WHERE text = ?", (text,)).fetchone()
    if row is None:
        return db.execute("INSERT INTO texts (text) VALUES (?)", (text,)).lastrowid or 0
    return int(row[0])


def text_of(db: Database, number: int) -> str:
    return str(db.execute("SELECT text FROM texts WHERE id = ?", (number,)).fetchone()[0])
