"""`python -m arena.sdk FILE|MODULE:CLASS`: how the arena starts a Python bot."""

import importlib.util
import os
import pkgutil
import sys
import sysconfig
from pathlib import Path
from types import ModuleType

from arena.sdk import Bot, serve

FILE_VARIABLE = "ARENA_BOT_FILE"


def load_file(path: Path) -> ModuleType:
    """Under a name of ours, as the file's own may be `random`."""
    sys.dont_write_bytecode = True  # its cache misses an edit within the second
    spec = importlib.util.spec_from_file_location("arena_user_bot", path)
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def class_in_file(path: Path) -> type[Bot]:
    path = path.absolute()
    # Its neighbours come before any installed copy of them, but their `random.py` hides nothing.
    standard = sysconfig.get_path("stdlib")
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
    leaves = classes - {base for one in classes for base in one.__mro__[1:]}
    if len(leaves) != 1:
        found = ", ".join(sorted(one.__name__ for one in leaves)) or "none"
        sys.exit(f"{path.name} must define one subclass of arena.sdk.Bot, but has {found}")
    chosen = leaves.pop()
    if bases := ", ".join(sorted(one.__name__ for one in classes - {chosen})):
        print(f"arena: {chosen.__name__} plays, which extends {bases}", file=sys.stderr)
    return chosen


def main(target: str, frozen_in: str | None = None) -> None:
    if frozen_in:  # first, so that the frozen package is found and not the installed one
        sys.path.insert(0, os.path.abspath(frozen_in))
    serve(class_in_file(Path(target)) if target.endswith(".py") else pkgutil.resolve_name(target))


if __name__ == "__main__":
    main(*sys.argv[1:])
