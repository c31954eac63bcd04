"""What the referee must know to start a bot and to play with it."""

from collections.abc import Mapping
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
