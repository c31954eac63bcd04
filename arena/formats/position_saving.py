"""A turn of a replay, added to a file of test positions."""

import tomllib
from itertools import count
from pathlib import Path

import tomli_w

from arena.errors import SetupError
from arena.formats import wire
from arena.formats.narration import Turn, find_turn, player_name
from arena.formats.position_tables import PositionTable, read_positions
from arena.formats.positions import Position, hit_in, play_turn, turn_of, write_turn
from arena.formats.record import Replay
from arena.formats.suite_tables import at_place
from arena.formats.toml_file import MAX_BYTES
from arena.game import CLASSIC, Attack, IllegalActionError
from arena.game.board import SIDES


def save_position(replay: Replay, number: int, source: str, path: Path) -> Position:
    """Append turn `number`, with what it achieved as the goal. No byte of the file is changed."""
    turn = find_turn(replay, number)
    taken = {one.name for one in read_positions(path).positions} if path.exists() else set()
    stem = f"{''.join(filter(str.isprintable, source))[-50:].strip()} turn {number}"
    name = next(one for n in count(1) if (one := stem if n == 1 else f"{stem} #{n}") not in taken)
    with at_place(f"turn {number} cannot be saved"):
        table = _table(replay, turn, name)
        position = PositionTable.model_validate(table).build(replay.record.rules)
    _append(path, tomli_w.dumps({"position": [table]}))
    return position


def _table(replay: Replay, turn: Turn, name: str) -> wire.Map:
    state = turn.before
    rules = {**wire.dump_rules(state.rules), "classic_classes": False}
    return {
        "name": name,
        "description": f"The goal is what {player_name(replay, state.actor.side)} did.",
        "rules": "classic" if state.rules == CLASSIC else rules,
        "active": state.active,
        "turn": state.turn,
        "tick": state.tick,
        "inactive_turns": state.inactive_turns,
        **{
            side: [
                {"class": unit.kind.name, "hp": unit.hp, "x": unit.x, "y": unit.y, "bar": unit.bar}
                for unit in state.units
                if unit.side == side
            ]
            for side in SIDES
        },
        "goal": _goal(turn),
    }


def _goal(turn: Turn) -> wire.Map:
    played, hit = turn_of(turn.events), hit_in(turn.events)
    if not hit:
        return {"turns": [write_turn(played)]}
    # A move after the attack may have needed the square of a lucky knock-out.
    attack = played[: 1 + max(i for i, one in enumerate(played) if isinstance(one, Attack))]
    try:
        units = play_turn(turn.before, attack).state.units
    except IllegalActionError as error:
        raise SetupError(str(error)) from None
    goal = {
        "knock_out": [one for one in hit if not units[one].hp],
        "hit": [one for one in hit if units[one].hp],
    }
    return {key: ids for key, ids in goal.items() if ids}


def _append(path: Path, text: str) -> None:
    try:
        old = path.read_bytes() if path.exists() else b""
        added = ("\n\n" if old else "").removeprefix("\n" * old.endswith(b"\n")) + text
        new = added.replace("\n", "\r\n" if b"\r\n" in old else "\n").encode()
        if len(old + new) > MAX_BYTES:
            raise SetupError(
                f"{path}: one more position would pass the limit of {MAX_BYTES:,} bytes"
            )
        tomllib.loads((old + new).decode("utf-8-sig"))
        with path.open("ab", buffering=0) as file:
            if file.write(new) != len(new):
                file.truncate(len(old))
                raise SetupError(f"{path}: cannot write the file: there is no room")
    except tomllib.TOMLDecodeError:
        raise SetupError(
            f"{path}: nothing can be added to `position = [...]`. Write [[position]] tables."
        ) from None
    except OSError as error:
        raise SetupError(f"{path}: cannot write the file: {error.strerror}") from None
