"""What the referee sends.

The models list today's events and reasons. A bot must also ignore any that it does not know.
"""

from typing import Annotated, Literal

from pydantic import Field

from arena_protocol.base import Integer, Model, OptionValue, Square

Side = Literal["left", "right"]
Count = Annotated[int, Field(ge=0, le=2**53)]
Positive = Annotated[int, Field(ge=1, le=2**53)]
Span = Annotated[list[Count], Field(min_length=2, max_length=2, description="[low, high]")]


class UnitClass(Model):
    """The seven numbers of a class."""

    hp: Positive
    attack: Count
    defense: Integer
    range: Count
    area: Count
    speed: Positive
    move: Count


class Rules(Model):
    """The rule set of one game."""

    width: Positive
    height: Positive
    deploy_columns: Positive
    bar_full: Positive
    start_bar: Span
    refill: Annotated[list[Span], Field(min_length=3, max_length=3)]
    attack_jitter: Count
    inactive_limit: Positive
    turn_limit: Positive
    classes: dict[str, UnitClass]


class Lineups(Model):
    """Each side's classes, in id order."""

    left: list[str]
    right: list[str]


class Unit(Model):
    """Once knocked out it has `hp` 0, and keeps its last square."""

    id: Count
    side: Side
    class_: str = Field(alias="class")
    hp: Count
    x: Count
    y: Count
    bar: Count


class State(Model):
    """A whole position."""

    turn: Count
    tick: Count
    active: Count
    moved: bool
    attacked: bool
    inactive_turns: Count
    units: list[Unit]


class Legal(Model):
    """The squares that the active unit may move to and attack, as things stand."""

    moves: list[Square]
    attacks: list[Square]


class Began(Model):
    """`ticks` passed, and the turn of `unit` began."""

    type: Literal["began"]
    unit: Count
    ticks: Count


class Moved(Model):
    type: Literal["moved"]
    unit: Count
    x: Count
    y: Count


class Hit(Model):
    unit: Count
    damage: Positive


class Attacked(Model):
    type: Literal["attacked"]
    unit: Count
    x: Count
    y: Count
    hits: Annotated[list[Hit], Field(min_length=1)]


class Ended(Model):
    """The turn of `unit` is over. Not sent for a turn that ends in annihilation."""

    type: Literal["ended"]
    unit: Count
    bar: Count


class Waited(Model):
    """`ticks` passed while a person thought about the turn of `unit`."""

    type: Literal["waited"]
    unit: Count
    ticks: Positive


Event = Annotated[Began | Moved | Attacked | Ended | Waited, Field(discriminator="type")]


class Start(Model):
    """Opens a game. Answer `ready`."""

    type: Literal["start"]
    id: Integer
    game: Integer
    side: Side
    seed: Annotated[int, Field(ge=0, lt=2**32)]
    rules: Rules
    lineups: Lineups
    options: dict[str, OptionValue]
    features: list[str]
    turn_ms: Positive | None = None


class Place(Model):
    """Offers the squares on which the bot's units may start. Answer `placement`."""

    type: Literal["place"]
    id: Integer
    game: Integer
    squares: list[Square]


class Turn(Model):
    """One of the bot's units is to act. Answer `act`."""

    type: Literal["turn"]
    id: Integer
    game: Integer
    state: State
    events: list[Event]
    time_ms: Positive | None = None
    legal: Legal | None = None


class Result(Model):
    """Closes a game. Answer `ready`."""

    type: Literal["result"]
    id: Integer
    game: Integer
    winner: Literal["left", "right", "draw"]
    reason: Literal["annihilation", "inactivity", "turn_limit", "forfeit"]
    state: State | None = None
    events: list[Event]


class Quit(Model):
    """Exit, without an answer."""

    type: Literal["quit"]
    id: Integer


class Batch(Model):
    """With the feature `batch`: messages of different games. Answer `answers`."""

    type: Literal["batch"]
    id: Integer
    messages: list[Annotated[Start | Place | Turn | Result, Field(discriminator="type")]]


RefereeMessage = Annotated[
    Start | Place | Turn | Result | Batch | Quit, Field(discriminator="type")
]
