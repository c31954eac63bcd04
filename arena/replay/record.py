"""The record of one game, and its digest."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import msgspec

from arena import codec
from arena.game import Event, Outcome, Rules, Setup, Side
from arena.game.board import SIDES

FaultKind = Literal["crash", "timeout", "bad_message", "illegal_action"]
Stage = Literal["start", "place", "turn", "result"]


@dataclass(frozen=True, slots=True)
class Fault:
    """What a bot did wrong, and the end of its output."""

    side: Side
    kind: FaultKind
    stage: Stage  # the message that the bot was answering
    turn: int
    detail: str
    output: str

    @property
    def forfeits(self) -> bool:
        """Tell whether it costs the game, which by `result` is decided already."""
        return self.stage != "result"


class History(NamedTuple):
    """The games that a bot's process had played before this one."""

    games: int
    first: int  # the number in its run of the earliest


@dataclass(slots=True)
class GameRecord:
    """All that happened in one game."""

    rules: Rules
    setup: Setup  # with the squares that the bots chose
    seed: int
    events: list[Event] = field(default_factory=list)
    outcome: Outcome | None = None  # None for a void game
    turns: int = 0
    faults: list[Fault] = field(default_factory=list)
    notes: dict[int, str] = field(default_factory=dict)  # by turn
    micros: list[int] = field(default_factory=list)  # how long each answered turn took
    output: dict[Side, str] = field(default_factory=dict)
    placed: list[Side] = field(default_factory=list)  # the sides that chose their own squares
    # Of the sides that had a fault. It depends on how the games were shared among the jobs.
    history: dict[Side, History] = field(default_factory=dict, compare=False)

    def digest(self) -> bytes:
        """Hash what was played, and nothing that depends on names, clocks or the machine."""
        setup = codec.dump_setup(self.setup)
        played = {
            "rules": codec.dump_rules(self.rules),
            "setup": {side: setup[side] for side in SIDES},
            "winner": self.outcome and self.outcome.winner,
            "reason": self.outcome and self.outcome.reason,
            "faults": [fault.kind for fault in self.faults if fault.forfeits],
        }
        # One JSON map with sorted keys. The events are its bulk, and msgspec is the faster.
        events = msgspec.json.encode(self.events, order="sorted")
        if not events.isascii() or b"\x7f" in events:  # an ability's name, which `json` escapes
            events = json.dumps(json.loads(events), separators=(",", ":")).encode()
        rest = json.dumps(played, sort_keys=True, separators=(",", ":")).encode()
        return hashlib.sha256(b'{"events":%b,%b' % (events, rest[1:])).digest()


@dataclass(slots=True)
class Player:
    """Who plays a side, and with which options and features in force."""

    label: str = ""
    name: str = ""
    version: str | None = None
    options: codec.Map = field(default_factory=dict)
    features: Sequence[str] = field(default=(), compare=False)  # a replay file has none


@dataclass(frozen=True, slots=True)
class Replay:
    """A game, and who played it."""

    bots: Mapping[Side, Player]
    record: GameRecord
    game: str = field(default="", compare=False, kw_only=True)  # `RUN/NUMBER`, if from the store


@dataclass(frozen=True, slots=True)
class SavedReplay(Replay):
    """A replay from a file, with the digest that the file claims for it."""

    digest: bytes
