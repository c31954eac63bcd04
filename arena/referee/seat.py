"""A bot across games: one long-lived process, started afresh after a fault."""

from collections.abc import Callable, Iterable
from typing import Any

from arena.referee.connection import Connection
from arena.referee.decode import Answer
from arena.referee.launch import Greeting, Launch


class Seat:
    def __init__(self, launch: Launch, notify: Callable[[str], None] = lambda _: None) -> None:
        self.launch = launch
        self._notify = notify
        self._connection: Connection | None = None
        self._greeting: Greeting | None = None
        self._last_output = ""

    @property
    def running(self) -> bool:
        return self._greeting is not None

    def greet(self) -> Greeting:
        """Start the bot unless it is running."""
        if not self._greeting:
            self._connection = Connection(self.launch)
            self._greeting = self._connection.greet(self._notify)
        return self._greeting

    def ask(self, message: dict[str, Any], limit_ms: int | None) -> tuple[Answer, float]:
        self.greet()
        assert self._connection is not None
        return self._connection.ask(message, limit_ms)

    def kill(self) -> str:
        """End the process. Returns the tail of its output."""
        if connection := self._connection:
            self._connection = self._greeting = None
            connection.close()
            self._last_output = connection.process.output
        return self._last_output

    def take_output(self) -> str:
        """The tail of what the bot wrote since this was last called."""
        output, self._last_output = self._last_output, ""
        if self._connection:
            process = self._connection.process
            process.read_output()
            output = process.output
            process.forget_output()
        return output


def dismiss(seats: Iterable[Seat]) -> None:
    """Say `quit` to all at once, and kill what is left after the time allowed."""
    leaving = [
        (seat, seat._connection, seat._connection.say_quit())
        for seat in seats
        if seat._connection and seat._greeting
    ]
    for seat, connection, deadline in leaving:
        connection.await_exit(deadline)
        seat.kill()
