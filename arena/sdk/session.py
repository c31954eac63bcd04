"""A bot's side of the protocol, with no I/O: a message in, its answer out."""

import random
import sys
from operator import index
from typing import Any

from arena.formats import wire
from arena.game import Action, Outcome, State
from arena.sdk.bot import Bot
from arena.sdk.options import declared_options

_NOTE_LENGTH = 1000


class Session:
    def __init__(self, bot_class: type[Bot]) -> None:
        self._class = bot_class
        self._options = declared_options(bot_class)
        self._games: dict[int, Bot] = {}
        own = [base for base in bot_class.__mro__ if base not in Bot.__mro__]
        self._sees_batches = any("act_batch" in vars(base) for base in own)
        self._shares_random = any(map(_uses_random, own))  # saving its state costs 20 µs a turn
        self._random_states: dict[int, tuple[Any, ...]] = {}

    def hello(self, token: str) -> wire.Map:
        version = self._class.version
        return {
            "type": "hello",
            "protocol": 1,
            "token": token,
            "name": self._class.name or self._class.__name__,
            "version": None if version is None else str(version),
            "features": ["batch"],
            "options": self._options,
        }

    def answer(self, message: wire.Map) -> wire.Map:
        match message["type"]:
            case "turn":
                answer = self._turn(message)
            case "batch":
                answer = self._batch(message["messages"])
            case "start":
                answer = self._start(message)
            case "place":
                answer = self._place(message)
            case "result":
                answer = self._result(message)
            case unknown:
                raise ValueError(f"the referee sent a message of the unknown type {unknown!r}")
        answer["id"] = message["id"]
        return answer

    def _batch(self, messages: list[wire.Map]) -> wire.Map:
        turns = [message for message in messages if message["type"] == "turn"]
        acts: dict[int, wire.Map] = {}
        if turns and self._sees_batches:
            asked = [self._prepare(message) for message in turns]
            chosen = self._class.act_batch(asked)
            for message, (bot, _), actions in zip(turns, asked, chosen, strict=True):
                acts[message["id"]] = _act(bot, actions) | {"id": message["id"]}
        answers = [acts.get(message["id"]) or self._in_own_game(message) for message in messages]
        return {"type": "answers", "answers": answers}

    def _in_own_game(self, message: wire.Map) -> wire.Map:
        """Give each game the `random` module as it left it, if the bot uses that."""
        if not self._shares_random:
            return self.answer(message)
        if state := self._random_states.pop(message["game"], None):
            random.setstate(state)
        answer = self.answer(message)
        if message["type"] != "result":
            self._random_states[message["game"]] = random.getstate()
        return answer

    def _start(self, message: wire.Map) -> wire.Map:
        bot = self._games[message["game"]] = self._class()
        bot.rules = wire.load_rules(message["rules"])
        bot.side, bot.lineups = message["side"], message["lineups"]
        bot.seed, bot.rng = message["seed"], random.Random(message["seed"])
        random.seed(bot.seed)  # so that a bot which uses the module's functions repeats too
        for name, declared in self._options.items():
            value = message["options"].get(name, declared["default"])
            setattr(bot, name, float(value) if declared["type"] == "float" else value)
        bot.start()
        return {"type": "ready"}

    def _place(self, message: wire.Map) -> wire.Map:
        chosen = self._games[message["game"]].place([(x, y) for x, y in message["squares"]])
        return {"type": "placement", "squares": [[index(x), index(y)] for x, y in chosen]}

    def _turn(self, message: wire.Map) -> wire.Map:
        bot, state = self._prepare(message)
        return _act(bot, bot.act(state))

    def _prepare(self, message: wire.Map) -> tuple[Bot, State]:
        bot = self._games[message["game"]]
        bot._events, bot.time_ms, bot.note = message["events"], message.get("time_ms"), None
        return bot, wire.load_state(bot.rules, message["state"])

    def _result(self, message: wire.Map) -> wire.Map:
        bot = self._games.pop(message["game"])
        bot._events = message["events"]
        bot.finish(Outcome(message["winner"], message["reason"]))
        return {"type": "ready"}


def _act(bot: Bot, chosen: object) -> wire.Map:
    actions = [chosen] if isinstance(chosen, Action) else chosen
    if not isinstance(actions, list | tuple) or not actions:
        raise TypeError(f"act() returned {chosen!r}; return an action or a list, such as [End()]")
    answer: wire.Map = {"type": "act", "actions": [wire.dump_action(one) for one in actions]}
    if bot.note is not None:
        answer["note"] = str(bot.note)[:_NOTE_LENGTH]
    return answer


def _uses_random(bot_class: type) -> bool:
    names = vars(sys.modules.get(bot_class.__module__, sys)).values()
    shared = [random, *(getattr(random, name) for name in random.__all__)]
    return any(value is one for value in names for one in shared)
