"""Finds a hand-in's bot, which may be in a zip inside it."""

from contextlib import suppress
from pathlib import Path

from arena.catalog.choosing import SCRIPT_OR_MANIFEST, some_of
from arena.catalog.folders import folder_source
from arena.catalog.sources import Source, list_files
from arena.catalog.zips import holds_code, unpack
from arena.errors import Invalid, SetupError
from arena.store.database import Store

ZIPS_DEEP = 2  # a zip may hold the zip with the bot


def bot_inside(store: Store, top: Path, shown_as: Path, zips_deep: int) -> tuple[Source, str]:
    """Return the bot in a folder. If it has no code, then that in the one zip which has."""
    try:
        return folder_source(top, "confined", shown_as)
    except Invalid:
        files: tuple[str, ...] = ()
        with suppress(SetupError):
            files = list_files(top, "", ["node_modules"], confined=True).files
        zips = [name for name in files if name.lower().endswith(".zip")]
        if not (zips and zips_deep) or any(
            SCRIPT_OR_MANIFEST.fullmatch(Path(n).name) for n in files
        ):
            raise
    if len(with_code := [name for name in zips if holds_code(top / name)]) > 1:
        raise Invalid(f"{shown_as}: any of {some_of(with_code)} could be the bot. Hand in one.")
    inner = (with_code or zips)[0]
    try:
        unpacked = unpack(store, top / inner)
    except SetupError as error:
        raise Invalid(str(error).replace(str(top), str(shown_as))) from None
    source, note = bot_inside(store, unpacked, shown_as / inner, zips_deep - 1)
    unused = [name for name in files if name != inner]
    return (
        source,
        f"{note} Only {inner} is used, and not {some_of(unused)}.".lstrip() if unused else note,
    )
