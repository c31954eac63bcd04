"""One bot's ROUTER socket: who the bot is, its frames, and whether it is still connected."""

import contextlib
import os
import secrets
import shutil
import socket
import tempfile
from typing import Any

import zmq
from zmq.utils.monitor import recv_monitor_message

from arena.referee.decode import unpack
from arena.referee.faults import BotError
from arena.referee.launch import Transport
from arena_protocol import MAX_BOT_MESSAGE

# Plain integers: arithmetic on pyzmq's enums costs microseconds, on every turn.
_MORE, _NOW = int(zmq.SNDMORE | zmq.DONTWAIT), int(zmq.DONTWAIT)


class Channel:
    def __init__(self, transport: Transport) -> None:
        self.token = secrets.token_hex(16)
        self.dropped = False
        self.ignored = 0
        self._identity = b""
        self._fd: int | None = None
        self._peers: set[int] = set()
        # A socket's path has room for 107 bytes.
        short = len(os.fsencode(tempfile.gettempdir())) < 64
        self.folder = tempfile.mkdtemp(prefix="arena-", dir=None if short else "/tmp")
        # ROUTER, since REP wedges after a timeout and hangs on a malformed envelope.
        self.socket: zmq.SyncSocket = zmq.Context.instance().socket(zmq.ROUTER)
        self.socket.set(zmq.LINGER, 0)
        self.socket.set(zmq.MAXMSGSIZE, MAX_BOT_MESSAGE)
        self.socket.set(zmq.RCVHWM, 4)
        self.socket.set(zmq.ROUTER_MANDATORY, 1)
        self.monitor: zmq.SyncSocket = self.socket.get_monitor_socket(
            zmq.EVENT_ACCEPTED | zmq.EVENT_DISCONNECTED, f"inproc://{secrets.token_hex(8)}"
        )
        self.socket.bind("tcp://127.0.0.1:*" if transport == "tcp" else f"ipc://{self.folder}/bot")
        self.endpoint: str = self.socket.get_string(zmq.LAST_ENDPOINT)

    def accept(self) -> dict[str, Any] | None:
        """The next message if it holds the token. Its sender is the bot from then on."""
        identity, count, last = self._read_frames()
        try:
            message = unpack(last.bytes)
        except BotError:
            message = {}
        token = message.get("token")
        if not isinstance(token, str) or not secrets.compare_digest(
            token.encode(), self.token.encode()
        ):
            self.ignored += 1
            return None
        _require_one(count)
        self.read_monitor()  # a stranger may have had the same descriptor before
        self._identity, self._fd = identity, int(last.get(zmq.SRCFD))
        self.dropped = self._fd not in self._peers
        return message

    def pending(self) -> bool:
        return bool(self.socket.getsockopt(zmq.EVENTS) & 1)  # type: ignore[operator]

    def receive(self) -> bytes | None:
        """The next message's frame, or None if a stranger sent it. Call when one is pending."""
        identity, count, last = self._read_frames()
        if identity != self._identity:
            return None
        _require_one(count)
        return last.bytes

    def _read_frames(self) -> tuple[bytes, int, zmq.Frame]:
        """The sender, the number of frames after REQ's envelope (0 without one), and the last."""
        identity, first = self.socket.recv(), self.socket.recv(copy=False)
        count, last = 0, first
        while last.more:
            count, last = count + 1, self.socket.recv(copy=False)
        return identity, 0 if len(first) else count, last

    def send(self, payload: bytes) -> None:
        try:
            self.socket.send(self._identity, _MORE)
            self.socket.send(b"", _MORE)
            self.socket.send(payload, _NOW)
        except zmq.ZMQError as error:
            if error.errno not in (zmq.EHOSTUNREACH, zmq.EAGAIN):
                raise
            self.dropped = True

    def read_monitor(self) -> None:
        """Only the monitor shows a dropped connection, such as follows an oversized frame."""
        while self.monitor.poll(0):
            event = recv_monitor_message(self.monitor)
            if event["event"] == zmq.EVENT_ACCEPTED:
                self._peers.add(int(event["value"]))
            else:
                self._peers.discard(int(event["value"]))
                self.dropped |= event["value"] == self._fd

    def cut_off_strangers(self) -> bool:
        """Close every connection but the bot's. False if there was none."""
        self.read_monitor()
        strangers = self._peers - {self._fd}
        for fd in strangers:
            with contextlib.suppress(OSError), socket.socket(fileno=os.dup(fd)) as connection:
                connection.shutdown(socket.SHUT_RDWR)
        return bool(strangers)

    def close(self) -> None:
        self.socket.disable_monitor()
        self.monitor.close(0)
        self.socket.close()
        shutil.rmtree(self.folder, ignore_errors=True)


def _require_one(frames: int) -> None:
    if frames == 0:
        raise BotError("bad_message", "its message lacks the envelope that a REQ socket adds")
    if frames > 1:
        raise BotError("bad_message", f"it sent {frames} frames, but a message is one frame")
