"""`--trace`: the wire traffic as JSON lines."""

import json
import time
from typing import Literal

from msgspec import to_builtins

from arena.errors import SetupError
from arena.referee.decode import unpack
from arena.referee.faults import BotError
from arena.referee.launch import Tracing


def write_trace(
    tracing: Tracing, connection: str, way: Literal["to", "from"], traffic: object
) -> None:
    """`traffic` is a message, or a frame. A frame that is not a message is kept in hex."""
    head = {"time": round(time.time(), 6), "bot": tracing.bot, "connection": connection, "way": way}
    try:
        message = unpack(traffic) if isinstance(traffic, bytes) else to_builtins(traffic)
        line = json.dumps({**head, "message": message}, allow_nan=False)
    except (BotError, TypeError, ValueError, RecursionError):
        line = json.dumps({**head, "hex": traffic.hex() if isinstance(traffic, bytes) else None})
    # One write to a file in append mode, so that the lines of several workers never mix.
    try:
        with open(tracing.path, "ab", buffering=0) as file:
            file.write(f"{line}\n".encode())
    except OSError as error:
        raise untraceable(tracing.path, error) from None


def untraceable(path: str, error: OSError) -> SetupError:
    return SetupError(f"--trace {path}: cannot write the file: {error.strerror}")
