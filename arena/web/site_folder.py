"""Writes a published site into a folder that may hold other files."""

import base64
import hashlib
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Literal

from arena.errors import Invalid, writing
from arena.output_files import DRAFTS, write_file

INDEX, ENTRANTS = "index.html", "entrants"

_OLD_DRAFT = re.compile(r"\.(.+\.html)\.\d+")  # a site may hold drafts that are named so
_DIGEST = re.compile(rb"<!-- 'sha256-([\w+/=]+)' -->\n")

_State = Literal["absent", "ours", "changed", "foreign"]


def check_site(folder: Path, force: bool) -> None:
    """Refuse, before any page is made, what would be refused whichever pages there are."""
    with writing(folder):
        _require_replaceable(folder, [INDEX, *_earlier_pages(folder)], force)


def write_site(folder: Path, pages: Mapping[str, str], force: bool = False) -> None:
    """Write the pages, and remove all that an earlier site had beside them."""
    with writing(folder):
        stale = [name for name in _earlier_pages(folder) if name not in pages]
        _require_replaceable(folder, [*pages, *stale], force)
        (folder / ENTRANTS).mkdir(parents=True, exist_ok=True)
        # Before anything is written, so that names which must go never stand beside new pages.
        gone = [INDEX, *stale] if stale else []
        for path in [*(folder / name for name in gone), *_drafts(folder)]:
            path.unlink(missing_ok=True)
        for name in sorted(pages, key=INDEX.__eq__):  # the index last, so that its links work
            if (folder / name).is_symlink():  # or the page would go where that leads
                (folder / name).unlink()
            doctype, _, rest = pages[name].encode(errors="replace").partition(b"\n")
            digest = b"<!-- 'sha256-%b' -->\n" % _digest(doctype + b"\n" + _mark(name) + rest)
            content = doctype + b"\n" + _mark(name) + digest + rest
            write_file(folder / name, content, replaceable=False)


def _require_replaceable(folder: Path, names: list[str], force: bool) -> None:
    for name in names:
        if (folder / name).is_dir() and not (folder / name).is_symlink():
            raise Invalid(f"{folder / name} is a folder. Move it, or publish into another.")
        if not force and (state := _state(folder, name)) in ("changed", "foreign"):
            what = "was changed after" if state == "changed" else "was not written by"
            raise Invalid(
                f"{folder / name} {what} `arena publish`. "
                "Move it, publish into another folder, or give it up with --force."
            )


def _earlier_pages(folder: Path) -> list[str]:
    names = (f"{ENTRANTS}/{path.name}" for path in (folder / ENTRANTS).glob("*.html"))
    return [name for name in names if _state(folder, name) != "foreign"]


def _drafts(folder: Path) -> Iterator[Path]:
    """Those that a command left when it was killed."""
    for inner in ("", f"{ENTRANTS}/"):
        yield from (folder / inner).glob(DRAFTS)
        for path in filter(Path.is_file, (folder / inner).glob(".*.html.*")):
            if old := _OLD_DRAFT.fullmatch(path.name):
                start = path.read_bytes()[:500]
                if not start or _mark(inner + old[1]) in start:
                    yield path


def _mark(name: str) -> bytes:
    """It names the file, so that a copy which someone keeps under another name is theirs."""
    return os.fsencode(f"<!-- arena publish: {name} -->\n")


def _digest(content: bytes) -> bytes:
    return base64.b64encode(hashlib.sha256(content.replace(b"\r\n", b"\n")).digest())


def _state(folder: Path, name: str) -> _State:
    """A page holds its own digest, so that any clone of a site can be updated."""
    path = folder / name
    if not os.path.lexists(path):
        return "absent"
    if path.is_symlink() or not path.is_file():
        return "foreign"
    content = path.read_bytes().replace(b"\r\n", b"\n")  # git may have changed the line ends
    if _mark(name) not in content[:500]:
        return "foreign"
    if not (noted := _DIGEST.search(content, 0, 600)):  # a page need not have one
        return "ours"
    return "ours" if noted[1] == _digest(content.replace(noted[0], b"", 1)) else "changed"
