"""A bot's side of the protocol, with no I/O: a message in, its answer out."""

import random
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from operator import index
from typing import Any

import msgspec
from msgspec import Raw, Struct

from arena import codec
from arena.game import Action, Belief, Outcome, Side, Square, State
from arena.sdk.bot import Bot, declared_options, known_events


class _Message(Struct, tag=str.lower, gc=False):
    id: int


class Start(_Message):
    """A game begins."""

    game: int
    side: Side
    seed: int
    rules: dict[str, Any]
    lineups: Any
    options: dict[str, Any]


class Place(_Message):
    """The bot is to place its units on some of these squares."""

    game: int
    squares: list[Square]


class Turn(_Message):
    """The bot is to act."""

    game: int
    state: codec.StateStruct
    events: Raw  # left packed, as most bots never look
    time_ms: int | None = None
    bank_ms: int = 0


class Result(_Message):
    """A game is over."""

    game: int
    winner: Any
    reason: Any
    events: Raw


OfAGame = Start | Place | Turn | Result


class Batch(_Message):
    """Messages of several games, which are answered together."""

    messages: list[OfAGame]


class Quit(_Message):
    """There will be no more games."""


_decoder: msgspec.msgpack.Decoder[OfAGame | Batch | Quit]
_decoder = msgspec.msgpack.Decoder(OfAGame | Batch | Quit)
read_message = _decoder.decode


_NOTE_LENGTH = 1000
_LISTS = list, tuple


class _Generator(Struct):
    """A source of chance that a whole process shares."""

    seed: Callable[[int], object]
    save: Callable[[], object]
    restore: Callable[[Any], object]


class Session:
    """The games that one bot class is playing, with an instance for each."""

    def __init__(self, bot_class: type[Bot]) -> None:
        self._class = bot_class
        self._options = declared_options(bot_class)
        self._games: dict[int, Bot] = {}
        own = [base for base in bot_class.__mro__ if base not in Bot.__mro__]
        self._sees_batches = any("act_batch" in vars(base) for base in own)
        # Any module of a bot may draw from these. The built-in bots are spared their 20 µs a turn.
        built_in = all(base.__module__.startswith("arena_bots.") for base in own)
        self._generators = [] if built_in else _shared_generators()
        self._states: dict[int, list[object]] = {}  # theirs, by game

    def hello(self, token: str) -> codec.Map:
        """Return the message with which the bot introduces itself."""
        version = self._class.version
        return {
            "type": "hello",
            "protocol": 1,
            "token": token,
            "name": self._class.name or self._class.__name__,
            "version": None if version is None else str(version),
            "features": ["batch", *self._class._sdk_mechanics],
            "options": self._options,
        }

    def answer(self, message: OfAGame | Batch) -> codec.Map:
        """Ask the bot, and return its answer. What the bot raises reaches the caller."""
        if isinstance(message, Turn):
            bot, state = self._prepare(message)
            return _act(message.id, bot, bot.act(state))
        if isinstance(message, Batch):
            return {"type": "answers", "id": message.id, "answers": self._batch(message.messages)}
        if isinstance(message, Place):
            return {"type": "placement", "id": message.id, "squares": self._place(message)}
        if isinstance(message, Start):
            self._start(message)
        else:
            self._result(message)
        return {"type": "ready", "id": message.id}

    def answer_as_guest(self, message: OfAGame) -> codec.Map:
        """Answer in another's process, keeping its shared generators apart from the bot's."""
        if not self._generators:
            return self.answer(message)
        with generators_kept():
            return self._in_own_game(message)

    def _batch(self, messages: list[OfAGame]) -> list[codec.Map]:
        answer = self._in_own_game if self._generators else self.answer
        acts: dict[int, codec.Map] = {}
        turns = [message for message in messages if isinstance(message, Turn)]
        if self._sees_batches and turns:
            asked = [self._prepare(turn) for turn in turns]
            chosen = self._class.act_batch(asked)
            for turn, (bot, _), actions in zip(turns, asked, chosen, strict=True):
                acts[turn.id] = _act(turn.id, bot, actions)
        return [acts.get(message.id) or answer(message) for message in messages]

    def _in_own_game(self, message: OfAGame) -> codec.Map:
        """Give each game the shared generators as it left them."""
        states = self._states.pop(message.game, ())
        for generator, state in zip(self._generators, states, strict=False):
            generator.restore(state)
        answer = self.answer(message)
        if not isinstance(message, Result):
            self._states[message.game] = [generator.save() for generator in self._generators]
        return answer

    def _start(self, message: Start) -> None:
        bot = self._games[message.game] = self._class()
        bot.rules = codec.load_rules(message.rules)
        bot.side, bot.lineups = message.side, message.lineups
        bot._sdk_belief = Belief(bot.side) if bot.rules.fog else None
        bot.seed, bot.rng = message.seed, random.Random(message.seed)
        for generator in self._generators:
            generator.seed(bot.seed)
        for name, declared in self._options.items():
            value = message.options.get(name, declared["default"])
            setattr(bot, name, float(value) if declared["type"] == "float" else value)
        bot.start()

    def _place(self, message: Place) -> list[list[int]]:
        return [[index(x), index(y)] for x, y in self._games[message.game].place(message.squares)]

    def _prepare(self, message: Turn) -> tuple[Bot, State]:
        bot = self._games[message.game]
        bot._events, bot.time_ms, bot.note = message.events, message.time_ms, None
        bot.bank_ms = message.bank_ms
        state = codec.state_of(bot.rules, message.state)
        if bot._sdk_belief:
            bot._sdk_belief.update(known_events(message.events), state)
        return bot, state

    def _result(self, message: Result) -> None:
        bot = self._games.pop(message.game)
        bot._events = message.events
        bot.finish(Outcome(message.winner, message.reason))


def _act(number: int, bot: Bot, chosen: object) -> codec.Map:
    if not (isinstance(chosen, _LISTS) and chosen):
        if not isinstance(chosen, Action):
            hint = "return an action or a list, such as [End()]"
            raise TypeError(f"act() returned {chosen!r}; {hint}")
        chosen = [chosen]
    answer: codec.Map = {"type": "act", "id": number, "actions": [*map(codec.dump_action, chosen)]}
    if bot.note is not None:
        answer["note"] = str(bot.note)[:_NOTE_LENGTH]
    return answer


@contextmanager
def generators_kept() -> Iterator[None]:
    """Put the state of `random` and `numpy.random` back afterwards."""
    saved = [(generator, generator.save()) for generator in _shared_generators()]
    try:
        yield
    finally:
        for generator, state in saved:
            generator.restore(state)


def _shared_generators() -> list[_Generator]:
    generators = [_Generator(random.seed, random.getstate, random.setstate)]
    if "numpy" in sys.modules:
        import numpy.random as shared

        generators.append(_Generator(shared.seed, shared.get_state, shared.set_state))
    return generators
