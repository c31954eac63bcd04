"""How a bot is named on the command line: what to run, and with which options."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from arena.errors import SetupError

_KEY = r"[A-Za-z_][\w-]*"


@dataclass(frozen=True, slots=True)
class BotName:
    form: Literal["command", "wait", "path", "name"]
    target: str
    options: dict[str, str]


def parse_name(text: str) -> BotName:
    if "\0" in text:
        raise SetupError(f"{text!r}: a bot's name cannot hold a NUL character")
    if text.startswith("cmd:"):
        return BotName("command", text.removeprefix("cmd:"), {})
    if text.startswith("wait:"):
        return BotName("wait", text.removeprefix("wait:"), {})
    target, *listed = re.split(rf":(?={_KEY}=)", text, maxsplit=1)
    options: dict[str, str] = {}
    # A comma starts another option only before a key, so a string may hold commas.
    for item in re.split(rf",\s*(?={_KEY}=)", listed[0]) if listed else ():
        key, _, value = item.partition("=")
        if key in options:
            raise SetupError(f"{text}: the option {key!r} is given twice")
        options[key] = value
    is_path = "/" in target or target.endswith(".py") or target in (".", "..")
    return BotName("path" if is_path else "name", target, options)


def with_options(target: str, options: Mapping[str, object]) -> str:
    listed = ",".join(f"{key}={value}" for key, value in options.items())
    return f"{target}:{listed}" if listed else target
