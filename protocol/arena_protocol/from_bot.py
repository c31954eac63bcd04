"""What a bot sends."""

from typing import Annotated, Literal

from pydantic import Discriminator, Field, Tag

from arena_protocol import MAX_NAME, VERSION
from arena_protocol.base import Integer, Model, OptionValue, Square


class Option(Model):
    """A setting that the bot's user may change."""

    type: Literal["int", "float", "bool", "string"]
    default: OptionValue
    min: Integer | float | None = None
    max: Integer | float | None = None
    help: str | None = None


class Hello(Model):
    """The first message of a connection."""

    type: Literal["hello"]
    protocol: Annotated[int, Field(ge=VERSION, le=VERSION)]
    token: str
    name: str
    version: str | None = None
    features: list[str] | None = None
    options: dict[str, Option] | None = None


class Ready(Model):
    """The answer to `start` and to `result`."""

    type: Literal["ready"]
    id: Integer


class Placement(Model):
    """The answer to `place`: a square for each unit, in lineup order."""

    type: Literal["placement"]
    id: Integer
    squares: list[Square]


class Move(Model):
    type: Literal["move"]
    x: Integer
    y: Integer


class Attack(Model):
    type: Literal["attack"]
    x: Integer
    y: Integer


class Cast(Model):
    """With the feature `abilities`: in place of the attack."""

    type: Literal["cast"]
    ability: Annotated[str, Field(max_length=MAX_NAME)]
    x: Integer
    y: Integer


class End(Model):
    type: Literal["end"]


def _action_type(action: object) -> str | None:
    """Strings only: pydantic prints an unknown tag, and a deep one overflows the stack."""
    kind = action.get("type") if isinstance(action, dict) else getattr(action, "type", None)
    return kind if isinstance(kind, str) else None


Action = Annotated[
    Annotated[Move, Tag("move")]
    | Annotated[Attack, Tag("attack")]
    | Annotated[Cast, Tag("cast")]
    | Annotated[End, Tag("end")],
    Discriminator(
        _action_type,
        custom_error_type="unknown_action",
        custom_error_message="an action is a map whose type is 'move', 'attack', 'cast' or 'end'",
    ),
]


class Act(Model):
    """The answer to `turn`."""

    type: Literal["act"]
    id: Integer
    actions: Annotated[list[Action], Field(min_length=1, max_length=3)]
    note: str | None = None


class Error(Model):
    """In place of any answer: the bot gives up."""

    type: Literal["error"]
    id: Integer
    message: str


class Answers(Model):
    """The answer to `batch`: one answer for each of its messages, in their order."""

    type: Literal["answers"]
    id: Integer
    answers: list[Annotated[Ready | Placement | Act | Error, Field(discriminator="type")]]


BotMessage = Annotated[
    Hello | Ready | Placement | Act | Answers | Error, Field(discriminator="type")
]
