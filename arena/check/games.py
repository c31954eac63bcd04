"""The games of a conformance run, and the evidence of a failure in one."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec

from arena import codec
from arena.codec import Map
from arena.game import CLASSIC, Action, Attack, Cast, End, Move, Rules, Setup, Side, State, Team
from arena.game.board import SIDES, opponent
from arena.referee.client import Client
from arena.referee.driver import SpoiltBatchError, drive, play_batched
from arena.referee.launch import Launch, cannot_start
from arena.referee.messages import (
    READY,
    Act,
    Answer,
    Answers,
    BotError,
    CannotRunError,
    Hello,
    Ready,
    act_of,
    unpack,
)
from arena.referee.protocol import GameSpec, Referee, Request
from arena.replay.record import GameRecord, Player
from arena.text import quote

SHORT = replace(CLASSIC, turn_limit=6)
LINEUP = ("archer", "fighter", "black_belt")


def scripted_action(state: State) -> Action:
    """Choose the opponent's action: it casts or attacks if it can, and otherwise closes in."""
    if casts := state.legal_casts():
        name = list(casts)[state.actor.mp % len(casts)]  # a different one as its MP runs down
        return Cast(name, *casts[name][0])
    if attacks := state.legal_attacks():
        return Attack(*attacks[0])
    if state.attacked or not (moves := state.legal_moves()):
        return End()
    return Move(*min(moves, key=state.enemies[0].distance_to))


@dataclass(frozen=True, slots=True, kw_only=True)
class CheckGame:
    """One game against the scripted opponent."""

    side: Side = "left"
    rules: Rules = SHORT
    mine: Sequence[str] = LINEUP
    theirs: Sequence[str] = LINEUP
    places: bool = False
    leads: bool = True  # whether the bot has the first turn
    position: State | None = None  # one turn from here, in place of a whole game
    opening: Callable[[State], Action | None] = lambda _: None  # played in the bot's name
    gives_up_at: str | None = None  # the request at which the opponent forfeits
    rewrite: Callable[[Map], Map] = lambda message: message  # before the bot sees it
    patient: bool = False  # a late answer is no failure

    def setup(self) -> Setup:
        """Return the setup, in which the bot has no squares if it `places`."""
        return Setup(self._team("left"), self._team("right"))

    def _team(self, side: Side) -> Team:
        """Front rows and nearly full bars, so that a short game has turns and attacks for all."""
        mine = side == self.side
        lineup = tuple(self.mine if mine else self.theirs)
        squares = sorted(self.rules.deploy_squares(side), key=self._from_centre)[: len(lineup)]
        bar = self.rules.bar_full - (1 if mine == self.leads else self.rules.bar_full // 20)
        placed = None if mine and self.places else tuple(squares)
        return Team(lineup, placed, (bar,) * len(lineup))

    def _from_centre(self, square: tuple[int, int]) -> int:
        return abs(2 * square[0] + 1 - self.rules.width)


def with_stats(name: str, **stats: Any) -> Rules:
    """Return the short game, with other numbers for one class."""
    kind = replace(SHORT.classes[name], name=name, **stats)
    return replace(SHORT, classes={**SHORT.classes, name: kind})


_PATIENCE_MS = 10_000  # beyond the clock, where lateness is another check's business
_SEED = 1


@dataclass
class NonconformanceError(Exception):
    """A bot failed a check. This holds the evidence."""

    problem: str
    kind: str | None = None  # of fault
    sent: codec.Map | None = None
    received: str | None = None
    output: str = ""


@dataclass
class CheckedBot:
    """The bot under test, and what the checks have learnt of it."""

    client: Client
    turn_ms: int | None
    player: Player = field(default_factory=Player)
    hello: Hello | None = None  # once it has said one
    games: int = 0
    unrepeated: NonconformanceError | None = None  # one that a fresh process did not repeat
    _used: bool = False

    def connect(self) -> Client:
        """Return the bot's client, and start its process unless it is running."""
        self._used &= bool(self.client.hello)
        try:
            self.hello = self.client.greet()
        except BotError as error:
            if isinstance(error, CannotRunError) and self.hello is None:
                raise cannot_start(self.client.launch, error.detail, self.client.kill()) from None
            raise self.failure(error, None) from None
        self.client.notify = lambda _: None  # the user has heard its notices
        return self.client

    def failure(self, error: BotError, sent: codec.Map | None) -> NonconformanceError:
        """End the bot, and return the evidence of its fault."""
        output = self.client.kill()
        return NonconformanceError(error.detail, error.kind, sent, _show(error.received), output)

    def play(self, game: CheckGame) -> GameRecord:
        """Play a game, and blame it only if it also fails in a fresh process."""
        self.connect()
        used, self._used = self._used, True
        try:
            return _Dialogue(self, game).play()
        except NonconformanceError as failure:
            if not used:
                raise
            record = self.play(game)
            self.unrepeated = self.unrepeated or failure
            return record

    def play_batched(self, games: Sequence[CheckGame]) -> list[GameRecord]:
        """Play several games at once, with each of the bot's requests in a batch."""
        client, turn_ms = self.connect(), self.turn_ms and self.turn_ms + _PATIENCE_MS
        specs = [replace(self.spec(game), turn_ms=turn_ms) for game in games]
        with_clients = (
            (spec, {game.side: client, opponent(game.side): _ScriptedOpponent(game.rules)})
            for spec, game in zip(specs, games, strict=True)
        )
        try:
            records = dict(play_batched(with_clients, len(games)))
        except SpoiltBatchError as error:
            raise self.failure(error.cause, msgspec.to_builtins(client.asked)) from None
        return [records[spec.number] for spec in specs]

    def spec(self, game: CheckGame) -> GameSpec:
        """Give a game the next number, and return it as the referee takes it."""
        self.games += 1
        setup, players = game.setup(), dict.fromkeys(SIDES, self.player)
        return GameSpec(self.games, game.rules, setup, _SEED, self.turn_ms, game.position, players)


class _ScriptedOpponent(Client):
    def __init__(self, rules: Rules) -> None:
        super().__init__(Launch((), ""))
        self._rules = rules

    def post(self, message: codec.Map) -> None:
        self.asked = msgspec.to_builtins(message)

    def glance(self) -> None:
        pass

    def collect(self, limit_ms: int | None, meanwhile: object = None) -> tuple[Answer, float]:
        answers = (_scripted_answer(self._rules, message) for message in self.asked["messages"])
        return Answers(0, tuple(answers)), 0


class _Dialogue:
    """Carries the referee's own conversation to the bot, and answers for the opponent."""

    def __init__(self, bot: CheckedBot, game: CheckGame) -> None:
        self._bot, self._game, self._client = bot, game, bot.connect()
        self._unseen: list[codec.Map] = []
        self._sent: codec.Map | None = None
        self._received: str | None = None

    def play(self) -> GameRecord:
        bot, game = self._bot, self._game
        referee = Referee(bot.spec(game))
        self._client.process.forget_output()
        drive(referee, self._answer)
        for fault in referee.record.faults:
            if fault.side == game.side:
                raise NonconformanceError(
                    fault.detail, fault.kind, self._sent, self._received, self._client.kill()
                )
        return referee.record

    def _answer(self, request: Request) -> tuple[Answer, float]:
        game, message = self._game, request.message
        if request.side != game.side:
            if message["type"] == game.gives_up_at:
                raise BotError("crash", "it gave up")
            return _scripted_answer(game.rules, message), 0.0
        if "events" in message:
            message["events"], self._unseen = self._unseen + message["events"], []
        if message["type"] == "turn" and (
            action := game.opening(codec.load_state(game.rules, message["state"]))
        ):
            self._unseen = message["events"]
            return act_of([action]), 0.0
        return self._ask(game.rewrite(message), request.limit_ms)

    def _ask(self, message: codec.Map, limit_ms: int | None) -> tuple[Answer, float]:
        if limit_ms and self._game.patient and message["type"] == "turn":
            limit_ms += _PATIENCE_MS
        self._sent = message
        try:
            answer, seconds = self._client.ask(message, limit_ms)
        except BotError as error:
            self._received = _show(error.received)
            raise
        self._received = json.dumps(msgspec.to_builtins(answer), ensure_ascii=False)
        return answer, seconds


def _scripted_answer(rules: Rules, message: codec.Map) -> Act | Ready:
    if message["type"] == "turn":
        return act_of([scripted_action(codec.load_state(rules, message["state"]))])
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
