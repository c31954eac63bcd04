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
    """A key with a default is left out at that value. `sight` is there only under fog."""

    hp: Positive
    attack: Count
    defense: Integer
    range: Count
    area: Count
    speed: Positive
    move: Count
    luck: Annotated[int, Field(ge=0, le=100)] = 0
    mp: Count = 0
    abilities: list[str] = Field(default_factory=list)
    sight: Positive | None = None


class Terrain(Model):
    """`cost` is nil if the square is impassable."""

    name: str
    cost: Positive | None
    defense: Integer
    opaque: bool
    goal: bool


class Ability(Model):
    """`attack`, `defense` and `speed` are added until the target has ended `turns` turns."""

    cost: Positive
    range: Count
    area: Count
    on: Literal["enemies", "friends"]
    power: Count = 0
    heal: Count = 0
    bar: Integer = 0
    attack: Integer = 0
    defense: Integer = 0
    speed: Integer = 0
    turns: Count = 0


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
    map: list[str] = Field(default_factory=list)
    terrain: dict[str, Terrain] = Field(default_factory=dict)
    fog: bool = False
    abilities: dict[str, Ability] = Field(default_factory=dict)


class Lineups(Model):
    """Each side's classes, in id order."""

    left: list[str]
    right: list[str]


class Unit(Model):
    """Knocked out, it has `hp` 0. Then, or if `hidden`, it keeps the square last seen."""

    id: Count
    side: Side
    class_: str = Field(alias="class")
    hp: Count
    x: Count
    y: Count
    bar: Count
    mp: Count = 0
    effects: dict[str, Positive] = Field(default_factory=dict)
    hidden: bool = False


class State(Model):
    """A whole position, or under fog the bot's view of it."""

    turn: Count
    tick: Count
    active: Count
    moved: bool
    attacked: bool
    inactive_turns: Count
    units: list[Unit]


class Legal(Model):
    """The squares that the active unit may move to, attack and cast on, as things stand."""

    moves: list[Square]
    attacks: list[Square]
    casts: dict[str, list[Square]] = Field(default_factory=dict)


class Began(Model):
    """`ticks` passed, and the turn of `unit` began."""

    type: Literal["began"]
    unit: Count
    ticks: Count


class Moved(Model):
    """Here and in `attacked` and `cast`, `x` and `y` are left out if fog hid the square."""

    type: Literal["moved"]
    unit: Count
    x: Count | None = None
    y: Count | None = None


class Hit(Model):
    """`damage` is 0 only in the cast of an ability without `power`."""

    unit: Count
    damage: Count
    critical: bool = False


class Attacked(Model):
    type: Literal["attacked"]
    unit: Count
    x: Count | None = None
    y: Count | None = None
    hits: Annotated[list[Hit], Field(min_length=1)]


class Casted(Model):
    type: Literal["cast"]
    unit: Count
    ability: str
    x: Count | None = None
    y: Count | None = None
    hits: Annotated[list[Hit], Field(min_length=1)]


class Sighted(Model):
    """Under fog: a hidden enemy is now seen."""

    type: Literal["sighted"]
    unit: Count
    x: Count
    y: Count


class Lost(Model):
    """Under fog: an enemy is seen no longer."""

    type: Literal["lost"]
    unit: Count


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


Event = Annotated[
    Began | Moved | Attacked | Casted | Ended | Waited | Sighted | Lost, Field(discriminator="type")
]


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
    bank_ms: Count | None = None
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
