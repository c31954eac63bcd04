"""The file that `--trace` writes: a line of JSON for each message."""

import json
import time

from msgspec import to_builtins

from arena.codec import Map
from arena.errors import writing
from arena.referee.messages import BotError, unpack


def write_trace(path: str, head: Map, traffic: Map | bytes) -> None:
    """Append a line for a message or a frame. A frame that is not a message is kept in hex."""
    head = {"time": round(time.time(), 6), **head}
    try:
        message = unpack(traffic) if isinstance(traffic, bytes) else to_builtins(traffic)
        line = json.dumps({**head, "message": message}, allow_nan=False)
    except (BotError, TypeError, ValueError, RecursionError):
        line = json.dumps({**head, "hex": traffic.hex() if isinstance(traffic, bytes) else None})
    # One write to a file in append mode, so that the lines of several workers never mix.
    with writing(f"--trace {path}"), open(path, "ab", buffering=0) as file:
        file.write(f"{line}\n".encode())
