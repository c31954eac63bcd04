"""Who a report is for, and so what it may hold."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from enum import Enum, auto

from arena.game import Side
from arena.replay.record import Fault, GameRecord, Player, Replay

# In place of a fault's detail, which may quote a bot's code, its messages or a path.
_FAULT_WORDS = {
    "crash": "the bot stopped",
    "timeout": "the bot did not answer in time",
    "bad_message": "the bot's answer could not be read",
    "illegal_action": "the rules do not allow what the bot asked for",
}


class Role(Enum):
    """The kinds of reader. Only the organiser gets a run's seed, its commands and its paths."""

    ORGANISER = auto()
    OWNER = auto()
    PUBLIC = auto()


@dataclass(frozen=True)
class Audience:
    """The readers of a report."""

    role: Role
    owns: str | None = None  # the entrant whose owner this is
    details: bool = False  # the organiser has let the public read what bots wrote
    names: Mapping[str, str] | None = None  # as shown, of those who may be named, the best first
    pseudonyms: bool = False  # those names must not lead back to the real ones

    def may_read(self, entrant: str) -> bool:
        """Say whether they get this entrant's output, notes, tracebacks and reasons."""
        return self.role is Role.ORGANISER or self.details or entrant == self.owns

    def name(self, entrant: str) -> str:
        """Return the name by which they know this entrant."""
        return entrant if self.names is None else self.names.get(entrant, "a former entrant")

    def replay(self, record: GameRecord, entrants: Mapping[Side, str]) -> Replay:
        """Return a game of these entrants, with only what the audience may see of it."""
        names = {side: self.name(entrant) for side, entrant in entrants.items()}
        readable = [side for side, entrant in entrants.items() if self.may_read(entrant)]
        return redacted(record, names, readable)


ORGANISER, PUBLIC = Audience(Role.ORGANISER), Audience(Role.PUBLIC)


def redacted(
    record: GameRecord, names: Mapping[Side, str], readable: Collection[Side] = ()
) -> Replay:
    """Return what was played, under these names. Only `readable` sides keep output and notes."""
    sides = _side_of_each_turn(record) if readable and record.notes else []
    # Field by field, so that a new field of a record is private until it is named here.
    shown = GameRecord(
        rules=record.rules,
        setup=record.setup,
        seed=record.seed,  # the opening bars follow from it. No page holds it
        events=record.events,
        outcome=record.outcome,
        turns=record.turns,
        micros=record.micros,
        faults=[fault if fault.side in readable else _bare(fault) for fault in record.faults],
        notes={
            turn: record.notes[turn]
            for turn, side in enumerate(sides)
            if side in readable and turn in record.notes
        },
        output={side: text for side, text in record.output.items() if side in readable},
    )
    return Replay({side: Player(label=name) for side, name in names.items()}, shown)


def _bare(fault: Fault) -> Fault:
    return Fault(fault.side, fault.kind, fault.stage, fault.turn, _FAULT_WORDS[fault.kind], "")


def _side_of_each_turn(record: GameRecord) -> list[Side]:
    on_left = len(record.setup.left.lineup)
    began = (event for event in record.events if event.type == "began")
    return ["left" if event.unit < on_left else "right" for event in began]
