"""The bot under a conformance run: its process, its games, and the evidence of a failure."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import cast

import msgspec

from arena.formats import wire
from arena.formats.record import GameRecord
from arena.formats.text import quote
from arena.game import Rules
from arena.game.board import SIDES
from arena.gate.conformance_games import Bout, spar
from arena.referee.answers import READY, Answer, Answers, act_of
from arena.referee.conductor import Conductor, Conversation, Fixture, Request
from arena.referee.connection import Connection
from arena.referee.decode import unpack
from arena.referee.faults import BotError
from arena.referee.launch import Greeting, Launch, Terms
from arena.referee.table import converse

_PATIENCE_MS = 10_000  # beyond the clock, where lateness is another check's business
_SEED = 1


@dataclass
class NonconformanceError(Exception):
    problem: str
    kind: str | None = None  # of fault
    sent: wire.Map | None = None
    received: str | None = None
    output: str = ""


@dataclass
class Examinee:
    launch: Launch
    turn_ms: int | None
    notify: Callable[[str], None]
    terms: Terms = field(default_factory=Terms)
    greeting: Greeting | None = None
    games: int = 0
    worn: NonconformanceError | None = None  # a failure that a fresh process did not repeat
    _connection: Connection | None = None
    _used: bool = False

    def connect(self) -> Connection:
        """The bot's process, which is started unless it is running."""
        if not self._connection:
            try:
                self._connection, self._used = Connection(self.launch), False
                notify = self.notify if self.greeting is None else lambda _: None
                self.greeting = self._connection.greet(notify)
            except BotError as error:
                raise NonconformanceError(
                    error.detail, error.kind, None, _show(error.received), self.kill()
                ) from None
        return self._connection

    def kill(self) -> str:
        """End the process. Returns the tail of its output."""
        connection, self._connection = self._connection, None
        if not connection:
            return ""
        connection.close()
        return connection.process.output

    def play(self, bout: Bout) -> GameRecord:
        """A game is blamed only if it fails in a fresh process: earlier games may be the cause."""
        self.connect()
        used, self._used = self._used, True
        try:
            return _Table(self, bout).play()
        except NonconformanceError as failure:
            if not used:
                raise
            record = self.play(bout)
            self.worn = self.worn or failure
            return record

    def play_batched(self, bouts: Sequence[Bout]) -> list[GameRecord]:
        """Several games at once, each of the bot's requests in a batch."""
        connection = self.connect()
        conductors = [self.conductor(bout) for bout in bouts]
        waiting = [(bout, one.conduct()) for bout, one in zip(bouts, conductors, strict=True)]
        asked = [(bout, talk, next(talk)) for bout, talk in waiting]
        batch: wire.Map = {}
        try:
            while asked:
                own = [request.message for bout, _, request in asked if request.side == bout.side]
                answers: list[Answer] = []
                if own:
                    batch = {"type": "batch", "messages": own}
                    limit_ms = self.turn_ms and (self.turn_ms + _PATIENCE_MS) * len(own)
                    answers += cast(Answers, connection.ask(batch, limit_ms)[0]).answers
                asked = list(_advance(asked, answers))
        except BotError as error:
            received = _show(error.received)
            raise NonconformanceError(
                error.detail, error.kind, batch, received, self.kill()
            ) from None
        for fault in (fault for one in conductors for fault in one.record.faults):
            raise NonconformanceError(fault.detail, fault.kind, batch, None, self.kill())
        return [one.record for one in conductors]

    def conductor(self, bout: Bout) -> Conductor:
        self.games += 1
        fixture = Fixture(self.games, bout.rules, bout.setup(), _SEED, self.turn_ms, bout.position)
        return Conductor(fixture, dict.fromkeys(SIDES, self.terms), lambda _: "")


_Asked = tuple[Bout, Conversation, Request]


def _advance(asked: Sequence[_Asked], answers: list[Answer]) -> Iterator[_Asked]:
    for bout, talk, request in asked:
        own = request.side == bout.side
        answer = answers.pop(0) if own else _sparring_answer(bout.rules, request.message)
        with suppress(StopIteration):
            following = talk.send((answer, 0.0))
            yield bout, talk, following


class _Table:
    """Carries the referee's own conversation to the bot, and answers for the opponent."""

    def __init__(self, bot: Examinee, bout: Bout) -> None:
        self._bot, self._bout, self._connection = bot, bout, bot.connect()
        self._unseen: list[wire.Map] = []
        self._sent: wire.Map | None = None
        self._received: str | None = None

    def play(self) -> GameRecord:
        bot, bout = self._bot, self._bout
        conductor = bot.conductor(bout)
        self._connection.process.forget_output()
        converse(conductor, self._answer)
        for fault in conductor.record.faults:
            if fault.side == bout.side:
                raise NonconformanceError(
                    fault.detail, fault.kind, self._sent, self._received, bot.kill()
                )
        return conductor.record

    def _answer(self, request: Request) -> tuple[Answer, float]:
        bout, message = self._bout, request.message
        if request.side != bout.side:
            if message["type"] == bout.gives_up_at:
                raise BotError("crash", "it gave up")
            return _sparring_answer(bout.rules, message), 0.0
        if "events" in message:
            message["events"], self._unseen = self._unseen + message["events"], []
        if message["type"] == "turn" and (
            action := bout.opening(wire.load_state(bout.rules, message["state"]))
        ):
            self._unseen = message["events"]
            return act_of([action]), 0.0
        return self._ask(bout.rewrite(message), request.limit_ms)

    def _ask(self, message: wire.Map, limit_ms: int | None) -> tuple[Answer, float]:
        if limit_ms and self._bout.patient and message["type"] == "turn":
            limit_ms += _PATIENCE_MS
        self._sent = message
        try:
            answer, seconds = self._connection.ask(message, limit_ms)
        except BotError as error:
            self._received = _show(error.received)
            raise
        self._received = json.dumps(msgspec.to_builtins(answer), ensure_ascii=False)
        return answer, seconds


def _sparring_answer(rules: Rules, message: wire.Map) -> Answer:
    if message["type"] == "turn":
        return act_of([spar(wire.load_state(rules, message["state"]))])
    return READY


def _show(frame: bytes | None) -> str | None:
    """A refused frame: as JSON if it can be, which keeps 1.0 apart from 1."""
    if frame is None:
        return None
    try:
        message = unpack(frame)
    except BotError:
        return quote(frame)
    try:
        return json.dumps(message, ensure_ascii=False)
    except (TypeError, RecursionError):
        return quote(message)
