"""Rule sets, by shipped name or from a TOML file. See docs/setups.md."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

from arena.errors import SetupError
from arena.game import CLASSIC, Rules, RulesError


def find_rules(name: str, folder: Path = Path()) -> Rules:
    """A shipped rule set, or the rule file at a path that counts from `folder`."""
    if name == "classic":
        return CLASSIC  # the usual run reads no file, and so never waits for pydantic
    from arena.formats.rule_tables import RulesTable
    from arena.formats.shipped import locate
    from arena.formats.toml_file import read_toml

    path = locate("rules", name, folder)
    table = read_toml(path, RulesTable)
    if not table.model_fields_set:  # most likely a file that was never saved
        raise SetupError(f"{path}: the file is empty. State what differs from the classic rules.")
    try:
        return table.build()
    except RulesError as error:
        raise SetupError(f"{path}: {error}") from None


def rule_finder(folder: Path) -> Callable[[str], Rules]:
    """`find_rules` that reads each file once, however its path is spelt."""
    from arena.formats.shipped import locate

    known: dict[tuple[int, int], Rules] = {}

    @cache
    def find(name: str) -> Rules:
        try:
            file = locate("rules", name, folder).stat()
        except OSError:
            return find_rules(name, folder)  # which words the failure
        if (key := (file.st_dev, file.st_ino)) not in known:
            known[key] = find_rules(name, folder)
        return known[key]

    return find
