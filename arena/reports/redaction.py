"""A replay for readers who did not write its bots. Only what is named here is passed on."""

from collections.abc import Collection, Mapping

from arena.game import Side
from arena.replay.record import Fault, GameRecord, Player, Replay

# In place of a fault's detail, which may quote a bot's code, its messages or a path.
FAULT_WORDS = {
    "crash": "the bot stopped",
    "timeout": "the bot did not answer in time",
    "bad_message": "the bot's answer could not be read",
    "illegal_action": "the rules do not allow what the bot asked for",
}


def redacted(record: GameRecord, names: Mapping[Side, str], own: Collection[Side] = ()) -> Replay:
    """What was played, under these names. The sides in `own` keep their output and notes."""
    sides = _side_of_each_turn(record) if own and record.notes else []
    shown = GameRecord(
        rules=record.rules,
        setup=record.setup,
        seed=record.seed,  # the opening bars follow from it. No page holds it
        events=record.events,
        outcome=record.outcome,
        turns=record.turns,
        micros=record.micros,
        faults=[
            one
            if one.side in own
            else Fault(one.side, one.kind, one.stage, one.turn, FAULT_WORDS[one.kind], "")
            for one in record.faults
        ],
        notes={
            turn: record.notes[turn]
            for turn, side in enumerate(sides)
            if side in own and turn in record.notes
        },
        output={side: text for side, text in record.output.items() if side in own},
    )
    return Replay({side: Player(label=name) for side, name in names.items()}, shown)


def _side_of_each_turn(record: GameRecord) -> list[Side]:
    on_left = len(record.setup.left.lineup)
    began = (event for event in record.events if event.type == "began")
    return ["left" if event.unit < on_left else "right" for event in began]
