"""Which of the files in a folder or a hand-in is the bot."""

import hashlib
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath
from zipfile import is_zipfile

from arena.catalog.digests import file_digest
from arena.catalog.sources import MANIFEST, Source, list_files
from arena.catalog.zips import require_small, unzip
from arena.errors import Invalid, NotFound, SetupError
from arena.store.database import Store
from arena.text import one_line

_VERSIONS_KEPT = 2
_LARGEST_READ = 1_000_000
_CLASS = re.compile(r"^[ \t]*class[ \t]+(\w+)[ \t]*\(([^()]{1,200})\)", re.MULTILINE)
_ACTS = re.compile(r"def act\b|arena_bots")
_MISSPELT = re.compile(r"(?:(?P<stem>.+)\.py|bot\.toml)(?P<txt>\.txt)?", re.IGNORECASE)
_NOT_BOTS = {
    r"zip": "a zip inside the hand-in, which is not unpacked. Unpack it, or ask for a plain zip.",
    r"rar|7z|tar|t?gz|bz2|xz|zst": "an archive, but not a zip. Unpack it, or ask for a zip.",
    r"ipynb": "a notebook. Ask for its code as a .py file.",
    r"java|jar|js|ts|c|cpp|rs|go|pl|rb|exe": f"not Python: it needs a folder with a {MANIFEST}.",
    r"pdf|docx?|odt|rtf|pages|txt|md|html?": "a document, not a bot.",
}


def unpacked(store: Store, path: Path) -> Path:
    """The folder that holds the files of a hand-in that is a folder or a zip."""
    try:
        if os.path.isdir(path):
            return Path(os.path.realpath(path))
        if not os.path.isfile(path):
            raise NotFound("there is no such file or folder")
        if path.suffix.lower() != ".zip" and not _MISSPELT.fullmatch(path.name):
            raise Invalid(f"it is {_kind(path.name) or 'not a .py file, a zip or a folder.'}")
        return _unpack(store, path)
    except OSError as error:
        raise Invalid(f"{path}: cannot read it: {error.strerror}") from None
    except SetupError as error:
        raise Invalid(f"{path}: {error}") from None


@contextmanager
def named_as(path: Path, folder: Path) -> Iterator[None]:
    """In errors, the folder goes by the hand-in that it came from."""
    try:
        yield
    except SetupError as error:
        raise Invalid(str(error).replace(str(folder), str(path))) from None


def choose(top: Path, confined: bool) -> tuple[Source, str]:
    """The folder's files with the one that plays, and a sentence if another could have.

    It is the bot.toml, else bot.py, else the only script with a bot's class, nearest the top.
    Raises `SetupError`, naming the candidates, if that leaves none or several.
    """
    source = list_files(top, confined=confined)
    while source.files and (inner := _only_folder(source)):
        source = list_files(source.root / inner, confined=confined)
    source = _renamed(source)
    own = [name for name in source.files if "node_modules" not in name.split("/")]
    scripts = [name for name in own if name.endswith(".py")]
    named = [name for name in own if PurePosixPath(name.lower()).name in (MANIFEST, "bot.py")]
    bots = _defining_bots(source, scripts) if len({*scripts, *named}) > 1 else []
    if not (found := sorted({*named, *bots}) or scripts):
        raise Invalid(f"{top}: {_why_no_bot(own)}")
    first = min(map(_precedence, found))
    best, *level = (name for name in found if _precedence(name) == first)
    if level:
        raise Invalid(
            f"{top}: any of {_some([best, *level])} could be the bot. "
            "Name the one that should play bot.py, and put it at the top."
        )
    described = best.endswith(MANIFEST)  # then it says which of the scripts in its folder runs
    inside = best.removesuffix(MANIFEST)
    others = [
        name for name in found if name != best and not (described and name.startswith(inside))
    ]
    note = f"{best} plays, and not {_some(others)}." if others else ""
    if not (note or best in named) and len(scripts) > 1:
        note = f"{best} plays, as no other script has a bot's class."
    return replace(source, main=best), note


def _precedence(name: str) -> tuple[int, bool, bool]:
    path = PurePosixPath(name.lower())
    return len(path.parts), path.name != MANIFEST, path.name != "bot.py"


def _only_folder(source: Source) -> str:
    """The folder that holds all the files, as after zipping one."""
    first = source.files[0].partition("/")[0]
    return first if all(name.startswith(f"{first}/") for name in source.files) else ""


def _renamed(source: Source) -> Source:
    renames = _renames([name for name in source.files if "node_modules/" not in name])
    files = tuple(sorted(renames.get(name, name) for name in source.files))
    moved = {right: source.path(name) for name, right in renames.items()}
    return replace(source, files=files, elsewhere={**source.elsewhere, **moved})


def _renames(names: Sequence[str]) -> dict[str, str]:
    """Endings in capitals; and the `.txt` that an editor adds, if there is no other code."""
    matches = [(name, m) for name in names if (m := _MISSPELT.fullmatch(PurePosixPath(name).name))]
    if any(not match["txt"] and match["stem"] for _, match in matches):
        matches = [(name, match) for name, match in matches if not (match["txt"] and match["stem"])]
    taken, renames = set(names), {}
    for name, match in matches:
        right = str(
            PurePosixPath(name).with_name(f"{match['stem']}.py" if match["stem"] else MANIFEST)
        )
        if right not in taken:
            taken.add(right)
            renames[name] = right
    return renames


def _defining_bots(source: Source, scripts: Sequence[str]) -> list[str]:
    """The scripts with a bot's class. They need not compile."""
    classes: list[tuple[str, str, set[str]]] = []
    for name in scripts:
        with suppress(OSError), source.path(name).open(encoding="utf-8-sig", errors="replace") as f:
            code = f.read(_LARGEST_READ)
            hint = {"Bot"} if "arena" in code and _ACTS.search(code) else set()
            for defined, written in _CLASS.findall(code):
                classes.append((name, defined, hint | set(re.findall(r"\w+", written))))
    known, bots = {"Bot"}, []
    for _ in range(5):  # generations of subclasses
        bots = [one for one in classes if not known.isdisjoint(one[2])]
        known |= {defined for _, defined, _ in bots}
    return [name for name, _, _ in bots]


def _why_no_bot(names: Sequence[str]) -> str:
    needs = f"there is no .py file, and no {MANIFEST} that says how to run a bot"
    kinds = {_kind(name): name for name in reversed(names)}
    if kind := next((one for one in _NOT_BOTS.values() if one in kinds), None):
        return f"{needs}: {one_line(kinds[kind])} is {kind}"
    return f"{needs}: " + (f"only {_some(names)}." if names else "it is empty.")


def is_no_data(path: Path) -> bool:
    """Whether the file is of a kind that people hand in, and that bots do not read."""
    return bool(_kind(path.name)) and path.suffix.lower() != ".txt" and not is_zipfile(path)


def _kind(name: str) -> str | None:
    ending = name.rpartition(".")[2].lower()
    return next((kind for known, kind in _NOT_BOTS.items() if re.fullmatch(known, ending)), None)


def _some(names: Sequence[str]) -> str:
    return one_line(", ".join(sorted(names)[:5])) + (", …" if len(names) > 5 else "")


def _unpack(store: Store, hand_in: Path) -> Path:
    """Into the store, once for each version. The hand-in is never written."""
    require_small(hand_in)
    origin = hashlib.sha256(os.fsencode(os.path.abspath(hand_in))).hexdigest()[:16]
    versions = Path(os.path.realpath(store.root), "hand-ins", origin)
    copy, draft = versions / file_digest(hand_in.resolve()).hex()[:32], versions / "draft"
    with store.locked("hand-ins"):
        if copy.exists():
            return copy
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        try:
            if hand_in.suffix.lower() == ".zip":
                unzip(hand_in, draft)
            else:
                shutil.copy(hand_in, draft / "bot.py")
            draft.rename(copy)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        older = sorted(set(versions.iterdir()) - {copy}, key=os.path.getmtime)
        for stale in older[:-_VERSIONS_KEPT]:
            stale.rename(draft)  # so that a kill leaves no part of it under its name
            shutil.rmtree(draft, ignore_errors=True)
    return copy
