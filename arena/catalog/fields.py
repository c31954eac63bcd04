"""A folder of entries, as the names of its bots."""

from pathlib import Path

from arena.catalog.names import parse_name
from arena.errors import SetupError


def expand(text: str) -> list[str]:
    """The bots in a folder that has no bot.toml of its own. Any other name stands for itself."""
    name = parse_name(text)
    folder = Path(name.target).expanduser()
    if name.form != "path" or name.options or not folder.is_dir() or _is_bot(folder):
        return [text]
    entries = [
        _only_script(path) or path
        for path in sorted(folder.iterdir())
        if not path.name.startswith((".", "_")) and (path.is_dir() or path.suffix == ".py")
    ]
    if not entries:
        raise SetupError(f"{text}: the folder has no bot.toml, and no .py files or bots' folders")
    return [str(path) if "/" in str(path) else f"./{path}" for path in entries]


def _is_bot(folder: Path) -> bool:
    return (folder / "bot.toml").exists()


def _only_script(folder: Path) -> Path | None:
    """An entrant's folder needs no bot.toml if it is plain which file is the bot."""
    if not folder.is_dir() or _is_bot(folder):
        return None
    scripts = list(folder.glob("bot.py")) or list(folder.glob("[!._]*.py"))
    return scripts[0] if len(scripts) == 1 else None
