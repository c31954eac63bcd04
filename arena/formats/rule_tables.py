"""The tables of a rule file, which states only what differs from `classic`."""

import re
import unicodedata
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from arena.errors import suggest
from arena.formats.text import quote
from arena.formats.toml_file import FileModel
from arena.game import CLASSIC, Rules, RulesError, UnitClass
from arena.game.rules import MAX_CLASS_NAME, STATS

TwoNumbers = Annotated[list[int], Field(min_length=2, max_length=2)]


def class_name(typed: str) -> str:
    """`Black Belt` and `black-belt` are `black_belt`."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", typed).strip().lower())


class ClassTable(FileModel):
    hp: int | None = None
    attack: int | None = None
    defense: int | None = None
    range: int | None = None
    area: int | None = None
    speed: int | None = None
    move: int | None = None

    def build(self, name: str) -> UnitClass:
        stats = self.model_dump(exclude_none=True)
        if name in CLASSIC.classes:
            return replace(CLASSIC.classes[name], **stats)
        if missing := [stat for stat in STATS if stat not in stats]:
            raise RulesError(
                f"classes.{name} is a new class, so it also needs {', '.join(missing)}. "
                f"Or is it meant to change a classic one? {suggest(name, CLASSIC.classes)}"
            )
        return UnitClass(name, **stats)


class RulesTable(FileModel):
    description: str = ""
    width: int | None = None
    height: int | None = None
    deploy_columns: int | None = None
    bar_full: int | None = None
    start_bar: TwoNumbers | None = None
    refill: Annotated[list[TwoNumbers], Field(min_length=3, max_length=3)] | None = None
    attack_jitter: int | None = None
    inactive_limit: int | None = None
    turn_limit: int | None = None
    classic_classes: bool = True
    classes: dict[str, ClassTable] = Field(default_factory=dict)

    def build(self) -> Rules:
        """Raises `RulesError` for a value beyond the game's limits."""
        changes = self.model_dump(exclude={"description", "classic_classes"}, exclude_none=True)
        if self.start_bar:
            changes["start_bar"] = tuple(self.start_bar)
        if self.refill:
            changes["refill"] = tuple(map(tuple, self.refill))
        inherited = CLASSIC.classes if self.classic_classes else {}
        changes["classes"] = {**inherited, **self._own_classes()}
        return replace(CLASSIC, **changes)

    def _own_classes(self) -> dict[str, UnitClass]:
        own: dict[str, UnitClass] = {}
        for typed, table in self.classes.items():
            name = class_name(typed)
            if not (0 < len(name) <= MAX_CLASS_NAME and name.isprintable()):
                raise RulesError(
                    f"classes: the name {quote(typed)} must be "
                    f"1 to {MAX_CLASS_NAME} printable characters"
                )
            if name in own:
                raise RulesError(f"classes: {quote(typed)} defines {name} a second time")
            own[name] = table.build(name)
        return own
