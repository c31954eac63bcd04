"""A bot's messages, as the referee holds them.

Decoding straight into these costs a tenth of what the protocol's models do. They take only the
plainest form of each message: `decode` gives every other frame to the models.
"""

import sys
from collections.abc import Iterable
from functools import lru_cache
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from arena.formats import wire
from arena.game import Action
from arena_protocol import MAX_BOT_MESSAGE, VERSION

_Integer = Annotated[int, Meta(ge=-(2**53), le=2**53)]
_Finite = Annotated[float, Meta(ge=-sys.float_info.max, le=sys.float_info.max)]
# Every array has a bound, which msgspec checks before it allocates what a header claims.
_FITS_A_FRAME = Meta(max_length=MAX_BOT_MESSAGE)


class _Plain(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, gc=False):
    pass


class _Option(_Plain, frozen=True):
    type: Literal["int", "float", "bool", "string"]
    default: bool | _Integer | _Finite | str
    min: _Integer | _Finite | None = None
    max: _Integer | _Finite | None = None
    help: str | None = None


class Hello(_Plain, frozen=True):
    type: Literal["hello"]
    protocol: Annotated[int, Meta(ge=VERSION, le=VERSION)]
    token: str
    name: str
    version: str | None = None
    features: list[str] | None = None
    options: dict[str, _Option] | None = None


class _Move(_Plain, frozen=True, tag="move"):
    x: _Integer
    y: _Integer


class _Attack(_Plain, frozen=True, tag="attack"):
    x: _Integer
    y: _Integer


class _End(_Plain, frozen=True, tag="end"):
    pass


_Actions = tuple[_Move | _Attack | _End, ...]


class Ready(_Plain, frozen=True, tag="ready"):
    id: _Integer


class Placement(_Plain, frozen=True, tag="placement"):
    id: _Integer
    squares: Annotated[tuple[tuple[_Integer, _Integer], ...], _FITS_A_FRAME]


class Act(_Plain, frozen=True, tag="act"):
    id: _Integer
    actions: Annotated[_Actions, Meta(min_length=1, max_length=3)]
    note: str | None = None


class Answers(_Plain, frozen=True, tag="answers"):
    id: _Integer
    answers: Annotated[tuple[Ready | Placement | Act, ...], _FITS_A_FRAME]


Answer = Ready | Placement | Act | Answers

ANSWER_TO: dict[str, type[Answer]] = {
    "start": Ready,
    "place": Placement,
    "turn": Act,
    "result": Ready,
    "batch": Answers,
}

READY = Ready(0)


def act_of(actions: Iterable[Action], note: str | None = None) -> Act:
    """For a player that has no connection: a person, or a script."""
    return Act(0, msgspec.convert(list(map(wire.dump_action, actions)), _Actions), note)


@lru_cache(maxsize=8192)
def game_actions(actions: _Actions) -> tuple[Action, ...]:
    return tuple(map(wire.load_action, msgspec.to_builtins(actions)))
