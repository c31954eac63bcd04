"""The base class of a Python bot."""

import random
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

import msgspec

from arena.formats.wire import load_events
from arena.game import Action, Event, Outcome, Rules, Side, Square, State
from arena.sdk.options import Option


class Bot(ABC):
    """Subclass this and write `act`. Each game gets an instance of its own."""

    name: ClassVar[str | None] = None
    version: ClassVar[str | None] = None

    # Set before `start`:
    rules: Rules
    side: Side
    lineups: Mapping[Side, Sequence[str]]
    seed: int
    rng: random.Random
    # What is left of the turn's time when `act` is called; None with the clock off.
    time_ms: int | None = None
    # Set this in `act` to keep a remark with the turn in the replay.
    note: str | None = None

    _events = msgspec.Raw(msgspec.msgpack.encode([]))

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        for name, value in vars(cls).items():
            if isinstance(value, Option) and (hasattr(Bot, name) or name in Bot.__annotations__):
                raise TypeError(f"{name!r} belongs to Bot: give the option another name")

    @property
    def events(self) -> list[Event]:
        """All that happened since this bot was last asked to act."""
        return load_events(msgspec.msgpack.decode(self._events))

    @classmethod  # noqa: B027
    def warm_up(cls) -> None:
        """Called once a process, before any game: load models and compile here."""

    def start(self) -> None:  # noqa: B027
        """Called as a game starts."""

    def place(self, squares: list[Square]) -> Sequence[Square]:
        """Choose one of `squares` for each unit, in lineup order. By default at random."""
        return self.rng.sample(squares, len(self.lineups[self.side]))

    @abstractmethod
    def act(self, state: State) -> Action | Sequence[Action]:
        """Up to three actions for `state.actor`. Called again if they leave the turn unfinished."""

    @classmethod
    def act_batch(cls, turns: Sequence[tuple[Self, State]]) -> Sequence[Action | Sequence[Action]]:
        """Under `--batch`, what `act` would return for each game's bot and state, all at once."""
        return [bot.act(state) for bot, state in turns]

    def finish(self, outcome: Outcome) -> None:  # noqa: B027
        """Called when the game is over."""
