"""Writes a published site into a folder that may hold other files."""

import os
from collections.abc import Mapping
from pathlib import Path

from arena.errors import SetupError, writing

INDEX, ENTRANTS = "index.html", "entrants"


def write_site(folder: Path, pages: Mapping[str, str]) -> None:
    """Only pages of an earlier site are replaced or removed."""
    with writing(folder):
        for name in pages:
            if os.path.lexists(folder / name) and not _is_ours(folder, name):
                raise SetupError(
                    f"{folder / name} was not written by `arena publish`. "
                    "Move it, or publish into another folder."
                )
        earlier = [f"{ENTRANTS}/{path.name}" for path in (folder / ENTRANTS).glob("*.html")]
        (folder / ENTRANTS).mkdir(parents=True, exist_ok=True)
        # Removed first, as some file systems take two spellings for one name.
        for name in earlier:
            if name not in pages and _is_ours(folder, name):
                (folder / name).unlink()
        for name in sorted(pages, key=INDEX.__eq__):  # the index last, so that its links work
            doctype, _, rest = pages[name].partition("\n")
            _replace(folder / name, f"{doctype}\n{_mark(name)}\n{rest}")


def _mark(name: str) -> str:
    """It names the file, so that a copy which someone keeps under another name is theirs."""
    return f"<!-- arena publish: {name} -->"


def _is_ours(folder: Path, name: str) -> bool:
    path = folder / name
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return os.fsencode(_mark(name)) in file.read(500)


def _replace(path: Path, text: str) -> None:
    """In one step, as a web server may be reading it."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_text(text, encoding="utf-8", errors="replace")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
