"""Which of a hand-in's files are its bot."""

import hashlib
import os
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from arena.catalog.frozen import copy_source
from arena.catalog.portability import quoted, require_own_links
from arena.catalog.sources import MANIFEST, SYSTEM_LITTER, Source, folder_source
from arena.catalog.zips import require_small, unzip
from arena.errors import SetupError
from arena.folders import home, locked
from arena.text import one_line

_VERSIONS_KEPT = 2
_LARGEST_READ = 1_000_000
_CLASS = re.compile(r"^[ \t]*class[ \t]+(\w+)[ \t]*\(([^()]{1,200})\)", re.MULTILINE)
_ACTS = re.compile(r"def act\b|arena_bots")
_EXPECTED = re.compile(r"(^|/)(bot|main)\.py$", re.IGNORECASE)
_MISSPELT = re.compile(r"(?:(?P<stem>.+)\.py|bot\.toml)(?P<txt>\.txt)?", re.IGNORECASE)
_NOT_BOTS = {
    r"zip": "a zip inside the hand-in, which is not unpacked. Unpack it, or ask for a plain zip.",
    r"rar|7z|tar|t?gz|bz2|xz|zst": "an archive, but not a zip. Unpack it, or ask for a zip.",
    r"ipynb": "a notebook. Ask for its code as a .py file.",
    r"java|jar|js|ts|c|cpp|rs|go|pl|rb|exe": f"not Python: it needs a folder with a {MANIFEST}.",
    r"pdf|docx?|odt|rtf|pages|txt|md|html?": "a document, not a bot.",
}


@dataclass(frozen=True, slots=True)
class Choice:
    folder: Path  # the bot's, which for a zip is in the store
    script: str  # from `folder`. Empty if a bot.toml says how to run it
    note: str = ""


def choose(path: Path) -> Choice:
    """For a hand-in that is a folder, a zip, or a script with an odd ending."""
    try:
        if os.path.isdir(path):
            return _choose_in(Path(os.path.realpath(path)), path)
        if not os.path.isfile(path):
            raise SetupError("there is no such file or folder")
        if _MISSPELT.fullmatch(path.name):
            return _choose_in(
                _copy_of_file(path, lambda to: shutil.copy(path, to / "bot.py")), path
            )
        if path.suffix.lower() != ".zip":
            raise SetupError(f"it is {_kind(path.name) or 'not a .py file, a zip or a folder.'}")
        return _choose_in(_copy_of_file(path, lambda to: unzip(path, to)), path)
    except OSError as error:
        raise SetupError(f"{path}: cannot read it: {error.strerror}") from None
    except SetupError as error:
        raise SetupError(f"{path}: {error}") from None


@contextmanager
def named_as(path: Path, folder: Path) -> Iterator[None]:
    """In errors, a file in the store goes by the hand-in that it came from."""
    try:
        yield
    except SetupError as error:
        copy = re.escape(str(_copies())) + r"/\w+/\w+"
        if not folder.is_relative_to(_copies()):
            raise
        raise SetupError(re.sub(copy, lambda _: str(path), str(error))) from None


def _choose_in(top: Path, hand_in: Path) -> Choice:
    if os.path.lexists(top / MANIFEST):  # unlisted, as it may hold much that it ignores
        return Choice(top, "")
    source = folder_source(top, SYSTEM_LITTER)
    own = [name for name in source.files if "node_modules" not in name.split("/")]
    if renames := _renames(own):
        require_own_links(source)
        key = source.content()
        mended = _copy(hand_in, key, lambda to: _copy_renamed(source, renames, to))
        return _choose_in(mended, hand_in)
    scripts = [name for name in own if name.endswith(".py")]
    manifests = [name for name in own if PurePosixPath(name).name == MANIFEST]
    bots = _defining_bots(top, scripts) if len(scripts) + len(manifests) > 1 else {}
    described = tuple(name.removesuffix(MANIFEST) for name in manifests)
    found = manifests + [name for name in bots if not name.startswith(described)] or scripts
    if not found:
        raise SetupError(_why_no_bot(own))
    bases = {name for name in bots if bots[name]}
    # Of two that rank alike, the later by name wins: v10 after v9.
    found = sorted(found, key=_naturally, reverse=True)
    best, *others = sorted(found, key=lambda name: _rank(name, name in bases))
    note = ""
    if others := [name for name in others if bots and (name not in bases or best in bases)]:
        note = f"{best} plays, and not {_some(others)}."
    elif expected := [
        n for n in scripts if n not in found and _EXPECTED.search(n) and not described
    ]:
        note = f"{best} plays, as there is no bot's class in {_some(expected)}."
    if best in manifests:
        return Choice((top / best).parent, "", note)
    folder = _working_folder(top, top / best, source.files)
    return Choice(folder, (top / best).relative_to(folder).as_posix(), note)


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


def _copy_renamed(source: Source, renames: dict[str, str], to: Path) -> None:
    copy_source(source, to)
    for name, right in renames.items():
        (to / name).rename(to / right)


def _defining_bots(top: Path, scripts: Sequence[str]) -> dict[str, bool]:
    """The scripts with a bot's class, and whether another builds on it. They need not compile."""
    classes: list[tuple[str, str, set[str]]] = []
    for name in scripts:
        if os.path.isfile(top / name):
            with suppress(OSError), (top / name).open(encoding="utf-8-sig", errors="replace") as f:
                code = f.read(_LARGEST_READ)
                hint = {"Bot"} if "arena" in code and _ACTS.search(code) else set()
                for defined, written in _CLASS.findall(code):
                    classes.append((name, defined, hint | set(re.findall(r"\w+", written))))
    known, bots = {"Bot"}, []
    for _ in range(5):  # generations of subclasses
        bots = [one for one in classes if not known.isdisjoint(one[2])]
        known |= {defined for _, defined, _ in bots}
    heirs: dict[str, set[str]] = {}
    for name, _, parents in bots:
        for parent in parents - {"Bot"}:
            heirs.setdefault(parent, set()).add(name)
    found = dict.fromkeys((name for name, _, _ in bots), False)
    for name, defined, _ in bots:
        found[name] |= bool(heirs.get(defined, set()) - {name})
    return found


def _rank(name: str, is_base: bool) -> tuple[object, ...]:
    path = PurePosixPath(name.lower())
    return (
        name != "bot.py",
        path.name.startswith(("_", "test_")) or "tests" in path.parts,
        len(path.parts),
        path.name != MANIFEST,
        path.name != "bot.py",
        is_base,
        path.name != "main.py",
        "final" not in name.lower(),
    )


def _naturally(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.lower().removesuffix(".py"))


def _working_folder(top: Path, script: Path, files: Sequence[str]) -> Path:
    """The script's own, unless its code names something that lies higher up in the hand-in."""
    folder = script.parent
    inner = folder.relative_to(top)
    own = tuple(name for name in files if Path(name).is_relative_to(inner))
    if len(own) == len(files):
        return folder
    named = {
        text.lstrip("./").partition("/")[0] for _, text in quoted(Source("folder", "", top, own))
    }
    named -= {"", *inner.parts, *os.listdir(folder)}
    above = (top / parent for parent in inner.parents)
    return next((one for one in above if not named.isdisjoint(os.listdir(one))), folder)


def _why_no_bot(names: Sequence[str]) -> str:
    needs = f"there is no .py file, and no {MANIFEST} that says how to run a bot"
    kinds = {_kind(name): name for name in reversed(names)}
    if kind := next((one for one in _NOT_BOTS.values() if one in kinds), None):
        return f"{needs}: {one_line(kinds[kind])} is {kind}"
    return f"{needs}: " + (f"only {_some(names)}." if names else "it is empty.")


def _kind(name: str) -> str | None:
    ending = name.rpartition(".")[2].lower()
    return next((kind for known, kind in _NOT_BOTS.items() if re.fullmatch(known, ending)), None)


def _some(names: Sequence[str]) -> str:
    return one_line(", ".join(sorted(names)[:5])) + (", …" if len(names) > 5 else "")


def _copies() -> Path:
    return Path(os.path.realpath(home() / "hand-ins"))


def _copy_of_file(path: Path, fill: Callable[[Path], object]) -> Path:
    require_small(path)
    with path.open("rb") as file:
        return _copy(path, hashlib.file_digest(file, "sha256").hexdigest(), fill)


def _copy(hand_in: Path, key: str, fill: Callable[[Path], object]) -> Path:
    """The folder that `fill` makes of this version of the hand-in. The hand-in is never written."""
    origin = hashlib.sha256(os.fsencode(os.path.abspath(hand_in))).hexdigest()[:16]
    versions = _copies() / origin
    copy, draft = versions / key[:32], versions / "draft"
    if not copy.exists():
        with locked("hand-ins"):
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir(parents=True)
            try:
                if not copy.exists():
                    fill(draft)
                    draft.rename(copy)
            finally:
                shutil.rmtree(draft, ignore_errors=True)
            older = sorted(set(versions.iterdir()) - {copy}, key=os.path.getmtime)
            for stale in older[:-_VERSIONS_KEPT]:
                stale.rename(draft)  # so that a kill leaves no part of it under its name
                shutil.rmtree(draft, ignore_errors=True)
    return copy
