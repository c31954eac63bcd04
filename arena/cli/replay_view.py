"""A replay in the terminal."""

import os

import click

from arena.cli.output import say, say_table
from arena.formats.narration import (
    Turn,
    each_turn,
    find_turn,
    opening_state,
    player_name,
    tell_fault,
    tell_outcome,
    unit_tag,
)
from arena.formats.record import Replay
from arena.formats.text import last_lines, one_line, printable
from arena.game import CLASSIC, State
from arena.game.board import SIDES

_COLOURS = {"left": "cyan", "right": "magenta"}
_TAIL_LINES = 15
_INDENT = " " * 17  # the width of a turn's number and time


def say_game(replay: Replay, *, boards: bool) -> None:
    _say_players(replay)
    if state := opening_state(replay):
        say("\nOpening")
        _say_position(state)
    if state and replay.record.events:
        say(f"\n{'Turn':>5} {'Thought':>9}  Battle log")
        for turn in each_turn(replay):
            if boards:
                say()
                _say_board(turn.before, acting=True, indent=_INDENT)
            _say_log(turn)
            state = turn.after
        say("\nFinal position")
        _say_position(state)
    say(f"\n{tell_outcome(replay)}")
    for fault in replay.record.faults:
        say(tell_fault(replay, fault))
        if fault.output.strip():
            say(last_lines(fault.output, _TAIL_LINES))


def say_turn(replay: Replay, number: int) -> None:
    turn = find_turn(replay, number)
    _say_players(replay)
    mover = player_name(replay, turn.before.actor.side)
    say(f"\nTurn {number}, tick {turn.before.tick:,}: {mover} is to play")
    _say_position(turn.before, acting=True)
    say()
    _say_log(turn)


def say_output(replay: Replay) -> None:
    for side in SIDES:
        lines = printable(replay.record.output.get(side, "")).rstrip().splitlines()
        say(f"{player_name(replay, side)} printed{':' if lines else ' nothing.'}")
        for line in lines:
            say(f"    | {line}")
    if not replay.record.output:
        say("A game that is played with --batch keeps no output.")


def _say_players(replay: Replay) -> None:
    for side in SIDES:
        player = replay.bots[side]
        options = (f"{key}={value}" for key, value in player.options.items())
        about = ", ".join([f"{player.name} {player.version or ''}".strip(), *options])
        say(f"{side.title():<5} ({side[0].upper()})  {one_line(player.bot)}  [{one_line(about)}]")
    record = replay.record
    rules = "Classic rules" if record.rules == CLASSIC else "Custom rules"
    setup = f", setup {one_line(record.setup.name)}" if record.setup.name else ""
    say(f"{rules}, {record.rules.width}×{record.rules.height}{setup}, game seed {record.seed}")


def _say_position(state: State, *, acting: bool = False) -> None:
    _say_board(state, acting=acting)
    say()
    say_table(
        ["Unit", "Class", ">HP", "Square", f">Bar of {state.rules.bar_full}"],
        [
            [
                unit_tag(unit) + "*" * (acting and unit.id == state.active),
                one_line(unit.kind.name),
                f"{unit.hp}/{unit.kind.hp}",
                *((list(unit.square), unit.bar) if unit.hp else ("out", "-")),
            ]
            for unit in state.units
        ],
    )


def _say_board(state: State, *, acting: bool, indent: str = "") -> None:
    """Not through `say`, which drops colour: a board holds nobody's text."""
    columns, size = range(state.rules.width), len(unit_tag(state.units[-1])) + 1
    cells = {}
    for unit in state.units:
        if unit.hp:
            tag = unit_tag(unit) + "*" * (acting and unit.id == state.active)
            cells[unit.square] = click.style(tag, _COLOURS[unit.side]) + " " * (size - len(tag))
    rows = [f"{indent}    " + "".join(f"{x:<{size}}" for x in columns)]
    for y in range(state.rules.height):
        row = "".join(cells.get((x, y), ".".ljust(size)) for x in columns)
        rows.append(f"{indent}{y:>2}  {row}")
    click.echo("\n".join(map(str.rstrip, rows)), color=False if os.getenv("NO_COLOR") else None)


def _say_log(turn: Turn) -> None:
    time = "" if turn.micros is None else _duration(turn.micros)
    note = [f"  note: {line}" for line in (turn.note or "").splitlines()]
    say(f"{turn.number:>5} {time:>9}  " + f"\n{_INDENT}".join([*turn.sentences, *note]))


def _duration(micros: int) -> str:
    return f"{micros / 1e3:.2f} ms" if micros < 999_995 else f"{micros / 1e6:.2f} s"
