"""`arena review`"""

from collections.abc import Sequence
from pathlib import Path

import click

from arena.cli.command import command
from arena.cli.context import with_context
from arena.cli.file_guard import OutputFile
from arena.cli.flags import json_flag, judge_flag
from arena.cli.output import say, say_json
from arena.cli.replay import find_replay, is_replay_file, write_viewer
from arena.cli.review_text import say_bot_review, say_game_review
from arena.errors import Invalid, NotFound, require, suggest
from arena.execution.context import Context
from arena.game.board import SIDES, Side
from arena.positions.file import read_positions
from arena.replay.record import Replay
from arena.review.game import TurnReview, review_game, worst_of
from arena.review.judging import find_judge
from arena.review.run import review_bot
from arena.review.saving import Saved, save_turns
from arena.store.entrants import list_entrants
from arena.store.runs import Run, find_run, get_run
from arena.text import count, spelling_in

_GAMES = 20


@command(example="arena review match-1 --bot mybot")
@click.argument("name", metavar="GAME|RUN")
@click.option("--bot", metavar="LABEL", help="Whose worst turns to list. A run needs it.")
@click.option("--games", type=int, metavar="N", help=f"Of a run.  [default: {_GAMES}]")
@click.option("--worst", default=5, metavar="N", show_default=True, help="List this many turns.")
@click.option(
    "--save-positions", "save", type=OutputFile("added"), help="Add them to these test positions."
)
@click.option("--html", type=OutputFile(), help="Write a game's viewer, with its review.")
@judge_flag
@json_flag
@with_context
def review(
    context: Context,
    name: str,
    bot: str | None,
    games: int | None,
    worst: int,
    save: Path | None,
    html: Path | None,
    judge: str | None,
    as_json: bool,
) -> None:
    """Say which turns lost a game, or what a bot does wrong in a run.

    GAME is RUN/NUMBER or a replay file.
    """
    require("--games", _GAMES if games is None else games, 1, 2**53)
    require("--worst", worst, 1, 1000)
    run = _find_run(context, name, bot)
    if run and html:
        raise click.UsageError("--html shows one game: name it as RUN/NUMBER.")
    if games and not run:
        raise click.UsageError("--games goes with a run, not with one game.")
    if save and save.exists():
        read_positions(save)  # a bad file is refused now, and not after a long review
    chosen = find_judge(judge, context.observer.warn)
    if run and bot is not None:
        progress = context.observer.progress
        of_bot = review_bot(context.store, run, bot, chosen, games or _GAMES, worst, progress)
        saved = _save(of_bot.worst, save)
        if as_json:
            say_json(of_bot.dump() | saved)
        else:
            say_bot_review(of_bot)
        return
    replay = find_replay(context.store, name)
    sides = _sides_of(replay, bot)
    of_game = review_game(name, replay, chosen)
    listed = worst_of((turn for turn in of_game.turns if turn.side in sides), worst)
    saved = _save(listed, save)
    if html:
        write_viewer(replay, of_game, html)
    if as_json:
        say_json(of_game.dump(listed) | saved)
    else:
        say_game_review(of_game, listed)


def _find_run(context: Context, name: str, bot: str | None) -> Run | None:
    """None if `name` is a game's."""
    stem, _, digits = name.rpartition("/")
    numbered = bool(stem) and digits.isdecimal()
    if is_replay_file(name) or (numbered and bot is None):
        return None
    run = find_run(context.store, name) if numbered else get_run(context.store, name)
    if run and bot is None:
        labels = ", ".join(entrant.label for entrant in list_entrants(context.store, run))
        raise Invalid(
            f"{name!r} is a run. Add --bot with one of {labels}, or name a game, as in {name}/0"
        )
    return run


def _sides_of(replay: Replay, bot: str | None) -> Sequence[Side]:
    if bot is None:
        return SIDES
    labels = {player.label for player in replay.bots.values()}
    if (label := spelling_in(labels, bot)) is None:
        raise NotFound(f"no bot in this game is labelled {bot!r}. {suggest(bot, labels)}")
    return [side for side in SIDES if replay.bots[side].label == label]


def _save(turns: list[TurnReview], path: Path | None) -> dict[str, list[Saved]]:
    """Add the turns to the file, if one is named, and return what that adds to the JSON."""
    if path is None:
        return {}
    saved = save_turns(turns, path)
    for turn in saved:
        if turn.reason:
            say(f"Turn {turn.turn} of {turn.game} is not added: {turn.reason}.", err=True)
    added = sum(turn.reason is None for turn in saved)
    say(f"Added {count(added, 'position')} to {path}.", err=True)
    return {"saved": saved}
