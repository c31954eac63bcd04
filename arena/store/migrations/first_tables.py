"""Formats 1 to 3: the tables of runs, games and releases."""

RUNS_AND_GAMES = (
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

RELEASES = (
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

WITHDRAWALS = ("ALTER TABLE releases ADD COLUMN withdrawn TEXT",)
