"""Frozen bots: copies under ARENA_HOME, named by the hash of their content."""

import json
import re
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

from arena.catalog.sources import Source
from arena.errors import ArenaError, SetupError
from arena.store.database import home, locked

SHORT_HASH = 12


def freeze(source: Source) -> str:
    """Keep a copy, unless there is one already. Returns its content hash."""
    if source.form == "command":
        raise SetupError(
            "a `cmd:` or `wait:` bot cannot be frozen or sent to a cluster, as its files are "
            "not known. Put them in a folder, with the command in a bot.toml."
        )
    shelf = home() / "bots"
    try:
        with locked("bots"):
            shelf.mkdir(exist_ok=True)
            with tempfile.TemporaryDirectory(dir=shelf, prefix=".") as scratch:
                draft = Path(scratch, "draft")
                # The hash is the copy's, in case the original is edited meanwhile.
                content = copy_source(source, draft / "files").content()
                listing = {"form": source.form, "entry": source.entry, "files": source.files}
                (draft / "source.json").write_text(json.dumps({"format": 1, **listing}))
                if not (shelf / content).exists():
                    draft.rename(shelf / content)
    except OSError as error:
        raise ArenaError(f"cannot copy the bot into {shelf}: {error}") from None
    return content


def copy_source(source: Source, root: Path) -> Source:
    for name in source.files:
        original, copy = source.root / name, root / name
        as_link = source.form == "folder" and original.is_symlink()
        if as_link and (
            original.readlink().is_absolute() or not original.resolve().is_relative_to(source.root)
        ):
            raise SetupError(
                f"{original} is a link out of the bot's folder, so no copy can hold it"
            )
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(original, copy, follow_symlinks=not as_link)
    return replace(source, root=root)


def thaw(content: str) -> Source | None:
    """The frozen bot whose hash starts with `content`, checked against that hash."""
    if not re.fullmatch(rf"[0-9a-f]{{{SHORT_HASH},64}}", content):
        return None
    for folder in (home() / "bots").glob(f"{content}*"):
        try:
            kept = json.loads((folder / "source.json").read_bytes())
            source = Source(kept["form"], kept["entry"], folder / "files", tuple(kept["files"]))
            if source.content() == folder.name:
                return source
        except (OSError, ValueError, KeyError, SetupError):
            pass
        raise SetupError(f"the frozen bot in {folder} has been changed. Restore it from a backup.")
    return None


def frozen_folder(content: str) -> Path:
    return home() / "bots" / content


def frozen_name(name: str, content: str) -> str:
    """What names a frozen bot on the command line."""
    return re.sub(r"[^\w-]", "_", name)[:60].lstrip("-") + "@" + content[:SHORT_HASH]
