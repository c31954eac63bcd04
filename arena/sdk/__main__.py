"""`python -m arena.sdk FILE|MODULE:CLASS`: how the arena starts a Python bot."""

import gc
import importlib.util
import os
import sys
from pathlib import Path
from types import ModuleType

from arena.sdk import Bot, serve

FILE_VARIABLE = "ARENA_BOT_FILE"


def load_file(path: Path) -> ModuleType:
    """Import a bot's file under a name of ours, as its own may be `random`."""
    sys.dont_write_bytecode = True  # its cache misses an edit within the second
    spec = importlib.util.spec_from_file_location("arena_user_bot", path)
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def class_in_file(path: Path) -> type[Bot]:
    """Return the one bot that a file defines. Exits with a message if it has none or several."""
    path = path.absolute()
    # Its neighbours come before any installed copy of them, but their `random.py` hides nothing.
    standard = os.path.dirname(os.__file__)
    sys.path[:0] = [standard, str(Path(standard, "lib-dynload")), str(path.parent)]
    sys.path.append(str(Path(__file__).with_name("importable")))
    os.environ[FILE_VARIABLE] = str(path)
    module = load_file(path)
    classes = {
        value
        for value in vars(module).values()
        if isinstance(value, type)
        and issubclass(value, Bot)
        and value.__module__ == module.__name__
    }
    leaves = classes - {base for bot in classes for base in bot.__mro__[1:]}
    if len(leaves) != 1:
        found = ", ".join(sorted(bot.__name__ for bot in leaves)) or "none"
        sys.exit(f"{path.name} must define one subclass of arena.sdk.Bot, but has {found}")
    chosen = leaves.pop()
    if bases := ", ".join(sorted(base.__name__ for base in classes - {chosen})):
        print(f"arena: {chosen.__name__} plays, which extends {bases}", file=sys.stderr)
    return chosen


def main(target: str, frozen_in: str | None = None) -> None:
    """Serve the bot in a file, or the class that `module:Class` names."""
    if frozen_in:  # first, so that the frozen package is found and not the installed one
        sys.path.insert(0, os.path.abspath(frozen_in))
    gc.freeze()  # so that no collection, at the exit above all, walks through what is loaded
    if target.endswith(".py"):
        serve(class_in_file(Path(target)))
    else:
        from pkgutil import resolve_name

        serve(resolve_name(target))


if __name__ == "__main__":
    main(*sys.argv[1:])
