"""A game in the form that is stored: its actions, from which the rules make the events again."""

import json
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import astuple, dataclass
from functools import lru_cache
from itertools import islice
from typing import Any

import msgpack

from arena import codec
from arena.codec import dump_setup, load_setup
from arena.game import Attack, Began, Cast, End, Event, Game, Move, Outcome, Side, Waited
from arena.game.board import SIDES
from arena.game.play import Step, steps_of, take_step
from arena.replay.record import Fault, GameRecord, History

# A stored step is its place here, and then its fields. Add only at the end.
_STEPS: tuple[type[Step], ...] = (End, Move, Attack, Waited, Cast)
_CODES = {kind: code for code, kind in enumerate(_STEPS)}


@dataclass(frozen=True, slots=True)
class PackedGame:
    """The packed game, and all that the store indexes it by."""

    packed: bytes
    rules: str
    digest: bytes
    outcome: Outcome | None
    turns: int
    faults: tuple[Fault, ...]
    setup: str
    lineups: tuple[str, ...]  # left and right, as are `times`
    times: tuple[dict[int, int], ...]  # turns by their microseconds


PackedPair = tuple[PackedGame, PackedGame]


def half_points(games: PackedPair) -> tuple[int, int] | None:
    """Return what the first bot took as left and as right (0 to 2), or None if a game is void."""
    as_left, as_right = games[0].outcome, games[1].outcome
    if as_left is None or as_right is None:
        return None
    for_left = {"left": 2, "draw": 1, "right": 0}
    return for_left[as_left.winner], 2 - for_left[as_right.winner]


def pack_game(record: GameRecord) -> PackedGame:
    """Return a game in the form that is stored."""
    body = {
        "setup": dump_setup(record.setup),
        "seed": record.seed,
        "steps": _encode(record.events) if record.events else None,
        "outcome": record.outcome and (record.outcome.winner, record.outcome.reason),
        "faults": [astuple(fault) for fault in record.faults],
        "notes": list(record.notes.items()),
        "micros": record.micros,
        "output": record.output,
        "placed": record.placed,
    }
    if record.history:
        body["history"] = record.history
    return PackedGame(
        zlib.compress(msgpack.packb(body)),
        json.dumps(codec.dump_rules(record.rules)),
        record.digest(),
        record.outcome,
        record.turns,
        tuple(record.faults),
        record.setup.name,
        tuple("+".join(sorted(record.setup.team(side).lineup)) for side in SIDES),
        _times(record),
    )


def unpack_game(rules: str, packed: bytes, digest: bytes) -> GameRecord:
    """Play a stored game again. Raises `ValueError` unless that gives the game that was packed."""
    try:
        body = msgpack.unpackb(zlib.decompress(packed))
    except zlib.error as error:
        raise ValueError(error) from None
    record = GameRecord(
        codec.load_rules(json.loads(rules)),
        load_setup(body["setup"]),
        body["seed"],
        outcome=body["outcome"] and Outcome(*body["outcome"]),
        faults=[Fault(*fault) for fault in body["faults"]],
        notes=dict(body["notes"]),
        micros=body["micros"],
        output=body["output"],
        placed=body.get("placed", []),
    )
    if body["steps"] is not None:
        game = Game(record.rules, record.setup, record.seed)
        for step in _decode(body["steps"]):
            take_step(game, step)
        record.events, record.turns = game.events, game.state.turn
    if record.digest() != digest:
        raise ValueError("its actions do not give the game that was played")
    return record


def unpack_history(packed: bytes) -> dict[Side, History]:
    """Return a packed game's `history`, which is empty if it is damaged or was not recorded."""
    try:
        history = msgpack.unpackb(zlib.decompress(packed)).get("history", {})
    except (zlib.error, ValueError):
        return {}
    return {side: History(*games) for side, games in history.items()}


def _encode(events: Iterable[Event]) -> list[object]:
    values: list[object] = []
    for step in steps_of(events):
        values.append(_CODES[type(step)])
        for name in type(step).__match_args__:
            values.append(getattr(step, name))
    return values


def _decode(encoded: list[Any]) -> Iterator[Step]:
    values = iter(encoded)
    for code in values:
        if code not in range(len(_STEPS)):
            raise ValueError(f"it has the unknown step {code!r}")
        yield _STEPS[code](*islice(values, len(_STEPS[code].__match_args__)))


def _times(record: GameRecord) -> tuple[dict[int, int], ...]:
    lefts = len(record.setup.left.lineup)
    actors = [event.unit for event in record.events if type(event) is Began]
    times: tuple[list[int], ...] = [], []
    for unit, micros in zip(actors, record.micros, strict=False):
        times[unit >= lefts].append(micros)
    return tuple(Counter(map(_two_figures, side)) for side in times)


@lru_cache(maxsize=4096)
def _two_figures(micros: int) -> int:
    return round(micros, 2 - len(str(micros)))
