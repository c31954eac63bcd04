"""Each entrant's pseudonym. They are kept among the texts, so every run and backup has them."""

import json

from arena.store.database import Database, intern

_PREFIX = "pseudonym "


def list_pseudonyms(db: Database) -> dict[str, str]:
    rows = db.execute("SELECT text FROM texts WHERE text GLOB ?", (f"{_PREFIX}[[]*",))
    return dict(json.loads(text.removeprefix(_PREFIX)) for (text,) in rows)


def add_pseudonym(db: Database, entrant: str, pseudonym: str) -> None:
    intern(db, _PREFIX + json.dumps([entrant, pseudonym]))
