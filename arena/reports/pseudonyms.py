"""Names that stand for entrants in public. They are drawn by lot once, and then kept."""

import secrets
from collections.abc import Collection
from itertools import count
from pathlib import Path

from arena.errors import Invalid, writing
from arena.output_files import is_stream
from arena.reports.spreadsheet import spreadsheet_csv
from arena.store.database import Store
from arena.text import composed

_COLOURS = (
    "azure beige bronze cobalt copper crimson golden green indigo khaki lemon magenta maroon "
    "mauve mint navy ochre orange pink purple russet saffron sepia silver teal yellow"
)
_ANIMALS = (
    "badger beaver bison camel condor coyote dingo dolphin eagle falcon ferret gazelle gecko "
    "gibbon heron ibex iguana jaguar kestrel koala lemur leopard llama lynx magpie marmot moose "
    "narwhal ocelot osprey otter panda pelican penguin puffin quail salmon tapir toucan walrus"
)


def pseudonyms_for(store: Store, entrants: Collection[str]) -> dict[str, str]:
    """Return each entrant's pseudonym. One is drawn and stored for any who has none yet."""
    with store.transaction():
        known = list_pseudonyms(store)
        taken = {name.casefold() for name in (*known.values(), *known, *entrants)}
        for entrant in map(composed, entrants):
            if entrant not in known:
                known[entrant] = _draw(taken)
                taken.add(known[entrant])
                store.execute("INSERT INTO pseudonyms VALUES (?, ?)", (entrant, known[entrant]))
    return {entrant: known[composed(entrant)] for entrant in entrants}


def list_pseudonyms(store: Store) -> dict[str, str]:
    """Return the pseudonym of each entrant who was ever given one."""
    return dict(store.execute("SELECT entrant, pseudonym FROM pseudonyms"))


def key_sheet(store: Store) -> bytes:
    """Return who has which pseudonym, for all who were ever given one, as a CSV file."""
    return spreadsheet_csv(
        ["entrant", "pseudonym"], sorted(list_pseudonyms(store).items())
    ).encode()


def require_no_loss(key: Path, sheet: bytes) -> None:
    """Refuse to replace a file that has more than the sheet: a note, or another store's names."""
    with writing(key):
        old = key.read_bytes() if key.is_file() and not is_stream(key) else b""
    if not set(old.splitlines()) <= set(sheet.splitlines()):
        raise Invalid(
            f"{key} exists, and holds more than this store's pseudonyms. "
            "Choose another name with --key, or replace it with --force."
        )


def _draw(taken: Collection[str]) -> str:
    """No word of it is an entrant's name. A number follows once free ones are hard to find."""
    colours, animals = (
        [word for word in words.split() if word not in taken] or ["entrant"]
        for words in (_COLOURS, _ANIMALS)
    )
    names = (f"{secrets.choice(colours)}-{secrets.choice(animals)}" for _ in count())
    drawn = (name if tries < 40 else f"{name}-{tries // 20}" for tries, name in enumerate(names))
    return next(name for name in drawn if name not in taken)
