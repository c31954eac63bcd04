"""Writes the rule file that balancing found."""

from dataclasses import fields
from pathlib import Path
from typing import Any

import tomli_w

from arena.errors import SetupError
from arena.game import CLASSIC, Rules
from arena.game.rules import STATS


def write_rules(rules: Rules, description: str, path: Path, overwrite: bool) -> None:
    """Every class is written out in full, for a designer to go on from."""
    table: dict[str, Any] = {"description": description, "classic_classes": False}
    for key in (one.name for one in fields(Rules) if one.name != "classes"):
        if getattr(rules, key) != getattr(CLASSIC, key):
            table[key] = getattr(rules, key)
    table["classes"] = {
        name: {stat: getattr(kind, stat) for stat in STATS} for name, kind in rules.classes.items()
    }
    try:
        with path.open("wb" if overwrite else "xb") as file:
            tomli_w.dump(table, file)
    except OSError as error:
        raise SetupError(f"{path} cannot be written: {error.strerror}") from None
