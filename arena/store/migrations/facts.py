"""Format 5: tables and enums take the place of a run's `findings`, and of sentences."""

import json
import re
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_RUNS = """CREATE TABLE new_runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    created TEXT NOT NULL,
    seed INTEGER NOT NULL,
    secrecy TEXT NOT NULL,
    settings TEXT NOT NULL,  -- JSON: the stored form of its kind's model
    suite INTEGER,  -- among the texts
    finished INTEGER NOT NULL DEFAULT 0,
    pairs INTEGER NOT NULL DEFAULT 0,
    seconds REAL NOT NULL DEFAULT 0
)"""
# Each has a run's rows in order, as `arena.store.tables` reads them. A list is JSON.
_LISTS = {
    "left_out": "bot reason",
    "entry_folders": "path",
    "hand_ins": "name label slots contents current present problem failed failure",
    "ladder_plans": "playing pairs",
    "seedings": "groups finalists",
    "play_off_stages": "slots start end",
    "rounds": "start couples out",
    "gate_stops": "opponent",
    "gate_positions": "suite total candidate baseline lost verdict",
    "regressions": "opponent setup side turn baseline_choice candidate_choice baseline_game "
    "candidate_game commands baseline_result candidate_result",
}
_SET_ASIDE = "it is not the version in the folder"

_Map = dict[str, Any]


def keep_facts_in_tables(db: sqlite3.Connection, _root: Path) -> None:
    """Move each run's findings, and the pseudonyms, into tables of their own."""
    for table, columns in _LISTS.items():
        quoted = ", ".join(f'"{column}"' for column in columns.split())
        db.execute(
            f"""CREATE TABLE {table} (run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
            position INTEGER NOT NULL, {quoted}, PRIMARY KEY (run, position)) WITHOUT ROWID"""
        )
    db.execute(_RUNS)
    for row in db.execute("SELECT * FROM runs").fetchall():
        _move_run(db, row)
    # Or a new run could take the number, and so the default name, of a deleted one.
    db.execute("DELETE FROM sqlite_sequence WHERE name = 'new_runs'")
    db.execute("UPDATE sqlite_sequence SET name = 'new_runs' WHERE name = 'runs'")
    db.execute("DROP TABLE runs")
    db.execute("ALTER TABLE new_runs RENAME TO runs")
    set_aside = "UPDATE entrants SET status = 'set_aside', reason = '' WHERE reason = ?"
    db.execute(set_aside, (_SET_ASIDE,))
    _move_pseudonyms(db)


def _move_run(db: sqlite3.Connection, row: tuple[Any, ...]) -> None:
    run, name, kind, created, seed, settings, findings, *progress = row
    settings, findings = json.loads(settings), json.loads(findings)
    entrants = db.execute("SELECT details FROM entrants WHERE run = ? ORDER BY slot", (run,))
    texts = [json.loads(details)["text"] for (details,) in entrants]
    if findings.get("rounds") and "seeding" not in findings:  # it was paired by its slots
        groups = [[slot] for slot in range(len(texts))]
        findings["seeding"] = {"groups": groups, "finalists": len(texts)}
    for table, rows in _rows_of(findings):
        for position, values in enumerate(rows):
            cells = [_cell(values.get(column)) for column in _LISTS[table].split()]
            marks = ", ".join("?" * len(cells))
            db.execute(f"INSERT INTO {table} VALUES (?, ?, {marks})", (run, position, *cells))
    if findings.get("secret"):
        secrecy = "for_good" if kind == "ladder" else "until_finished"
    else:
        secrecy = "drawn" if findings.get("drawn", True) else "typed"
    if "gauntlet" in settings:
        settings["gauntlet"] = texts[0] if settings["gauntlet"] else None
    kind, suite = "final" if "format" in settings else kind, settings.pop("suite", None)
    db.execute(
        "INSERT INTO new_runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (run, name, kind, created, seed, secrecy, json.dumps(settings), suite, *progress),
    )


def _rows_of(findings: _Map) -> Iterator[tuple[str, list[_Map]]]:
    for key in "left_out", "rounds", "regressions":
        yield key, findings.get(key, [])
    yield "play_off_stages", findings.get("play_off", [])
    folders = [findings["folder"]] if "folder" in findings else findings.get("entries_in", [])
    yield "entry_folders", [{"path": folder} for folder in folders]
    yield "hand_ins", [{"name": name, **row} for name, row in findings.get("hand_ins", {}).items()]
    yield "gate_stops", [{"opponent": ""}] if "failed_fast" in findings else []
    single = {"ladder_plans": "group", "seedings": "seeding", "gate_positions": "positions"}
    for table, key in single.items():
        yield table, [findings[key]] if key in findings else []


def _cell(value: object) -> object:
    if isinstance(value, str) and re.search("[\ud800-\udfff]", value):  # a path that is not UTF-8
        return value.encode(errors="surrogatepass")
    return json.dumps(value) if isinstance(value, list) else value


def _move_pseudonyms(db: sqlite3.Connection) -> None:
    db.execute("CREATE TABLE pseudonyms (entrant TEXT PRIMARY KEY, pseudonym TEXT NOT NULL UNIQUE)")
    marked = "FROM texts WHERE text GLOB 'pseudonym [[]*'"
    for (text,) in db.execute(f"SELECT text {marked}").fetchall():
        db.execute("INSERT INTO pseudonyms VALUES (?, ?)", json.loads(text.partition(" ")[2]))
    db.execute(f"DELETE {marked}")
