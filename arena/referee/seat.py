"""A bot across games: one long-lived process, started afresh after a fault."""

import shlex
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from arena.referee.answers import Answer
from arena.referee.connection import Connection
from arena.referee.faults import BotError
from arena.referee.launch import Greeting, Invitation, Launch


class Seat:
    def __init__(self, launch: Launch, notify: Callable[[str], None] = lambda _: None) -> None:
        self.launch = launch
        self.notify = notify
        self._connection: Connection | None = None
        self._greeting: Greeting | None = None
        self._last_output = ""
        self._invited = 0
        self.lost_keeper = False  # whether its last process did

    @property
    def running(self) -> bool:
        return self._greeting is not None

    def start(self) -> Connection:
        """Start the bot unless it is running, and do not wait for it."""
        if not self._connection:
            self.lost_keeper = False
            self._connection = connection = Connection(self.launch)
            if invitation := self.launch.invitation:
                invitation = replace(invitation, endpoint=connection.endpoint)
                self.launch = replace(self.launch, invitation=invitation)
                self._invited += 1
                self.notify(_invite(invitation, self._invited))
        return self._connection

    def greet(self) -> Greeting:
        """Start the bot unless it is running, and wait for its `hello`."""
        if not self._greeting:
            connection, invitation = self.start(), self.launch.invitation
            # After a fault the bot must come back, to the same port, within its start-up time.
            forever = bool(invitation and (invitation.patient or self._invited == 1))
            try:
                self._greeting = connection.greet(self.notify, forever=forever)
            except BotError:
                self.kill()
                if not self.lost_keeper:
                    raise
                self._greeting = self.start().greet(self.notify)
        return self._greeting

    def ask(self, message: dict[str, Any], limit_ms: int | None) -> tuple[Answer, float]:
        self.post(message)
        return self.collect(limit_ms)

    def post(self, message: dict[str, Any]) -> None:
        if not self._greeting:
            self.greet()
        assert self._connection is not None
        self._connection.post(message)

    def glance(self) -> None:
        assert self._connection is not None
        self._connection.glance()

    def collect(
        self, limit_ms: int | None, meanwhile: Callable[[], None] | None = None
    ) -> tuple[Answer, float]:
        assert self._connection is not None
        patient = self.launch.invitation and self.launch.invitation.patient
        return self._connection.collect(None if patient else limit_ms, meanwhile)

    def kill(self) -> str:
        """End the process. Returns the tail of its output."""
        if connection := self._connection:
            self._connection = self._greeting = None
            connection.close()
            self._last_output = connection.process.output
            self.lost_keeper = connection.process.lost_keeper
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


def _invite(invitation: Invitation, times: int) -> str:
    variables = {"ARENA_ENDPOINT": invitation.endpoint, "ARENA_TOKEN": invitation.token}
    if invitation.keys:
        variables["ARENA_SERVER_KEY"] = invitation.keys[0].decode()
    again = f" again ({times})" if times > 1 else ""
    listed = " ".join(f"{name}={shlex.quote(value)}" for name, value in variables.items())
    return f"waiting for the bot{again}. Start it with:\n  {listed}"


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
