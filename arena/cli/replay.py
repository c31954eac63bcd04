"""`arena replay`"""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from arena.cli.command import command
from arena.cli.context import with_context
from arena.cli.drawing import say_game, say_output, say_turn
from arena.cli.file_guard import OutputFile
from arena.cli.flags import json_flag, judge_flag
from arena.cli.output import say, say_json
from arena.execution.context import Context
from arena.game import Side
from arena.game.board import SIDES
from arena.positions.position import tell_goal
from arena.replay.file import read_replay, replay_text, write_replay
from arena.replay.narration import find_turn
from arena.replay.record import Replay
from arena.replay.verify import verify
from arena.store.database import Store
from arena.store.games import load_replay
from arena.text import count

if TYPE_CHECKING:
    from arena.review.game import GameReview


@command(example="arena replay match-1/4 --html game.html")
@click.argument("game")
@click.option(
    "--turn", type=int, metavar="N", help="Show the board as turn N began, or open --html there."
)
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
    _check_turn(turn, boards, save)
    found = find_replay(context.store, game, own_paths=not (export or html or as_json))
    if view and not found.record.rules.fog:
        raise click.UsageError("--view needs a game under fog: in this one both sides saw it all.")
    departure = verify(found)
    if check:
        _say_departure(departure, len(found.record.events), as_json)
    if html and turn is not None:
        find_turn(found, turn)  # one that the game lacks is refused before a page is written
    judged = _review(context, game, found, judge) if review else None
    if save and turn is not None:
        _save_position(found, turn, game, save)
    _write_files(found, judged, export, html, gif, turn)
    if as_json and not check:
        click.echo(replay_text(found).encode(), nl=False)
    if turn is not None:
        say_turn(found, turn, view)
    elif boards or not (output or export or html or gif or check or as_json):
        say_game(found, boards=boards, view=view)
    if output:
        say_output(found)
    if departure:
        say(f"Warning: this replay does not verify: {departure}", err=True)


def _check_turn(turn: int | None, boards: bool, save: Path | None) -> None:
    if turn is not None and boards:
        raise click.UsageError("--turn shows one board and --boards all of them: choose one.")
    if save and turn is None:
        raise click.UsageError("--save-position needs --turn N, the turn to save.")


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
    turn: int | None,
) -> None:
    if export:
        write_replay(found, export)
        say(f"Wrote {export}", err=True)
    if html:
        write_viewer(found, review, html, turn)
    if gif:
        from arena.web.gif.animation import write_gif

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


def write_viewer(
    found: Replay, review: "GameReview | None", path: Path, turn: int | None = None
) -> None:
    """Write the page that plays a game, which opens at `turn`, and say so."""
    from arena.web import pages, viewer

    pages.save_page(path, viewer.replay_page(found, review=review, turn=str(turn or 0)))
    say(f"Wrote {path}", err=True)


def is_replay_file(game: str) -> bool:
    """Say whether the argument GAME means a file, and not a stored game."""
    is_file = os.path.exists(game) and not os.path.isdir(game)
    return is_file or game.lower().endswith(".json") or game.startswith(("/", "./", "../"))


def find_replay(store: Store, game: str, own_paths: bool = False) -> Replay:
    """Return the game in a replay file, or else the stored game `RUN/NUMBER`."""
    if is_replay_file(game):
        return read_replay(Path(game))
    return load_replay(store, game, own_paths=own_paths)
