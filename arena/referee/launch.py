"""What the referee must know to start a bot and to play with it."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

Transport = Literal["ipc", "tcp"]
Value = bool | int | float | str

FEATURES = ("legal", "batch")


@dataclass(frozen=True, slots=True)
class Sandbox:
    bubblewrap: tuple[str, ...]
    search_path: str
    memory_mb: int
    file_mb: int
    files: str = ""  # a folder, of which each process gets a copy to work in


@dataclass(frozen=True, slots=True)
class Invitation:
    """For a bot that someone else starts. `keys` are CURVE's, public and secret."""

    endpoint: str
    token: str
    keys: tuple[bytes, bytes] | None
    patient: bool = False  # no time limit, even on `start`: it may be in a debugger


@dataclass(frozen=True, slots=True)
class Tracing:
    path: str
    bot: str


@dataclass(frozen=True, slots=True)
class Launch:
    command: tuple[str, ...]
    folder: str
    transport: Transport = "ipc"
    startup_ms: int = 60_000
    sandbox: Sandbox | None = None
    invitation: Invitation | None = None
    tracing: Tracing | None = None
    stdio: bool = False  # the command is a bridge to a bot that speaks JSON lines
    direct: bool = False  # with no relay to count its bytes: quicker, if someone watches for floods

    @property
    def files(self) -> str:
        """Its folder, as seen from outside any sandbox."""
        return (self.sandbox and self.sandbox.files) or self.folder


@dataclass(frozen=True, slots=True)
class Declared:
    """An option, as a bot declares it."""

    type: Literal["int", "float", "bool", "string"]
    default: Value
    min: float | None = None
    max: float | None = None
    help: str | None = None


@dataclass(frozen=True, slots=True)
class Greeting:
    """What a bot said of itself in `hello`."""

    name: str
    version: str | None
    features: tuple[str, ...]
    options: Mapping[str, Declared]


@dataclass(frozen=True, slots=True)
class Terms:
    """The options and features that are in force for one bot."""

    options: Mapping[str, Value] = field(default_factory=dict)
    features: tuple[str, ...] = ()


def script_hint(command: Sequence[str], folder: str) -> str:
    """A sentence to follow a failure, if the command names a script that Windows has saved."""
    for word in command:
        path = os.path.join(folder, word)
        if os.path.isfile(path) and (word.endswith(".sh") or os.access(path, os.X_OK)):
            with suppress(OSError), open(path, "rb") as file:
                text = file.read(4096)
                if (word.endswith(".sh") or b"#!" in text[:5]) and b"\r\n" in text:
                    return f". {word} has Windows line ends (CRLF): save it with LF"
                if text.startswith(b"\xef\xbb\xbf#!"):
                    return f". {word} starts with a byte-order mark: save it without"
    return ""
