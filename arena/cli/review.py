"""`arena review`"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from arena import codec
from arena.cli.command import command
from arena.cli.context import with_context
from arena.cli.file_guard import OutputFile
from arena.cli.flags import json_flag, judge_flag
from arena.cli.output import say, say_json, say_table
from arena.cli.replay import find_replay, is_replay_file
from arena.errors import Invalid, NotFound, require, suggest
from arena.execution.context import Context
from arena.game.board import SIDES, Side
from arena.replay.narration import player_name, tell_fault, tell_outcome
from arena.replay.record import Replay
from arena.review.game import MARKED, GameReview, TurnReview, review_game, worst_of
from arena.review.judging import find_judge
from arena.review.mistakes import WORDS
from arena.review.run import BotReview, review_bot
from arena.store.entrants import list_entrants
from arena.store.runs import Run, find_run, get_run
from arena.text import count, one_line, spelling_in

if TYPE_CHECKING:
    from arena.review.saving import Saved

_GAMES, _BAR = 20, 20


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
    _check_positions(save)
    chosen = find_judge(judge, context.observer.warn)
    result: GameReview | BotReview
    if run and bot is not None:
        sizes = {"games": games or _GAMES, "worst": worst}
        result = review_bot(
            context.store, run, bot, chosen, progress=context.observer.progress, **sizes
        )
        listed = result.worst
    else:
        replay = find_replay(context.store, name)
        sides = _sides_of(replay, bot)
        result = review_game(name, replay, chosen)
        listed = worst_of((one for one in result.turns if one.side in sides), worst)
    extra = {"saved": _save(listed, save)} if save else {}
    if isinstance(result, BotReview):
        say_json(_dump_bot(result) | extra) if as_json else _say_bot(result)
        return
    if html:
        _write_page(result, html)
    say_json(_dump_game(result, listed) | extra) if as_json else _say_game(result, listed)


def _find_run(context: Context, name: str, bot: str | None) -> Run | None:
    """None if `name` is a game's."""
    stem, _, digits = name.rpartition("/")
    numbered = bool(stem) and digits.isdecimal()
    if is_replay_file(name) or (numbered and bot is None):
        return None
    run = find_run(context.store, name) if numbered else get_run(context.store, name)
    if run and bot is None:
        labels = ", ".join(one.label for one in list_entrants(context.store, run))
        raise Invalid(
            f"{name!r} is a run. Add --bot with one of {labels}, or name a game, as in {name}/0"
        )
    return run


def _sides_of(replay: Replay, bot: str | None) -> Sequence[Side]:
    if bot is None:
        return SIDES
    labels = {one.label for one in replay.bots.values()}
    if (label := spelling_in(labels, bot)) is None:
        raise NotFound(f"no bot in this game is labelled {bot!r}. {suggest(bot, labels)}")
    return [side for side in SIDES if replay.bots[side].label == label]


def _check_positions(save: Path | None) -> None:
    """Now, not after a long review."""
    if save and save.exists():
        from arena.positions.file import read_positions

        read_positions(save)


def _save(turns: list[TurnReview], path: Path) -> list["Saved"]:
    from arena.review.saving import save_turns

    saved = save_turns(turns, path)
    for one in saved:
        if one.reason:
            say(f"Turn {one.turn} of {one.game} is not added: {one.reason}.", err=True)
    added = sum(one.reason is None for one in saved)
    say(f"Added {count(added, 'position')} to {path}.", err=True)
    return saved


def _write_page(result: GameReview, path: Path) -> None:
    from arena.web import pages, viewer

    pages.save_page(path, viewer.replay_page(result.replay, review=result))
    say(f"Wrote {path}", err=True)


def _dump_game(result: GameReview, worst: list[TurnReview]) -> codec.Map:
    outcome = result.replay.record.outcome
    return {
        "game": result.game,
        "judge": result.judge,
        **{side: result.replay.bots[side].label for side in SIDES},
        "winner": outcome and outcome.winner,
        "reason": outcome and outcome.reason,
        "turns": [one.dump() for one in result.turns],
        "worst": [{"game": one.game, **one.dump()} for one in worst],
    }


def _dump_bot(result: BotReview) -> codec.Map:
    findings = result.findings
    return {
        "run": result.run,
        "bot": result.bot,
        "judge": result.judge,
        "games": sum(result.outcomes.values()),
        "reviewed": result.games,
        "forfeits": result.forfeits,
        "findings": list(result.sentences()),
        "mistakes": [
            {"mistake": kind, "turns": one.turns, "loss": one.loss}
            for kind, one in findings.by_mistake()
        ],
        "classes": [
            {"class": name, "turns": one.turns, "loss": one.loss, "mistakes": one.mistakes}
            for name, one in findings.by_class()
        ],
        "worst": [{"game": one.game, **one.dump()} for one in result.worst],
    }


def _say_game(result: GameReview, worst: list[TurnReview]) -> None:
    replay = result.replay
    left, right = (player_name(replay, side) for side in SIDES)
    say(f"{left} against {right}, judged by {result.judge}")
    if replay.record.rules.fog:
        say("Under fog, each turn is judged by what its side knew, so the two sides may disagree.")
    if result.turns:
        say()
        say_table([">Turn", ">Left", "Expected score", ">Loss", "Played"], map(_row, result.turns))
    say(f"\n{tell_outcome(replay)}")
    for fault in replay.record.faults:
        say(tell_fault(replay, fault))
    if result.turns:
        _say_worst(worst, [player_name(replay, one.side) for one in worst])
    else:
        say("No turn was played, so there is nothing to review.")


def _row(turn: TurnReview) -> list[object]:
    left = turn.chance if turn.side == "left" else 1 - turn.chance
    bar = ("#" * round(left * _BAR)).ljust(_BAR, ".")
    loss = f"{'? ' * (turn.loss >= MARKED)}{turn.loss:.0%}" if round(turn.loss, 2) else ""
    return [turn.turn, f"{left:.0%}", bar, loss, turn.played_text]


def _say_worst(turns: list[TurnReview], places: list[str]) -> None:
    say("\nThe turns that gave most away" if turns else "\nNo turn gave away as much as 1%.")
    for turn, place in zip(turns, places, strict=True):
        kind = f": {WORDS[turn.mistake]}" if turn.mistake else ""
        fall = f"{turn.chance:.0%} to {turn.chance - turn.loss:.0%}"
        say(f"\n  Turn {turn.turn} of {place}, from {fall}{kind}")
        say(f"    Played  {turn.played_text}\n    Better  {turn.better_text}")


def _say_bot(result: BotReview) -> None:
    findings, total, done = result.findings, sum(result.outcomes.values()), len(result.games)
    if not total:
        say(f"{result.bot} has no scored game in {result.run}, so there is nothing to review.")
        return
    lost, drawn, won = result.outcomes.values()
    say(f"{result.bot} in {result.run}: {won:,} won, {lost:,} lost, {drawn:,} drawn")
    if done < total:
        lost, drawn, won = map(len, result.reviewed.values())
        say(
            f"{result.judge} judged {done:,} of its {total:,} games, losses first: {lost:,} lost, "
            f"{drawn:,} drawn, {won:,} won. For all, add --games {total}."
        )
    else:
        say(f"{result.judge} judged {'its game' if total == 1 else f'all {total:,} games'}.")
    say("\n" + "\n".join(result.sentences()))
    if findings.mistakes:
        say()
        say_table(
            ["Mistake", ">Turns", ">Loss a turn", ">Of all loss"],
            [
                [
                    WORDS[kind],
                    one.turns,
                    f"{one.loss / one.turns:.1%}",
                    f"{findings.share(one):.0%}",
                ]
                for kind, one in findings.by_mistake()
            ],
        )
    if findings.classes:
        say()
        say_table(
            ["Class", ">Turns", ">Loss a turn", ">Of all loss", "Commonest mistake"],
            [
                [
                    one_line(name),
                    one.turns,
                    f"{one.loss / one.turns:.1%}",
                    f"{findings.share(one):.0%}",
                    "".join(f"{WORDS[kind]} ({n:,})" for kind, n in one.mistakes.most_common(1)),
                ]
                for name, one in findings.by_class()
            ],
        )
        _say_worst(result.worst, [one.game for one in result.worst])
