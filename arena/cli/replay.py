"""`arena replay`"""

import os
from pathlib import Path

import click

from arena.cli.flags import json_flag
from arena.cli.output import board_rows, count, say, say_json, say_table
from arena.game import CLASSIC, Side, State
from arena.game.board import SIDES
from arena.positions.position import tell_goal
from arena.replay.file import read_replay, replay_text, write_replay
from arena.replay.narration import (
    PlayedTurn,
    each_turn,
    find_turn,
    opening_state,
    player_name,
    tell_fault,
    tell_outcome,
    unit_tag,
)
from arena.replay.record import Replay
from arena.replay.verify import verify
from arena.store.database import open_store
from arena.store.games import load_replay
from arena.text import last_lines, one_line, printable


@click.command()
@click.argument("game")
@click.option("--turn", type=int, metavar="N", help="Show the board and bars as turn N began.")
@click.option("--boards", is_flag=True, help="Show a board for each turn.")
@click.option("--output", is_flag=True, help="Show what each bot printed.")
@click.option("--export", type=Path, metavar="FILE", help="Write the game as a replay file.")
@click.option("--html", type=Path, metavar="FILE", help="Write a page that plays the game.")
@click.option("--gif", type=Path, metavar="FILE", help="Write the game as an animation.")
@click.option(
    "--save-position", "save", type=Path, metavar="FILE", help="Add turn N to these test positions."
)
@click.option("--verify", "check", is_flag=True, help="Play the actions through the rules again.")
@json_flag
def replay(
    game: str,
    turn: int | None,
    boards: bool,
    output: bool,
    export: Path | None,
    html: Path | None,
    gif: Path | None,
    save: Path | None,
    check: bool,
    as_json: bool,
) -> None:
    """Show, export or verify a game. GAME is RUN/NUMBER or a replay file."""
    if as_json and (turn is not None or boards or output):
        raise click.UsageError("--json cannot go with --turn, --boards or --output.")
    if turn is not None and boards:
        raise click.UsageError("--turn shows one board and --boards all of them: choose one.")
    if save and turn is None:
        raise click.UsageError("--save-position needs --turn N, the turn to save.")
    found = find_replay(game)
    departure = verify(found)
    if check:
        _say_departure(departure, len(found.record.events), as_json)
    if save and turn is not None:
        _save_position(found, turn, game, save)
    _write_files(found, export, html, gif)
    if as_json and not check:
        click.echo(replay_text(found), nl=False)
    if turn is not None:
        say_turn(found, turn)
    elif boards or not (output or export or html or gif or check or as_json):
        say_game(found, boards=boards)
    if output:
        say_output(found)
    if departure:
        say(f"Warning: this replay does not verify: {departure}", err=True)


def _write_files(found: Replay, export: Path | None, html: Path | None, gif: Path | None) -> None:
    if export:
        write_replay(found, export)
        say(f"Wrote {export}", err=True)
    if html:
        from arena.web import pages, viewer

        pages.save_page(html, viewer.replay_page(found))
        say(f"Wrote {html}", err=True)
    if gif:
        from arena.web.gif import write_gif

        write_gif(found, gif)
        say(f"Wrote {gif}", err=True)


def _save_position(found: Replay, turn: int, game: str, path: Path) -> None:
    from arena.positions.file import save_position

    position = save_position(found, turn, game, path)
    say(f"Added {position.name!r} to {path}.", err=True)
    goal = tell_goal(position)
    say(f"Its goal is what was played, so edit it if that was wrong: {goal}.", err=True)


def _say_departure(departure: str | None, events: int, as_json: bool) -> None:
    if as_json:
        say_json({"verified": departure is None, "departure": departure})
    elif departure:
        say(f"Not verified: {departure}")
    else:
        say(f"Verified: {count(events, 'event')} and the outcome follow from the rules and seed.")
    if departure:
        raise click.exceptions.Exit(1)


def find_replay(game: str) -> Replay:
    """A replay file, or else the stored game `RUN/NUMBER`."""
    is_file = os.path.exists(game) and not os.path.isdir(game)
    if is_file or game.lower().endswith(".json") or game.startswith(("/", "./", "../")):
        return read_replay(Path(game))
    with open_store() as db:
        return load_replay(db, game)


_COLOURS: dict[Side, str] = {"left": "cyan", "right": "magenta"}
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
        say(f"{side.title():<5} ({side[0].upper()})  {one_line(player.label)}  [{one_line(about)}]")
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
    cells = {
        unit.square: click.style(unit_tag(unit) + "*" * (acting and unit is state.actor), colour)
        for side, colour in _COLOURS.items()
        for unit in state.standing(side)
    }
    rows = board_rows(state.rules, cells, len(unit_tag(state.units[-1])) + 1)
    drawn = "\n".join(indent + row.rstrip() for row in rows)
    click.echo(drawn, color=False if os.getenv("NO_COLOR") else None)


def _say_log(turn: PlayedTurn) -> None:
    time = "" if turn.micros is None else _duration(turn.micros)
    note = [f"  note: {line}" for line in (turn.note or "").splitlines()]
    say(f"{turn.number:>5} {time:>9}  " + f"\n{_INDENT}".join([*turn.sentences, *note]))


def _duration(micros: int) -> str:
    return f"{micros / 1e3:.2f} ms" if micros < 999_995 else f"{micros / 1e6:.2f} s"
