"""One bot's ROUTER socket: who the bot is, its frames, and whether it is still connected."""

import contextlib
import os
import secrets
import shutil
import socket
import struct
import tempfile
import time
from types import MethodType
from typing import Any

import zmq

from arena.referee.decode import unpack
from arena.referee.faults import BotError, bad_message
from arena.referee.launch import Invitation, Launch
from arena_protocol import MAX_BOT_MESSAGE

# Plain integers: arithmetic on pyzmq's enums costs microseconds, on every turn.
_MORE, _NOW = int(zmq.SNDMORE | zmq.DONTWAIT), int(zmq.DONTWAIT)
_EVENTS = int(zmq.EVENTS)
_MOMENT_MS = 3

OPEN_CHANNELS: "set[Channel]" = set()


class Channel:
    def __init__(self, launch: Launch) -> None:
        invitation = launch.invitation
        self.token = invitation.token if invitation else secrets.token_hex(16)
        self.dropped = False
        self.ignored = 0
        self.takes_turns = False  # as a REQ socket must, which cannot send unasked
        self._identity = b""
        self._own: set[int] = set()  # the descriptors that may be the bot's
        self._peers: set[int] = set()
        # A socket's path has room for 107 bytes.
        short = len(os.fsencode(tempfile.gettempdir())) < 64
        self.folder = tempfile.mkdtemp(prefix="arena-", dir=None if short else "/tmp")
        # ROUTER, since REP wedges after a timeout and hangs on a malformed envelope.
        self.socket: zmq.SyncSocket = zmq.Context.instance().socket(zmq.ROUTER)
        self._send = MethodType(zmq.backend.Socket.send, self.socket)  # without a Python wrapper
        self.socket.set(zmq.LINGER, 0)
        self.socket.set(zmq.MAXMSGSIZE, MAX_BOT_MESSAGE)
        self.socket.set(zmq.RCVHWM, 4)
        self.socket.set(zmq.RCVTIMEO, _MOMENT_MS)
        self.socket.set(zmq.ROUTER_MANDATORY, 1)
        self.monitor: zmq.SyncSocket = self.socket.get_monitor_socket(
            zmq.EVENT_ACCEPTED | zmq.EVENT_DISCONNECTED, f"inproc://{secrets.token_hex(8)}"
        )
        OPEN_CHANNELS.add(self)
        if invitation:
            self._bind_for(invitation)
        elif launch.transport == "tcp" and not launch.sandbox:  # there, the warden relays TCP
            self.socket.bind("tcp://127.0.0.1:*")
        else:
            self.socket.bind(f"ipc://{self.folder}/bot")
        self.endpoint: str = self.socket.get_string(zmq.LAST_ENDPOINT)

    def _bind_for(self, invitation: Invitation) -> None:
        if invitation.keys:
            self.socket.set(zmq.CURVE_SERVER, 1)
            self.socket.set(zmq.CURVE_SECRETKEY, invitation.keys[1])
        for patience in reversed(range(20)):  # ZeroMQ frees our last port in the background
            try:
                self.socket.bind(invitation.endpoint)
                return
            except zmq.ZMQError as error:
                if not patience or error.errno != zmq.EADDRINUSE:
                    self.close()
                    why = os.strerror(error.errno or 0)
                    raise BotError(
                        "crash", f"cannot listen on {invitation.endpoint}: {why}"
                    ) from None
                time.sleep(0.05)

    def accept(self) -> dict[str, Any] | None:
        """The next message if it holds the token. Its sender is the bot from then on."""
        identity, first = self.socket.recv(), self.socket.recv(copy=False)
        count, last = self._read_on(first)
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
        if len(first) or count != 1:
            raise _misframed(0 if len(first) else count)
        self._read_monitor()  # a stranger may have had the same descriptor before
        self._identity, self._own = identity, set(self._peers)
        with contextlib.suppress(zmq.ZMQError):  # old clients, such as JeroMQ 0.3, do not tell
            self._own &= {int(last.get(zmq.SRCFD))}
            self.takes_turns = last.get("Socket-Type") == "REQ"
        self.dropped = not self._own
        self.cut_off_strangers()
        return message

    def pending(self) -> bool:
        return bool(self.socket.get(_EVENTS) & 1)  # type: ignore[operator]

    def receive(self) -> bytes | None:
        """The next message's frame. None if a stranger sent it, or none comes in a moment."""
        socket, identity = self.socket, None
        try:
            if (identity := socket.recv()) != self._identity:
                self._read_on(socket.recv(copy=False))
                return None
            if socket.recv():
                raise _misframed(0)
            frame = socket.recv(copy=False)
        except zmq.Again:
            if identity is None:
                return None
            raise _misframed(0) from None  # an empty frame, and no more
        if frame.more:
            raise _misframed(1 + self._read_on(frame)[0])
        return frame.bytes

    def _read_on(self, frame: zmq.Frame) -> tuple[int, zmq.Frame]:
        """How many frames of its message follow `frame`, and the last of them all."""
        count = 0
        while frame.more:
            count, frame = count + 1, self.socket.recv(copy=False)
        return count, frame

    def send(self, payload: bytes) -> None:
        try:
            self._send(self._identity, _MORE)
            self._send(b"", _MORE)
            self._send(payload, _NOW)
        except zmq.ZMQError as error:
            if error.errno not in (zmq.EHOSTUNREACH, zmq.EAGAIN):
                raise
            self.dropped = True

    def attend(self) -> None:
        """Once the bot is known, nobody else may stay connected."""
        if self._identity:
            self.cut_off_strangers()
        else:
            self._read_monitor()

    def _read_monitor(self) -> None:
        """Only the monitor shows a dropped connection, such as follows an oversized frame."""
        while self.monitor.poll(0):
            # pyzmq's reader for this would import asyncio.
            event, fd = struct.unpack("=hi", self.monitor.recv_multipart()[0])
            if event == zmq.EVENT_ACCEPTED:
                self._peers.add(fd)
            else:
                self._peers.discard(fd)
                self._own.discard(fd)
                self.dropped |= bool(self._identity) and not self._own

    def cut_off_strangers(self) -> bool:
        """Close every connection but the bot's. False if there was none."""
        self._read_monitor()
        strangers = self._peers - self._own
        for fd in strangers:
            with contextlib.suppress(OSError), socket.socket(fileno=os.dup(fd)) as connection:
                connection.shutdown(socket.SHUT_RDWR)
        return bool(strangers)

    def close(self) -> None:
        OPEN_CHANNELS.discard(self)
        self.socket.disable_monitor()
        self.monitor.close(0)
        self.socket.close()
        shutil.rmtree(self.folder, ignore_errors=True)


def _misframed(frames: int) -> BotError:
    """`frames` is the number that follow REQ's envelope, and 0 without one."""
    if frames == 0:
        return bad_message("its message lacks the envelope that a REQ socket adds")
    return bad_message(f"it sent {frames} frames, but a message is one frame")
