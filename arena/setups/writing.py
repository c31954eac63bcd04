"""Writes rule sets and suites as TOML that reads back equal, and names no other file."""

from pathlib import Path
from typing import Any

import tomlkit

from arena import codec
from arena.errors import SetupError, writing
from arena.game import CLASSIC, Rules
from arena.game.board import SIDES
from arena.setups.suite import Suite
from arena.toml_file import MAX_BYTES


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
    _write(suite_text(suite), path, overwrite)


def write_rules(rules: Rules, description: str, path: Path, overwrite: bool) -> None:
    """Every class is written out in full, for a designer to go on from."""
    classes = {"classic_classes": False, "classes": codec.dump_rules(rules)["classes"]}
    document = {"description": description, **_changes(rules), **classes}
    _write(tomlkit.dumps(document), path, overwrite)


def _write(text: str, path: Path, overwrite: bool) -> None:
    if (size := len(text.encode())) > MAX_BYTES:
        raise SetupError(f"{path} would have {size:,} bytes, but a file may have {MAX_BYTES:,}")
    with writing(path), path.open("w" if overwrite else "x", encoding="utf-8") as file:
        file.write(text)


def suite_text(suite: Suite) -> str:
    document = _given(description=suite.description or None, seed=suite.seed)
    document["rules"], document["setup"] = _inline(suite.rules), []
    for scenario in suite.scenarios:
        setup = scenario.setup
        rules = None if scenario.rules == suite.rules else _inline(scenario.rules)
        shared = setup.left.lineup if setup.left.lineup == setup.right.lineup else None
        table = _given(name=setup.name or None, rules=rules, lineup=shared)
        for side in SIDES:
            team = setup.team(side)
            own = _given(
                lineup=None if shared else team.lineup, squares=team.squares, bars=team.bars
            )
            table |= {tomlkit.key([side, key]): value for key, value in own.items()}
        document["setup"].append(table)
    return tomlkit.dumps(document)


def _given(**keys: object) -> dict[Any, Any]:
    return {key: value for key, value in keys.items() if value is not None}


def _inline(rules: Rules) -> object:
    if rules == CLASSIC:
        return "classic"
    table = tomlkit.inline_table()
    table.update(_changes(rules))
    return table


def _changes(rules: Rules) -> codec.Map:
    """Only what differs from `classic`."""

    def differing(now: codec.Map, classic: codec.Map) -> codec.Map:
        return {key: value for key, value in now.items() if value != classic.get(key)}

    now, classic = codec.dump_rules(rules), codec.dump_rules(CLASSIC)
    known = classic["classes"]
    classes = {name: differing(one, known.get(name, {})) for name, one in now["classes"].items()}
    changes = differing(now, classic | {"classes": now["classes"]})
    if not known.keys() <= classes.keys():
        return changes | {"classic_classes": False, "classes": classes}
    classes = {name: stats for name, stats in classes.items() if stats}
    return changes | ({"classes": classes} if classes else {})
