"""Writes a suite as TOML that reads back equal, and that names no other file."""

from collections.abc import Iterator, Mapping
from dataclasses import fields
from pathlib import Path

import tomli_w

from arena.errors import SetupError
from arena.formats.suite import Scenario, Suite
from arena.formats.toml_file import MAX_BYTES
from arena.game import CLASSIC, Rules, UnitClass
from arena.game.board import SIDES
from arena.game.rules import STATS


def require_free(path: Path, overwrite: bool) -> None:
    """Call this before long work too, so that a wrong path does not waste it."""
    try:
        if path.suffix.lower() != ".toml":
            raise SetupError(f"{path}: the name of a suite file must end in .toml")
        if not path.parent.is_dir():
            raise SetupError(f"{path}: there is no folder {path.parent}")
        if path.exists() and not overwrite:
            raise SetupError(f"{path} exists. Choose another name, or replace it with --force.")
    except OSError as error:
        raise SetupError(f"{path}: {error.strerror}") from None


def write_suite(suite: Suite, path: Path, *, overwrite: bool = False) -> None:
    require_free(path, overwrite)
    data = dump_suite(suite).encode()
    if len(data) > MAX_BYTES:
        raise SetupError(
            f"{path} would have {len(data):,} bytes, but a suite file may have {MAX_BYTES:,}"
        )
    try:
        with path.open("wb" if overwrite else "xb") as file:
            file.write(data)
    except OSError as error:
        raise SetupError(f"{path} cannot be written: {error.strerror}") from None


def dump_suite(suite: Suite) -> str:
    head = {"description": suite.description or None, "seed": suite.seed}
    blocks = [[*_lines(head), *_rules(suite.rules)]]
    blocks += [["[[setup]]", *_setup(one, suite.rules)] for one in suite.scenarios]
    return "\n\n".join(map("\n".join, blocks)) + "\n"


def _setup(scenario: Scenario, shared: Rules) -> Iterator[str]:
    setup = scenario.setup
    alike = setup.left.lineup == setup.right.lineup
    yield from _lines({"name": setup.name or None})
    if scenario.rules != shared:
        yield from _rules(scenario.rules)
    yield from _lines({"lineup": setup.left.lineup if alike else None})
    for side in SIDES:
        team = setup.team(side)
        keys = {"lineup": None if alike else team.lineup, "squares": team.squares}
        yield from _lines({**keys, "bars": team.bars}, f"{side}.")


def _rules(rules: Rules) -> Iterator[str]:
    """Only what differs from `classic`."""
    if rules == CLASSIC:
        yield 'rules = "classic"'
        return
    keys = [one.name for one in fields(Rules) if one.name != "classes"]
    numbers = {key: getattr(rules, key) for key in keys}
    yield from _lines({k: v for k, v in numbers.items() if v != getattr(CLASSIC, k)}, "rules.")
    classes = {name: _own_stats(kind) for name, kind in rules.classes.items()}
    if CLASSIC.classes.keys() <= classes.keys():
        classes = {name: stats for name, stats in classes.items() if stats}
    else:
        yield "rules.classic_classes = false"
    yield from _lines(classes, "rules.classes.")


def _own_stats(kind: UnitClass) -> dict[str, int]:
    classic = CLASSIC.classes.get(kind.name)
    stats = {stat: getattr(kind, stat) for stat in STATS}
    return {stat: value for stat, value in stats.items() if value != getattr(classic, stat, None)}


def _lines(table: Mapping[str, object], prefix: str = "") -> Iterator[str]:
    for key, value in table.items():
        if value is not None:
            quoted = tomli_w.dumps({key: 0}).removesuffix(" = 0\n")
            yield f"{prefix}{quoted} = {_inline(value)}"


def _inline(value: object) -> str:
    """tomli-w only does the quoting: it would give each number of a square a line of its own."""
    if isinstance(value, tuple):
        return f"[{', '.join(map(_inline, value))}]"
    if isinstance(value, dict):
        return f"{{ {', '.join(_lines(value))} }}" if value else "{}"
    return tomli_w.dumps({"v": value}).removeprefix("v = ").removesuffix("\n")
