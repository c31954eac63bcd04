"""The record of one game, and its digest."""

import hashlib
import json
from dataclasses import dataclass, field
from typing import Literal

import msgspec

from arena.formats import wire
from arena.formats.shapes import event_shapes
from arena.game import Event, Outcome, Rules, Setup, Side, Team
from arena.game.board import SIDES

FaultKind = Literal["crash", "timeout", "bad_message", "illegal_action"]
Stage = Literal["start", "place", "turn", "result"]


@dataclass(frozen=True, slots=True)
class Fault:
    side: Side
    kind: FaultKind
    stage: Stage  # the message that the bot was answering
    turn: int
    detail: str
    output: str

    @property
    def forfeits(self) -> bool:
        """By `result` the game is decided, so a fault there changes nothing."""
        return self.stage != "result"


@dataclass(slots=True)
class GameRecord:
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

    def digest(self) -> bytes:
        """Covers what was played, and nothing that depends on names, clocks or the machine."""
        played = {
            "rules": wire.dump_rules(self.rules),
            "setup": {side: dump_team(self.setup.team(side)) for side in SIDES},
            "winner": self.outcome and self.outcome.winner,
            "reason": self.outcome and self.outcome.reason,
            "faults": [fault.kind for fault in self.faults if fault.forfeits],
        }
        # One JSON map with sorted keys. The events are its bulk, and hold nothing to escape.
        events = msgspec.json.encode(event_shapes(self.events), order="sorted")
        rest = json.dumps(played, sort_keys=True, separators=(",", ":")).encode()
        return hashlib.sha256(b'{"events":%b,%b' % (events, rest[1:])).digest()


def dump_team(team: Team) -> wire.Map:
    return {
        "lineup": list(team.lineup),
        "squares": team.squares and [list(square) for square in team.squares],
        "bars": team.bars and list(team.bars),
    }


def dump_setup(setup: Setup) -> wire.Map:
    return {"name": setup.name, **{side: dump_team(setup.team(side)) for side in SIDES}}


def load_setup(data: wire.Map) -> Setup:
    left, right = (
        Team(
            tuple(team["lineup"]),
            None if team.get("squares") is None else tuple((x, y) for x, y in team["squares"]),
            None if team.get("bars") is None else tuple(team["bars"]),
        )
        for team in (data["left"], data["right"])
    )
    return Setup(left, right, data.get("name", ""))


@dataclass(frozen=True, slots=True)
class Player:
    bot: str  # its label
    name: str
    version: str | None
    options: wire.Map


@dataclass(frozen=True, slots=True)
class Replay:
    """A game, and who played it."""

    bots: dict[Side, Player]
    record: GameRecord
