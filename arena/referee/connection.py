"""A running bot: requests and answers, against the clock."""

import contextlib
import math
import re
import secrets
from collections.abc import Callable
from time import perf_counter
from typing import Any, Literal, TypeVar

import msgpack
import msgspec
import zmq
from msgspec.structs import asdict

from arena.formats.text import one_line
from arena.referee.answers import Answer
from arena.referee.channel import Channel
from arena.referee.clock import Clock
from arena.referee.decode import read_frame, read_hello
from arena.referee.faults import BotError, bad_message
from arena.referee.launch import Declared, Greeting, Launch
from arena.referee.process import BotProcess, NoProcess
from arena.referee.trace import write_trace
from arena_protocol import MAX_BOT_MESSAGE

T = TypeVar("T")

_GRACE_S = 0.25  # for a dying bot's last message and exit status to arrive
_QUIT_S = 1.0
_QUICK_CLOCK_MS = 20
_QUICK_WAITS = 31  # in a row
_NOTICE = re.compile(r"^arena: (.*)\n", re.MULTILINE)


class Connection:
    """One process of a bot. After any `BotError` it is good only for `close`."""

    def __init__(self, launch: Launch) -> None:
        self._launch = launch
        self._id, self._quick_waits = 0, 0
        self._clock, self._answered = Clock(), False
        self._watched = bool(launch.sandbox or launch.tracing)
        self._asked: dict[str, Any] = {}
        self._pack = msgspec.msgpack.Encoder().encode
        self._name = secrets.token_hex(3)
        self._channel = channel = Channel(launch)
        self.endpoint = channel.endpoint
        self._poller = zmq.Poller()
        self._poller.register(channel.socket, zmq.POLLIN)
        self._poller.register(channel.monitor, zmq.POLLIN)
        self.process: BotProcess | NoProcess = NoProcess()
        if launch.invitation:
            return
        environment = {"ARENA_ENDPOINT": channel.endpoint, "ARENA_TOKEN": channel.token}
        try:
            self.process = BotProcess(launch, environment, channel.folder)
        except BaseException:
            channel.close()
            raise
        self._poller.register(self.process.status_fd, zmq.POLLIN)
        self._poller.register(self.process.output_fd, zmq.POLLIN)

    def greet(self, notify: Callable[[str], None], *, forever: bool = False) -> Greeting:
        """Wait for `hello`, passing on what the bot says of its start-up."""
        told: set[str] = set()

        def relay() -> None:
            for notice in _NOTICE.findall(self.process.output):
                if notice not in told and len(told) < 5:
                    told.add(notice)
                    notify(one_line(notice))

        try:
            limit_ms = None if forever else self._launch.startup_ms
            self._clock = Clock()
            message = self._wait(self._channel.accept, "`hello`", limit_ms, relay)
        except BotError as error:
            if self._channel.ignored:
                error.detail += "; a message came that was not a msgpack map with the token"
            raise
        self.process.allow(False)
        message["token"] = "…"  # it has done its job, and must reach no trace or report
        self._trace("from", message)
        try:
            hello = read_hello(message)
        except BotError as error:
            with contextlib.suppress(ValueError):  # nested too deeply to pack
                error.received = msgpack.packb(message)
            raise
        options = {name: Declared(**asdict(one)) for name, one in (hello.options or {}).items()}
        return Greeting(hello.name, hello.version, tuple(hello.features or ()), options)

    def ask(self, message: dict[str, Any], limit_ms: int | None) -> tuple[Answer, float]:
        """Send a request. Returns the answer and the seconds that it took."""
        self.post(message)
        return self.collect(limit_ms)

    def post(self, message: dict[str, Any]) -> None:
        channel = self._channel
        if not channel.takes_turns and channel.pending() and channel.receive() is not None:
            raise BotError("bad_message", "it sent an answer that nobody asked for")
        for one in message.get("messages", ()):
            self._id = one["id"] = self._id + 1
        self._id = message["id"] = self._id + 1
        payload = self._pack(message)
        if self._watched:
            self._trace("to", message)
            self.process.allow(True)
        self._asked, self._clock, self._answered = message, Clock(), False
        channel.send(payload)

    def glance(self) -> None:
        """While the referee waits on another bot: stop this one's clock if it has answered."""
        if not self._answered:
            self._clock.look()
            self._answered = self._poll(0)

    def collect(
        self, limit_ms: int | None, meanwhile: Callable[[], None] | None = None
    ) -> tuple[Answer, float]:
        # Most answers come at once, and a plain receive costs far less than watching everything.
        # Now and then a wait still watches, to drain the bot's output and cut off strangers.
        frame = None
        if self._quick_waits and (limit_ms is None or limit_ms > _QUICK_CLOCK_MS):
            self._quick_waits -= 1
            frame = self._channel.receive()
        if frame is None:
            self._quick_waits = 0 if self._launch.sandbox else _QUICK_WAITS
            frame = self._wait(self._channel.receive, "answer", limit_ms, meanwhile)
        if not self._answered:
            self._clock.look(limit_ms)
        if self._watched:
            self.process.allow(False)
            self._trace("from", frame)
        try:
            return read_frame(frame, self._asked), self._clock.spent
        except BotError as error:
            error.received = frame
            raise

    def say_quit(self) -> float:
        """Returns the moment by which the bot must have gone."""
        message = {"type": "quit", "id": self._id + 1}
        self._trace("to", message)
        self.process.allow(True)
        self._channel.send(self._pack(message))
        return perf_counter() + _QUIT_S

    def await_exit(self, deadline: float) -> bool:
        def gone() -> bool:
            return self._channel.dropped if self._launch.invitation else bool(self.process.ending)

        with contextlib.suppress(BotError):
            while not gone() and perf_counter() < deadline:
                if self._poll(deadline - perf_counter()):
                    self._channel.receive()
        return gone()

    def _trace(self, way: Literal["to", "from"], traffic: object) -> None:
        if self._launch.tracing:
            write_trace(self._launch.tracing, self._name, way, traffic)

    def close(self) -> None:
        self._channel.close()
        self.process.kill()

    def _wait(
        self,
        read: Callable[[], T | None],
        awaited: str,
        limit_ms: int | None,
        meanwhile: Callable[[], None] | None = None,
    ) -> T:
        clock = self._clock
        while not (self.process.ending or self._channel.dropped):
            # The last poll starts after the time is up, so an answer that is waiting always stands.
            seconds = clock.until_next_look(limit_ms)
            if self._poll(seconds) and (found := read()) is not None:
                return found
            if seconds <= 0:
                hint = ". Does it flush stdout after each line?" * self._launch.stdio
                waited = f"{clock.spent * 1000:.0f} ms, with {limit_ms} ms allowed"
                raise BotError("timeout", f"no {awaited} after {waited}{hint}")
            clock.look(limit_ms)
            if meanwhile:
                meanwhile()
        return self._last_words(read)

    def _last_words(self, read: Callable[[], T | None]) -> T:
        """A bot may answer and then die: the answer stands, whichever news comes first."""
        deadline = perf_counter() + _GRACE_S
        while True:
            left = deadline - perf_counter()
            settled = left <= 0 or bool(self.process.ending and self._channel.dropped)
            if self._poll(0 if settled else left) and (found := read()) is not None:
                return found
            if settled and self._channel.flooded:
                raise bad_message("it sent a flood of frames, but a message is one frame")
            if settled:
                raise BotError("crash", self.process.ending or _DROPPED)

    def _poll(self, seconds: float) -> bool:
        """Attend to the process for up to `seconds`. True as soon as a message is pending."""
        pending, process = False, self.process
        for source, _ in self._poller.poll(max(0, math.ceil(seconds * 1000))):
            if source is self._channel.socket:
                pending = True
            elif source is self._channel.monitor:
                self._channel.attend()
            elif isinstance(process, NoProcess):
                continue
            elif source == process.output_fd:
                process.read_output()
                if not process.output_open:
                    self._poller.unregister(source)
            else:
                process.read_status()
                if process.ending:
                    self._poller.unregister(source)
        return pending


_DROPPED = f"it closed its connection, or sent a frame of more than {MAX_BOT_MESSAGE // 1024} KiB"
