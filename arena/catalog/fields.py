"""A folder of entries, as the names of its bots."""

import os
from collections.abc import Callable
from pathlib import Path

from arena.catalog.names import parse_name
from arena.errors import SetupError
from arena.formats.text import one_line


def expand(text: str, warn: Callable[[str], None]) -> list[str]:
    """The bots in a folder that has no bot.toml of its own. Any other name stands for itself."""
    name = parse_name(text)
    folder = Path(os.path.expanduser(name.target))
    if name.form != "path" or name.options or not os.path.isdir(folder) or _is_bot(folder):
        return [text]
    try:
        paths = sorted(path for path in folder.iterdir() if not path.name.startswith((".", "_")))
    except OSError as error:
        raise SetupError(f"{text}: cannot read the folder: {error.strerror}") from None
    entries = [_only_script(path) or path for path in paths if _is_entry(path)]
    if not entries:
        raise SetupError(f"{text}: the folder has no bot.toml, and no .py files or bots' folders")
    if others := [path.name for path in paths if not _is_entry(path)]:
        warn(
            f"{text}: passed over, as neither .py files nor folders: {one_line(', '.join(others))}"
        )
    return [str(path) if "/" in str(path) else f"./{path}" for path in entries]


def same_bot(first: str, second: str) -> bool:
    """Whether two names are one bot, however its path is spelt."""
    one, other = parse_name(first), parse_name(second)
    if one.form == other.form == "path":
        return one.options == other.options and _place(one.target) == _place(other.target)
    return one == other


def _place(target: str) -> str:
    return os.path.realpath(os.path.expanduser(target)).removesuffix("/bot.toml")


def _is_entry(path: Path) -> bool:
    return os.path.isdir(path) or path.suffix == ".py"


def _is_bot(folder: Path) -> bool:
    return os.path.exists(folder / "bot.toml")


def _only_script(folder: Path) -> Path | None:
    """An entrant's folder needs no bot.toml if it is plain which file is the bot."""
    if not os.path.isdir(folder) or _is_bot(folder):
        return None
    scripts = list(folder.glob("bot.py")) or list(folder.glob("[!._]*.py"))
    return scripts[0] if len(scripts) == 1 else None
