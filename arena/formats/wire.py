"""Game values as the plain maps of the protocol, and back.

It is for data that is known to be good. Tests hold it to the protocol's models.
"""

from collections.abc import Iterable
from operator import index
from typing import Any

import msgspec

from arena.formats.shapes import StateShape, event_shapes
from arena.game import (
    Action,
    Attack,
    Attacked,
    Began,
    End,
    Ended,
    Event,
    Hit,
    Move,
    Moved,
    Rules,
    State,
    UnitClass,
    Waited,
)
from arena.game.rules import STATS

Map = dict[str, Any]

_NUMBERS = (
    "width",
    "height",
    "deploy_columns",
    "bar_full",
    "attack_jitter",
    "inactive_limit",
    "turn_limit",
)


def dump_rules(rules: Rules) -> Map:
    return {
        **{key: getattr(rules, key) for key in _NUMBERS},
        "start_bar": list(rules.start_bar),
        "refill": [list(span) for span in rules.refill],
        "classes": {
            name: {stat: getattr(kind, stat) for stat in STATS}
            for name, kind in rules.classes.items()
        },
    }


def load_rules(data: Map) -> Rules:
    idle, single, double = data["refill"]
    return Rules(
        **{key: data[key] for key in _NUMBERS},
        start_bar=tuple(data["start_bar"]),
        refill=(tuple(idle), tuple(single), tuple(double)),
        classes={
            name: UnitClass(name, *(stats[stat] for stat in STATS))
            for name, stats in data["classes"].items()
        },
    )


def dump_state(state: State) -> Map:
    dumped: Map = msgspec.to_builtins(StateShape.of(state))
    return dumped


def load_state(rules: Rules, data: Map) -> State:
    return msgspec.convert(data, StateShape).load(rules)


def dump_action(action: Action) -> Map:
    """`index` takes NumPy's integers and refuses floats."""
    if isinstance(action, Move):
        return {"type": "move", "x": index(action.x), "y": index(action.y)}
    if isinstance(action, Attack):
        return {"type": "attack", "x": index(action.x), "y": index(action.y)}
    if isinstance(action, End):
        return {"type": "end"}
    raise TypeError(f"an action is Move(x, y), Attack(x, y) or End(), not {action!r}")


def load_action(data: Map) -> Action:
    if data["type"] == "end":
        return End()
    return (Move if data["type"] == "move" else Attack)(data["x"], data["y"])


def dump_events(events: Iterable[Event]) -> list[Map]:
    dumped: list[Map] = msgspec.to_builtins(event_shapes(events))
    return dumped


def load_events(events: Iterable[Map]) -> list[Event]:
    """Events of an unknown type are left out, as the protocol asks of a bot."""
    loaded: list[Event] = []
    for data in events:
        match data["type"]:
            case "began":
                loaded.append(Began(data["unit"], data["ticks"]))
            case "moved":
                loaded.append(Moved(data["unit"], data["x"], data["y"]))
            case "attacked":
                hits = tuple(Hit(hit["unit"], hit["damage"]) for hit in data["hits"])
                loaded.append(Attacked(data["unit"], data["x"], data["y"], hits))
            case "ended":
                loaded.append(Ended(data["unit"], data["bar"]))
            case "waited":
                loaded.append(Waited(data["unit"], data["ticks"]))
    return loaded
