"""What a board is given beside the state, so that it needs no rules."""

import base64
from collections.abc import Iterable

from arena import codec
from arena.game import Event, Side, State
from arena.replay.narration import PlayedTurn


def sight_of(state: State, side: Side) -> str:
    """Return the squares that `side` sees, in base64: a bit each, row by row, the lowest first."""
    width, height = state.rules.width, state.rules.height
    bits = sum(1 << (y * width + x) for x, y in state.seen_by(side))
    return base64.b64encode(bits.to_bytes(-(-width * height // 8), "little")).decode()


def healed(turn: PlayedTurn, unit: int, damage: int) -> int:
    """Return the HP that the turn's cast gave to a target which it hit for `damage`."""
    left = turn.after.units[unit].hp
    return left and left - turn.before.units[unit].hp + damage


def shown_events(turn: PlayedTurn, events: Iterable[Event]) -> list[codec.Map]:
    """Return those events of a turn as on the wire, with `healed` in each hit of a cast."""
    dumped = codec.dump_events(events)
    for event in dumped:
        for hit in event["hits"] if event["type"] == "cast" else ():
            hit["healed"] = healed(turn, hit["unit"], hit["damage"])
    return dumped
