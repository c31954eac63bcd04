"""Reads a file that a user wrote."""

from itertools import islice
from pathlib import Path

from arena.errors import SetupError

_PIECE = 2**16


def read_text(path: Path, limit: int) -> str:
    """At most `limit` bytes of UTF-8, with or without a byte-order mark."""
    try:
        with path.open("rb") as file:
            # One read of the limit would ask for that much memory, however small the file.
            content = b"".join(islice(iter(lambda: file.read(_PIECE), b""), limit // _PIECE + 1))
        if len(content) > limit:
            raise SetupError(f"{path}: the file is larger than the limit of {limit:,} bytes")
        return content.decode("utf-8-sig")
    except FileNotFoundError:
        raise SetupError(f"{path}: there is no such file") from None
    except IsADirectoryError:
        raise SetupError(f"{path}: this is a folder, not a file") from None
    except OSError as error:
        raise SetupError(f"{path}: cannot read the file: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line, byte = error.object.count(b"\n", 0, error.start) + 1, error.object[error.start]
        raise SetupError(
            f"{path}: line {line} is not UTF-8 (byte 0x{byte:02X}). Save the file as UTF-8."
        ) from None
