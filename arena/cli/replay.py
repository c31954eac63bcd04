"""`arena replay`"""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from arena.cli.command import command
from arena.cli.context import with_context
from arena.cli.file_guard import OutputFile
from arena.cli.flags import json_flag, judge_flag
from arena.cli.output import board_rows, say, say_json, say_table
from arena.execution.context import Context
from arena.game import CLASSIC, Rules, Side, State, Terrain, Unit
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
from arena.store.database import Store
from arena.store.games import load_replay
from arena.text import count, last_lines, one_line, printable

if TYPE_CHECKING:
    from arena.review.game import GameReview


@command(example="arena replay match-1/4 --html game.html")
@click.argument("game")
@click.option("--turn", type=int, metavar="N", help="Show the board and bars as turn N began.")
@click.option("--boards", is_flag=True, help="Show a board for each turn.")
@click.option("--view", type=click.Choice(SIDES), help="Under fog, show only what this side knew.")
@click.option("--output", is_flag=True, help="Show what each bot printed.")
@click.option("--export", type=OutputFile(), help="Write the game as a replay file.")
@click.option("--html", type=OutputFile(), help="Write a page that plays the game.")
@click.option(
    "--review", is_flag=True, help="With --html: judge each turn, as `arena review` does."
)
@judge_flag
@click.option("--gif", type=OutputFile(), help="Write the game as an animation.")
@click.option(
    "--save-position", "save", type=OutputFile("added"), help="Add turn N to these test positions."
)
@click.option("--verify", "check", is_flag=True, help="Play the actions through the rules again.")
@json_flag
@with_context
def replay(
    context: Context,
    game: str,
    turn: int | None,
    boards: bool,
    view: Side | None,
    output: bool,
    export: Path | None,
    html: Path | None,
    review: bool,
    judge: str | None,
    gif: Path | None,
    save: Path | None,
    check: bool,
    as_json: bool,
) -> None:
    """Show, export or verify a game. GAME is RUN/NUMBER or a replay file."""
    if as_json and (turn is not None or boards or output):
        raise click.UsageError("--json cannot go with --turn, --boards or --output.")
    _check_review(html, review, judge)
    if view and (as_json or output or export or html or gif or save or check):
        raise click.UsageError("--view goes only with --turn or --boards: the rest use the truth.")
    if turn is not None and boards:
        raise click.UsageError("--turn shows one board and --boards all of them: choose one.")
    if save and turn is None:
        raise click.UsageError("--save-position needs --turn N, the turn to save.")
    found = find_replay(context.store, game, own_paths=not (export or html or as_json))
    _check_view(found, view)
    departure = verify(found)
    if check:
        _say_departure(departure, len(found.record.events), as_json)
    judged = _review(context, game, found, judge) if review else None
    if save and turn is not None:
        _save_position(found, turn, game, save)
    _write_files(found, judged, export, html, gif)
    if as_json and not check:
        click.echo(replay_text(found), nl=False)
    if turn is not None:
        say_turn(found, turn, view)
    elif boards or not (output or export or html or gif or check or as_json):
        say_game(found, boards=boards, view=view)
    if output:
        say_output(found)
    if departure:
        say(f"Warning: this replay does not verify: {departure}", err=True)


def _check_view(found: Replay, view: Side | None) -> None:
    if view and not found.record.rules.fog:
        raise click.UsageError("--view needs a game under fog: in this one both sides saw it all.")


def _check_review(html: Path | None, review: bool, judge: str | None) -> None:
    if review and not html:
        raise click.UsageError("--review needs --html. For the terminal, use `arena review`.")
    if judge is not None and not review:
        raise click.UsageError("--judge needs --review.")


def _review(context: Context, game: str, found: Replay, judge: str | None) -> "GameReview":
    from arena.review.game import review_game
    from arena.review.judging import find_judge

    return review_game(game, found, find_judge(judge, context.observer.warn))


def _write_files(
    found: Replay,
    review: "GameReview | None",
    export: Path | None,
    html: Path | None,
    gif: Path | None,
) -> None:
    if export:
        write_replay(found, export)
        say(f"Wrote {export}", err=True)
    if html:
        from arena.web import pages, viewer

        pages.save_page(html, viewer.replay_page(found, review=review))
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


def is_replay_file(game: str) -> bool:
    is_file = os.path.exists(game) and not os.path.isdir(game)
    return is_file or game.lower().endswith(".json") or game.startswith(("/", "./", "../"))


def find_replay(store: Store, game: str, own_paths: bool = False) -> Replay:
    """A replay file, or else the stored game `RUN/NUMBER`."""
    if is_replay_file(game):
        return read_replay(Path(game))
    return load_replay(store, game, own_paths=own_paths)


_COLOURS: dict[Side, str] = {"left": "cyan", "right": "magenta"}
_TAIL_LINES = 15
_INDENT = " " * 17  # the width of a turn's number and time


def say_game(replay: Replay, *, boards: bool, view: Side | None = None) -> None:
    _say_players(replay)
    _say_legend(replay.record.rules, view)
    if state := opening_state(replay, view):
        say("\nOpening")
        _say_position(state, view)
    if state and replay.record.events:
        say(f"\n{'Turn':>5} {'Thought':>9}  Battle log")
        for turn in each_turn(replay, view):
            if boards:
                say()
                _say_board(turn.before, view, acting=True, indent=_INDENT)
            _say_log(turn)
            state = turn.after
        say("\nFinal position")
        _say_position(state, view)
    say(f"\n{tell_outcome(replay)}")
    for fault in replay.record.faults:
        say(tell_fault(replay, fault))
        if fault.output.strip():
            say(last_lines(fault.output, _TAIL_LINES))


def say_turn(replay: Replay, number: int, view: Side | None = None) -> None:
    turn = find_turn(replay, number, view)
    _say_players(replay)
    _say_legend(replay.record.rules, view)
    mover = player_name(replay, turn.before.actor.side)
    say(f"\nTurn {number}, tick {turn.before.tick:,}: {mover} is to play")
    _say_position(turn.before, view, acting=True)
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


def _say_legend(rules: Rules, view: Side | None) -> None:
    for symbol, terrain in rules.terrain.items():
        say(f"  {symbol}  {_tell_terrain(terrain)}")
    if view:
        say(f"Fog, as the {view} saw it: ? marks an unseen square, or where a unit was last seen.")
    elif rules.fog:
        say("Fog is lifted here. Add --view left or --view right for what a side saw.")


def _tell_terrain(terrain: Terrain) -> str:
    traits = {
        "impassable": terrain.cost is None,
        f"costs {terrain.cost}": terrain.cost not in (None, 1),
        f"{terrain.defense:+} defense": terrain.defense,
        "opaque": terrain.opaque,
        "a goal": terrain.goal,
    }
    return ", ".join([one_line(terrain.name), *(words for words, has in traits.items() if has)])


def _say_position(state: State, view: Side | None, *, acting: bool = False) -> None:
    _say_board(state, view, acting=acting)
    say()
    rules = state.rules
    columns: dict[str, Callable[[Unit], object]] = {
        "Unit": lambda unit: _mark(unit, state, acting),
        "Class": lambda unit: one_line(unit.kind.name),
        ">HP": lambda unit: f"{unit.hp}/{unit.kind.hp}",
    }
    if any(unit.kind.mp for unit in state.units):
        columns[">MP"] = lambda unit: f"{unit.mp}/{unit.kind.mp}" if unit.kind.mp else "-"
    columns["Square"] = lambda unit: _tell_square(unit, rules)
    columns[f">Bar of {rules.bar_full}"] = lambda unit: unit.bar if unit.hp else "-"
    if any(unit.effects for unit in state.units):
        columns["Effects"] = lambda unit: ", ".join(
            f"{one_line(name)} ({count(turns, 'turn')})" for name, turns in unit.effects.items()
        )
    say_table(list(columns), [[cell(unit) for cell in columns.values()] for unit in state.units])


def _mark(unit: Unit, state: State, acting: bool) -> str:
    return unit_tag(unit) + "?" * unit.hidden + "*" * (acting and unit.id == state.active)


def _tell_square(unit: Unit, rules: Rules) -> str:
    if not unit.hp:
        return "out"
    if unit.hidden:
        return f"last seen on {list(unit.square)}"
    ground = f" {one_line(rules.board.terrain(unit.square).name)}" if rules.map else ""
    return f"{list(unit.square)}{ground}"


def _say_board(state: State, view: Side | None, *, acting: bool, indent: str = "") -> None:
    """Not through `say`, which drops colour: a map's symbols are printable."""
    rules, cells = state.rules, {}
    if view:
        everywhere = rules.within(rules.width + rules.height, (0, 0))
        for x, y in set(everywhere) - state.seen_by(view):
            cells[x, y] = click.style(f"{rules.map[y][x] if rules.map else '.'}?", dim=True)
    # The hidden first, as another unit may have taken the square since.
    for unit in sorted(state.units, key=lambda unit: not unit.hidden):
        if unit.hp:
            cells[unit.square] = click.style(_mark(unit, state, acting), _COLOURS[unit.side])
    rows = board_rows(rules, cells, len(unit_tag(state.units[-1])) + (3 if view else 1))
    drawn = "\n".join(indent + row.rstrip() for row in rows)
    click.echo(drawn, color=False if os.getenv("NO_COLOR") else None)


def _say_log(turn: PlayedTurn) -> None:
    time = "" if turn.micros is None else _duration(turn.micros)
    note = [f"  note: {line}" for line in (turn.note or "").splitlines()]
    say(f"{turn.number:>5} {time:>9}  " + f"\n{_INDENT}".join([*turn.sentences, *note]))


def _duration(micros: int) -> str:
    return f"{micros / 1e3:.2f} ms" if micros < 999_995 else f"{micros / 1e6:.2f} s"
