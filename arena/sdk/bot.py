"""The base class of a Python bot, and its options."""

import inspect
import random
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, Self, TypeVar, cast

import msgspec

from arena import codec
from arena.game import Action, Belief, Event, Outcome, Rules, Side, Square, State
from arena.game.rules import MECHANICS

T = TypeVar("T", bool, int, float, str)

_TYPE_NAMES = {bool: "bool", int: "int", float: "float", str: "string"}


class DeclaredOption(msgspec.Struct, frozen=True):
    """What `option` leaves in a bot's class."""

    default: bool | int | float | str
    min: float | None
    max: float | None
    help: str | None

    def __get__(self, bot: object, owner: type | None = None) -> bool | int | float | str:
        """Outside a game, as in a unit test, nothing has set the option."""
        return self.default


def option(
    default: T, *, min: float | None = None, max: float | None = None, help: str | None = None
) -> T:
    """Declare an option: `depth: int = option(3, min=1)`. In a game it holds the user's value."""
    if type(default) not in _TYPE_NAMES:
        raise TypeError(f"an option's default is an int, float, bool or str, not {default!r}")
    return cast("T", DeclaredOption(default, min, max, help))


def declared_options(bot_class: type) -> dict[str, dict[str, Any]]:
    """Return a bot's options as `hello` declares them. A subclass may give another default."""
    declared: dict[str, dict[str, Any]] = {}
    for base in reversed(bot_class.__mro__):
        # A copy: from Python 3.14, reading a class's annotations adds to its namespace.
        for name, value in dict(vars(base)).items():
            if isinstance(value, DeclaredOption):
                as_float = inspect.get_annotations(base).get(name) in (float, "float")
                kind = _TYPE_NAMES[float if as_float else type(value.default)]
                fields = msgspec.structs.asdict(value).items()
                declared[name] = {"type": kind} | {
                    key: item for key, item in fields if item is not None
                }
            elif name in declared:
                declared[name]["default"] = value
    return declared


def known_events(packed: msgspec.Raw) -> list[Event]:
    """Unpack events, passing over the types that it does not know, as the protocol asks."""
    told = msgspec.msgpack.decode(packed)
    return [codec.load_event(event) for event in told if event["type"] in codec.EVENTS]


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
    bank_ms: int = 0
    # Set this in `act` to keep a remark with the turn in the replay.
    note: str | None = None

    _events = msgspec.Raw(msgspec.msgpack.encode([]))
    _sdk_mechanics: ClassVar[tuple[str, ...]] = MECHANICS
    _sdk_belief: Belief | None = None

    def __init_subclass__(cls, mechanics: Sequence[str] | None = None, **keywords: Any) -> None:
        """`class Mine(Bot, mechanics=["terrain"])` plays under no rules that need another."""
        super().__init_subclass__(**keywords)
        if mechanics is not None:
            if isinstance(mechanics, str) or not set(mechanics) <= set(MECHANICS):
                raise TypeError(f"mechanics is {mechanics!r}, but must list some of {MECHANICS}")
            cls._sdk_mechanics = tuple(mechanics)
        taken = {*dir(Bot), *Bot.__annotations__}
        for name, value in vars(cls).items():
            if isinstance(value, DeclaredOption) and name in taken:
                raise TypeError(f"{name!r} belongs to Bot: give the option another name")

    @cached_property
    def belief(self) -> Belief:
        """Return where hidden enemies can be. The SDK keeps it up to date."""
        return self._sdk_belief or Belief(self.side)

    @property
    def events(self) -> list[Event]:
        """Return all that happened since this bot was last asked to act."""
        return known_events(self._events)

    @classmethod  # noqa: B027
    def warm_up(cls) -> None:
        """Load models and compile here. It is called once a process, before any game."""

    def start(self) -> None:  # noqa: B027
        """Prepare for a game. It is called as each one starts."""

    def place(self, squares: list[Square]) -> Sequence[Square]:
        """Choose one of `squares` for each unit, in lineup order. By default at random."""
        return self.rng.sample(squares, len(self.lineups[self.side]))

    @abstractmethod
    def act(self, state: State) -> Action | Sequence[Action]:
        """Return up to three actions for `state.actor`. It is called until the turn is over."""

    @classmethod
    def act_batch(cls, turns: Sequence[tuple[Self, State]]) -> Sequence[Action | Sequence[Action]]:
        """Under `--batch`, return what `act` would for each game's bot and state."""
        return [bot.act(state) for bot, state in turns]

    def finish(self, outcome: Outcome) -> None:  # noqa: B027
        """Take in the outcome. It is called when the game is over."""
