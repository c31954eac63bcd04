"""The packages that a bot asks for and would not find. The arena installs none."""

import json
import operator
import re
import shlex
import sys
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

from arena.catalog.sources import Source
from arena.text import one_line

_LARGEST_READ = 100_000
_REQUIREMENT = re.compile(r"([A-Za-z0-9][\w.-]*)\s*(?:\[[^]]*\])?\s*([<>=!~@].*)?")
_BOUND = re.compile(r"([<>=~]=|[<>])\s*(\d{1,9}(?:\.\d{1,9})*)")
_HOLDS = {
    "==": operator.eq,
    ">=": operator.ge,
    "~=": operator.ge,
    "<=": operator.le,
    ">": operator.ge,
    "<": operator.lt,
}


def unmet(source: Source) -> list[str]:
    """A sentence for each list of packages that is not met, with what the organiser can do."""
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
    """To follow a failure."""
    return "".join(f". {one}" for one in unmet(source)[:1])


def _read(path: Path) -> str:
    with suppress(OSError):
        if path.is_file() and not path.is_symlink():
            with path.open("rb") as file:
                content = file.read(_LARGEST_READ)
            wide = content.startswith((b"\xff\xfe", b"\xfe\xff"))  # as PowerShell redirects
            return content.decode("utf-16" if wide else "utf-8-sig", "replace")
    return ""


def _python(text: str) -> list[str]:
    """A line with a marker may be for another system, and is passed over."""
    lacking = []
    for written in text.splitlines()[:1000]:
        line = written.partition("#")[0].strip()[:200]
        if not line or ";" in line or line.startswith("-"):
            continue
        found = _REQUIREMENT.fullmatch(line)
        if not found or not (version := _installed(found[1])):
            lacking.append(line)
        elif not all(_meets(version, *bound) for bound in _BOUND.findall(found[2] or "")):
            lacking.append(f"{line} (it has {version})")
    return lacking


@cache
def _installed(package: str) -> str | None:
    if package in sys.stdlib_module_names:
        return "0"
    with suppress(metadata.PackageNotFoundError):
        return metadata.version(package)
    return None


def _meets(version: str, sign: str, bound: str) -> bool:
    wanted, has = ([int(n) for n in re.findall(r"\d+", one)] for one in (bound, version))
    has += [0] * len(wanted)
    return bool(_HOLDS[sign](has[: len(wanted)], wanted))


def _node(source: Source) -> list[str]:
    with suppress(ValueError, TypeError, KeyError, RecursionError):
        wanted, files = (
            json.loads(_read(source.root / "package.json"))["dependencies"],
            source.files,
        )
        brought = {name for name in files if name.endswith("/package.json")}
        return [str(one) for one in wanted if f"node_modules/{one}/package.json" not in brought]
    return []


def _some(names: list[str]) -> str:
    return one_line(", ".join(names[:8])) + (f" and {len(names) - 8} more" if names[8:] else "")
