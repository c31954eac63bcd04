"""`bot.toml`: how to run the bot in a folder."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, field_validator

from arena.catalog.sources import MANIFEST
from arena.errors import SetupError
from arena.text import quote
from arena.toml_file import FileModel, read_toml


class Manifest(FileModel):
    name: Annotated[str, Field(min_length=1)] | None = None
    version: str | None = None
    run: str | list[str]
    build: str | list[str] | None = None
    ignore: list[str] = Field(default_factory=list)
    transport: Literal["ipc", "tcp", "stdio"] = "ipc"
    options: dict[str, bool | int | float | str] = Field(default_factory=dict)

    @field_validator("options", mode="before")
    @classmethod
    def _refuse_lists(cls, options: object) -> object:
        """Pydantic would name only the first of the four types."""
        for key, value in options.items() if isinstance(options, dict) else ():
            if not isinstance(value, bool | int | float | str):
                raise ValueError(
                    f"{quote(key)} is {quote(value)}, but must be a number, text, true or false"
                )
        return options


def read_manifest(folder: Path, strict: bool) -> Manifest:
    """With `strict` a link is not followed, as an error could quote the file that it leads to."""
    if not (folder / MANIFEST).is_file():
        raise SetupError(
            f"{folder}: a bot's folder needs a bot.py, a single .py file, "
            f"or a {MANIFEST} that says how to run it"
        )
    if strict and not (folder / MANIFEST).resolve().is_relative_to(folder.resolve()):
        raise SetupError(f"{folder / MANIFEST} is a link out of the bot's files")
    return read_toml(folder / MANIFEST, Manifest)
