"""`arena replay`"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from arena.cli.flags import json_flag
from arena.cli.output import count, say, say_json

if TYPE_CHECKING:
    from arena.formats.record import Replay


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
    from arena.cli import replay_view
    from arena.cli.replay_source import find_replay
    from arena.formats.replay import replay_text, write_replay
    from arena.formats.replay_check import verify

    _check_flags(turn is not None, boards, output, save is not None, as_json)
    found = find_replay(game)
    departure = verify(found)
    if check:
        _say_verdict(departure, len(found.record.events), as_json)
    if save and turn is not None:
        _save_position(found, turn, game, save)
    if export:
        write_replay(found, export)
        say(f"Wrote {export}", err=True)
    if html:
        _write_page(found, html)
    if gif:
        _write_gif(found, gif)
    if as_json and not check:
        click.echo(replay_text(found), nl=False)
    if turn is not None:
        replay_view.say_turn(found, turn)
    elif boards or not (output or export or html or gif or check or as_json):
        replay_view.say_game(found, boards=boards)
    if output:
        replay_view.say_output(found)
    if departure:
        say(f"Warning: this replay does not verify: {departure}", err=True)


def _check_flags(turn: bool, boards: bool, output: bool, save: bool, as_json: bool) -> None:
    if as_json and (turn or boards or output):
        raise click.UsageError("--json cannot go with --turn, --boards or --output.")
    if turn and boards:
        raise click.UsageError("--turn shows one board and --boards all of them: choose one.")
    if save and not turn:
        raise click.UsageError("--save-position needs --turn N, the turn to save.")


def _write_page(found: "Replay", path: Path) -> None:
    from arena.web.pages import save_page
    from arena.web.viewer import replay_page

    save_page(path, replay_page(found))
    say(f"Wrote {path}", err=True)


def _write_gif(found: "Replay", path: Path) -> None:
    from arena.web.gif import write_gif

    write_gif(found, path)
    say(f"Wrote {path}", err=True)


def _save_position(found: "Replay", turn: int, game: str, path: Path) -> None:
    from arena.formats.position_saving import save_position
    from arena.formats.positions import tell_goal

    position = save_position(found, turn, game, path)
    say(f"Added {position.name!r} to {path}.", err=True)
    say(
        f"Its goal is what was played, so edit it if that was wrong: {tell_goal(position)}.",
        err=True,
    )


def _say_verdict(departure: str | None, events: int, as_json: bool) -> None:
    if as_json:
        say_json({"verified": departure is None, "departure": departure})
    elif departure:
        say(f"Not verified: {departure}")
    else:
        say(f"Verified: {count(events, 'event')} and the outcome follow from the rules and seed.")
    if departure:
        raise click.exceptions.Exit(1)
