"""A folder of entries, as the names of its bots."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from arena.catalog.names import parse_name
from arena.catalog.portability import is_portable
from arena.catalog.sources import MANIFEST, file_source, is_entry, is_rival, main_script
from arena.errors import SetupError
from arena.text import one_line


def expand(text: str, warn: Callable[[str], None]) -> list[str]:
    """The bots in a folder of entries. Any other name stands for itself."""
    if not (folder := _folder_of_entries(text)):
        return [text]
    paths = [path for path in _listed(folder) if not path.name.startswith((".", "_"))]
    entries = [path for path in paths if is_entry(path)]
    if not entries:
        raise SetupError(f"{text}: the folder has no bot.toml, and no .py files or bots' folders")
    if others := [path.name for path in paths if not is_entry(path)]:
        warn(
            f"{text}: passed over, as neither .py files nor folders: {one_line(', '.join(others))}"
        )
    return [str(path) if "/" in str(path) else f"./{path}" for path in entries]


def entry_folders(texts: Iterable[str]) -> list[str]:
    return [os.path.realpath(folder) for text in texts if (folder := _folder_of_entries(text))]


def _folder_of_entries(text: str) -> Path | None:
    """One bot has a bot.toml, or else is alone there: a bot.py, or a script that has data."""
    name = parse_name(text)
    folder = Path(os.path.expanduser(name.target))
    if name.form != "path" or name.options or not os.path.isdir(folder):
        return None
    if os.path.exists(folder / MANIFEST):
        return None
    script = main_script(folder)
    others = (path for path in _listed(folder) if path != script and is_entry(path))
    if not script or any(is_rival(path, "bots") for path in others):
        return folder
    return folder if script.name != "bot.py" and is_portable(file_source(script)) else None


def _listed(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except OSError as error:
        raise SetupError(f"{folder}: cannot read the folder: {error.strerror}") from None


def same_bot(first: str, second: str) -> bool:
    """Whether two names are one bot, however its path is spelt."""
    one, other = parse_name(first), parse_name(second)
    if one.form == other.form == "path":
        return one.options == other.options and _place(one.target) == _place(other.target)
    return one == other


def _place(target: str) -> str:
    return os.path.realpath(os.path.expanduser(target)).removesuffix("/bot.toml")
