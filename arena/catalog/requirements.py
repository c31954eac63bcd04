"""The packages that a bot asks for and would not find. The arena installs none."""

import json
import shlex
import sys
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from arena.catalog.sources import Source
from arena.text import one_line

_LARGEST_READ = 100_000


def unmet(source: Source) -> list[str]:
    """Return a sentence for each list of packages that is not met, with the remedy."""
    said = []
    for name in source.files:
        if name.lower() == "requirements.txt" and (lacking := _python(_read(source.root / name))):
            said.append(
                f"Its {name} asks for {_some(lacking)}, which the arena's Python lacks. If you "
                f"allow that, install it with `{shlex.quote(sys.executable)} -m pip install`; "
                "or ask for a bot that does without."
            )
        if name == "package.json" and (lacking := _node(source)):
            said.append(
                f"Its {name} asks for {_some(lacking)}, which it does not bring. Run `npm install "
                "--ignore-scripts` in its folder, or ask for it with its node_modules."
            )
    return said


def unmet_hint(source: Source) -> str:
    """Return the first sentence of `unmet`, if any, in the form that follows a failure."""
    return "".join(f". {sentence}" for sentence in unmet(source)[:1])


def _read(path: Path) -> str:
    with suppress(OSError):
        if path.is_file() and not path.is_symlink():
            with path.open("rb") as file:
                content = file.read(_LARGEST_READ)
            wide = content.startswith((b"\xff\xfe", b"\xfe\xff"))  # as PowerShell redirects
            return content.decode("utf-16" if wide else "utf-8-sig", "replace")
    return ""


def _python(text: str) -> list[str]:
    from packaging.requirements import InvalidRequirement, Requirement

    lacking = []
    for written in text.splitlines()[:1000]:
        line = written.partition("#")[0].strip()[:200]
        if not line or ";" in line or line.startswith("-"):  # a marker may be for another system
            continue
        try:
            wanted = Requirement(line)
            if wanted.name not in sys.stdlib_module_names:
                version = metadata.version(wanted.name)
                if not wanted.specifier.contains(version, prereleases=True):
                    lacking.append(f"{line} (it has {version})")
        except (InvalidRequirement, metadata.PackageNotFoundError):
            lacking.append(line)
    return lacking


def _node(source: Source) -> list[str]:
    with suppress(ValueError, TypeError, KeyError, RecursionError):
        wanted = json.loads(_read(source.root / "package.json"))["dependencies"]
        brought = set(source.files)
        return [str(name) for name in wanted if f"node_modules/{name}/package.json" not in brought]
    return []


def _some(names: list[str]) -> str:
    return one_line(", ".join(names[:8])) + (f" and {len(names) - 8} more" if names[8:] else "")
