"""A replay as the viewer takes it. Every state is worked out here, so the page needs no rules."""

from collections.abc import Sequence

from arena import codec
from arena.game import Attacked, Moved, State
from arena.game.board import SIDES
from arena.replay.narration import PlayedTurn, narrate, opening_state, tell_fault, tell_outcome
from arena.replay.record import Replay
from arena.text import one_line, printable
from arena.web.pages import render

VIEWER_STYLES = ("board", "viewer")


def replay_page(replay: Replay, nav: Sequence[tuple[str, str]] = ()) -> str:
    """`nav` holds the text and the href of each link in the header."""
    data = viewer_data(replay)
    return render("replay.html", styles=VIEWER_STYLES, script="replay", data=data, nav=nav)


def viewer_data(replay: Replay) -> codec.Map:
    """`frames` holds the state as each turn began, and then the last one."""
    record, turns = replay.record, narrate(replay)
    last = turns[-1].after if turns else opening_state(replay)
    states = [*(turn.before for turn in turns), last] if last else []
    return {
        "rules": codec.dump_rules(record.rules),
        "names": {side: one_line(replay.bots[side].label) for side in SIDES},
        "units": [[unit.side, unit.kind.name] for unit in last.units] if last else [],
        "frames": [_frame(state) for state in states],
        "turns": [_turn(turn) for turn in turns],
        "outcome": tell_outcome(replay),
        "faults": [[tell_fault(replay, one), printable(one.output)] for one in record.faults],
        "output": {side: printable(text) for side, text in record.output.items() if text.strip()},
    }


def _frame(state: State) -> list[int]:
    units = (number for unit in state.units for number in (unit.hp, unit.x, unit.y, unit.bar))
    return [state.active, state.inactive_turns, *units]


def _turn(turn: PlayedTurn) -> list[object]:
    seen = codec.dump_events(one for one in turn.events if isinstance(one, Moved | Attacked))
    return [seen, " ".join(turn.sentences), turn.note, turn.micros]
