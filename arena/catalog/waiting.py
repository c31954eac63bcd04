"""`wait:`, a bot that its author starts by hand, here or on another machine."""

import ipaddress
import os
import re
import secrets

from arena.errors import SetupError
from arena.referee.launch import Invitation


def invite(address: str) -> Invitation:
    """`address` is empty, `PORT`, `HOST` or `HOST:PORT`."""
    import zmq

    parts = re.fullmatch(r"(?:tcp://)?(?:(\d+\.[\d.]+|localhost):?)?(\d{1,5})?", address)
    try:
        if not parts or int(parts[2] or 1) not in range(1, 65536):
            raise ValueError
        host = ipaddress.IPv4Address((parts[1] or "localhost").replace("localhost", "127.0.0.1"))
    except ValueError:
        raise SetupError(
            f"wait:{address}: write wait:, wait:PORT, or wait:ADDRESS:PORT with an IPv4 address"
        ) from None
    keys = None
    if not host.is_loopback or os.environ.get("ARENA_ENCRYPT"):
        if not zmq.has("curve"):
            raise SetupError("a remote bot needs CURVE encryption, which this ZeroMQ lacks")
        keys = zmq.curve_keypair()
    token = os.environ.get("ARENA_TOKEN") or secrets.token_hex(16)
    return Invitation(f"tcp://{host}:{parts[2] or '*'}", token, keys)
