"""A game in the form that is stored: its actions, from which the rules make the events again."""

import json
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import astuple, dataclass
from functools import lru_cache

import msgpack

from arena.formats import wire
from arena.formats.record import Fault, GameRecord, dump_setup, load_setup
from arena.game import (
    Action,
    Attack,
    Attacked,
    Began,
    End,
    Ended,
    Event,
    Game,
    Move,
    Moved,
    Outcome,
    Waited,
)
from arena.game.board import SIDES

_END, _MOVE, _ATTACK, _WAIT = range(4)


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
    """What the first bot took as left and as right: 0, 1 or 2. None if either game is void."""
    one, two = games[0].outcome, games[1].outcome
    if one is None or two is None:
        return None
    for_left = {"left": 2, "draw": 1, "right": 0}
    return for_left[one.winner], 2 - for_left[two.winner]


def steps_of(events: Iterable[Event]) -> Iterator[Action | Waited]:
    """What the players did to bring these events about."""
    return _decode(_encode(events))


def take_step(game: Game, step: Action | Waited) -> None:
    if isinstance(step, Waited):
        game.wait(step.ticks)
    else:
        game.play(step)


def pack_game(record: GameRecord) -> PackedGame:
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
    return PackedGame(
        zlib.compress(msgpack.packb(body)),
        json.dumps(wire.dump_rules(record.rules)),
        record.digest(),
        record.outcome,
        record.turns,
        tuple(record.faults),
        record.setup.name,
        tuple("+".join(sorted(record.setup.team(side).lineup)) for side in SIDES),
        _times(record),
    )


def unpack_game(rules: str, packed: bytes, digest: bytes) -> GameRecord:
    """Raises ValueError unless the result is the very game that was packed."""
    try:
        body = msgpack.unpackb(zlib.decompress(packed))
    except zlib.error as error:
        raise ValueError(error) from None
    record = GameRecord(
        wire.load_rules(json.loads(rules)),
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


def _encode(events: Iterable[Event]) -> list[int]:
    numbers: list[int] = []
    taken = 0
    for event in events:
        if type(event) is Began:
            taken = 0
        elif type(event) is Ended:
            if taken < 2:
                numbers.append(_END)
        elif type(event) is Moved:
            numbers += _MOVE, event.x, event.y
            taken += 1
        elif type(event) is Attacked:
            numbers += _ATTACK, event.x, event.y
            taken += 1
        elif type(event) is Waited:
            numbers += _WAIT, event.unit, event.ticks
    return numbers


def _decode(encoded: list[int]) -> Iterator[Action | Waited]:
    numbers = iter(encoded)
    for code in numbers:
        if code == _END:
            yield End()
        else:
            a, b = next(numbers), next(numbers)
            yield Waited(a, b) if code == _WAIT else Move(a, b) if code == _MOVE else Attack(a, b)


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
