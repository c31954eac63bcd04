"""Prints reviews for a person to read."""

from arena.cli.output import say, say_table
from arena.game.board import SIDES
from arena.replay.narration import player_name, tell_fault, tell_outcome
from arena.review.game import MARKED, GameReview, TurnReview
from arena.review.mistakes import WORDS
from arena.review.run import BotReview, Findings, Total
from arena.text import one_line

_BAR = 20  # characters


def say_game_review(result: GameReview, worst: list[TurnReview]) -> None:
    """Print each turn's expected score and loss, and then the worst turns."""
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
        _say_worst(worst, [player_name(replay, turn.side) for turn in worst])
    else:
        say("No turn was played, so there is nothing to review.")


def _row(turn: TurnReview) -> list[object]:
    left = turn.chance if turn.side == "left" else 1 - turn.chance
    bar = ("#" * round(left * _BAR)).ljust(_BAR, ".")
    mark = "? " if turn.loss >= MARKED else ""
    loss = f"{mark}{turn.loss:.0%}" if round(turn.loss, 2) else ""
    return [turn.turn, f"{left:.0%}", bar, loss, turn.played_text]


def _say_worst(turns: list[TurnReview], places: list[str]) -> None:
    say("\nThe turns that gave most away" if turns else "\nNo turn gave away as much as 1%.")
    for turn, place in zip(turns, places, strict=True):
        kind = f": {WORDS[turn.mistake]}" if turn.mistake else ""
        fall = f"{turn.chance:.0%} to {turn.chance - turn.loss:.0%}"
        say(f"\n  Turn {turn.turn} of {place}, from {fall}{kind}")
        say(f"    Played  {turn.played_text}\n    Better  {turn.better_text}")


def say_bot_review(result: BotReview) -> None:
    """Print what a bot gave away in a run, by kind of mistake and by class."""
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
    headers = [">Turns", ">Loss a turn", ">Of all loss"]
    if findings.mistakes:
        say()
        rows = [[WORDS[kind], *_cells(findings, part)] for kind, part in findings.by_mistake()]
        say_table(["Mistake", *headers], rows)
    if findings.classes:
        say()
        rows = []
        for name, part in findings.by_class():
            commonest = "".join(
                f"{WORDS[kind]} ({n:,})" for kind, n in part.mistakes.most_common(1)
            )
            rows.append([one_line(name), *_cells(findings, part), commonest])
        say_table(["Class", *headers, "Commonest mistake"], rows)
        _say_worst(result.worst, [turn.game for turn in result.worst])


def _cells(findings: Findings, part: Total) -> list[object]:
    return [part.turns, f"{part.loss / part.turns:.1%}", f"{findings.share(part):.0%}"]
