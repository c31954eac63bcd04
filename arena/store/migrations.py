"""The store's format. Migration N leads to version N, and never changes once released."""

import json
import os
import sqlite3
from collections import Counter
from collections.abc import Callable
from typing import Any

from arena.folders import home

_RUNS_AND_GAMES = (
    """CREATE TABLE runs (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT NOT NULL UNIQUE,
        kind TEXT NOT NULL,
        created TEXT NOT NULL,
        seed INTEGER NOT NULL,
        settings TEXT NOT NULL,  -- JSON: what a resumed run must repeat
        findings TEXT NOT NULL DEFAULT '{}',  -- JSON: what the games alone do not tell
        finished INTEGER NOT NULL DEFAULT 0,
        pairs INTEGER NOT NULL DEFAULT 0,
        seconds REAL NOT NULL DEFAULT 0
    )""",
    """CREATE TABLE entrants (
        run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
        slot INTEGER NOT NULL,
        label TEXT NOT NULL,
        details TEXT NOT NULL,  -- JSON
        status TEXT NOT NULL,
        reason TEXT NOT NULL,
        PRIMARY KEY (run, slot)
    ) WITHOUT ROWID""",
    # Rule sets and lineups, which would otherwise be repeated for every game.
    "CREATE TABLE texts (id INTEGER PRIMARY KEY, text TEXT NOT NULL UNIQUE)",
    # Narrow, as standings read all of it.
    """CREATE TABLE pairs (
        run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
        number INTEGER NOT NULL,
        first INTEGER NOT NULL,
        second INTEGER NOT NULL,
        as_left INTEGER,  -- the first bot's half points in each game; NULL in a void pair
        as_right INTEGER,
        fresh INTEGER NOT NULL,  -- 0 if these bots played exactly these games before
        turns INTEGER NOT NULL,
        left_lineup INTEGER NOT NULL,
        right_lineup INTEGER NOT NULL,
        match_seed INTEGER NOT NULL,
        match_pair INTEGER NOT NULL,
        digests BLOB NOT NULL,
        PRIMARY KEY (run, number)
    ) WITHOUT ROWID""",
    "CREATE INDEX pairs_by_play ON pairs (run, first, second, substr(digests, 29, 8))",
    """CREATE TABLE games (
        run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
        number INTEGER NOT NULL,  -- pair N holds games 2N and 2N + 1
        left_slot INTEGER NOT NULL,
        right_slot INTEGER NOT NULL,
        winner TEXT,
        reason TEXT,
        turns INTEGER NOT NULL,
        setup TEXT NOT NULL,
        replay INTEGER NOT NULL,
        PRIMARY KEY (run, number)
    ) WITHOUT ROWID""",
    """CREATE TABLE replays (
        id INTEGER PRIMARY KEY,
        rules INTEGER NOT NULL,
        digest BLOB NOT NULL,
        packed BLOB NOT NULL
    )""",
    """CREATE TABLE faults (
        run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
        game INTEGER NOT NULL,
        slot INTEGER NOT NULL,
        kind TEXT NOT NULL,
        stage TEXT NOT NULL,
        turn INTEGER NOT NULL,
        detail TEXT NOT NULL,
        PRIMARY KEY (run, game, slot)
    ) WITHOUT ROWID""",
    """CREATE TABLE turn_times (
        run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
        slot INTEGER NOT NULL,
        micros INTEGER NOT NULL,  -- to two significant digits
        turns INTEGER NOT NULL,
        PRIMARY KEY (run, slot, micros)
    ) WITHOUT ROWID""",
)

_RELEASES = (
    """CREATE TABLE releases (
        id INTEGER PRIMARY KEY,
        name TEXT NOT NULL,
        version TEXT NOT NULL,
        content TEXT NOT NULL,
        created TEXT NOT NULL,
        options TEXT NOT NULL,  -- JSON
        evidence TEXT NOT NULL,  -- JSON
        UNIQUE (name, version)
    )""",
)

_WITHDRAWALS = ("ALTER TABLE releases ADD COLUMN withdrawn TEXT",)


def _mark_hand_ins(db: sqlite3.Connection) -> None:
    """Entrants gain `hand_in`. A protection that was off only by default is now unset."""
    runs = db.execute("SELECT id, kind, settings, findings FROM runs").fetchall()
    entrants: dict[tuple[int, int], dict[str, Any]] = {
        (run, slot): json.loads(details)
        for run, slot, details in db.execute("SELECT run, slot, details FROM entrants")
    }
    # `ladder add FOLDER` left no trace but this: bots of one folder that joined together.
    added = {key: (key[0], _folder(bot.get("origin", ""))) for key, bot in entrants.items()}
    joined = Counter((added[key], bot.get("joined")) for key, bot in entrants.items())
    here = os.path.realpath(home().parent)
    found = {
        place for (place, _), bots in joined.items() if bots > 1 and place[1] not in ("", here)
    }
    marked = {key for key in entrants if added[key] in found}
    folders = {}
    for run, _, _, text in runs:
        findings = json.loads(text)
        histories = findings.get("hand_ins", {}).values()
        marked |= {(run, slot) for history in histories for slot in history["slots"]}
        folders[run] = {os.path.basename(folder) for folder in findings.get("entries_in", ())}
    for key, bot in entrants.items():  # by names, as the store may have moved since
        parent = _folder(bot["text"])
        if parent and os.path.basename(os.path.realpath(parent)) in folders[key[0]]:
            marked.add(key)
    contents = {entrants[key]["content"] for key in marked}
    for key, bot in entrants.items():  # a final or a match names one by its hash
        frozen = bot["content"][:12] and f"@{bot['content'][:12]}" in bot["text"]
        if key in marked or (frozen and bot["content"] in contents and not bot.get("origin")):
            marked.add(key)
            row = json.dumps(bot | {"hand_in": True}), *key
            db.execute("UPDATE entrants SET details = ? WHERE run = ? AND slot = ?", row)
    contests = {run for run, _ in marked}
    for run, kind, *texts in runs:
        settings, findings = map(json.loads, texts)
        settings |= {key: settings.get(key) or None for key in ("sandbox", "hide_built_ins")}
        findings |= {"secret": True} if kind == "ladder" and run in contests else {}
        changed = json.dumps(settings), json.dumps(findings), run
        db.execute("UPDATE runs SET settings = ?, findings = ? WHERE id = ?", changed)


def _folder(text: str) -> str:
    return os.path.dirname(text.removesuffix("/."))


Step = str | Callable[[sqlite3.Connection], None]
MIGRATIONS: tuple[tuple[Step, ...], ...] = (
    _RUNS_AND_GAMES,
    _RELEASES,
    _WITHDRAWALS,
    (_mark_hand_ins,),
)
