"""One entrant's results, for people to read."""

import shlex

from arena.cli.output import count, say, say_table
from arena.reports.feedback import Feedback
from arena.reports.wording import elo
from arena.text import last_lines

_OUTPUT_LINES = 40


def say_feedback(feedback: Feedback) -> None:
    _say_grade(feedback)
    if feedback.rounds:
        say()
        rows = [
            [
                one.name,
                tie.first,
                tie.second or "(bye)",
                f"{tie.first_score:g}-{tie.second_score:g}" if tie.games else "",
                (tie.winner or "") + ", by lot" * (tie.decided_by == "lot"),
            ]
            for one in feedback.rounds
            for tie in one.ties
        ]
        say_table(["Round", "First", "Second", ">Score", "Winner"], rows)
    if feedback.opponents:
        say()
        say_table(
            ["Against", ">Games", ">Wins", ">Losses", ">Draws", ">Score"],
            [
                [row.opponent, row.games, row.wins, row.losses, row.draws, f"{row.share:.1%}"]
                for row in feedback.opponents
            ],
        )
    _say_faults(feedback)
    if feedback.replays:
        say("\nGames to watch")
    for game in feedback.replays:
        how = f"{game.won_by} won" if game.won_by else "a draw"
        watch = shlex.join(["arena", "replay", game.game])
        say(f"  {game.left} against {game.right}, {how}: {watch}")


def _say_grade(feedback: Feedback) -> None:
    grade = feedback.grade
    standing = f"rank {grade.rank} of {feedback.ranked}" if grade.rank else grade.status
    standing += ", as a yardstick, which has no rank" * grade.yardstick
    say(f"{feedback.bot} in {feedback.name}: {standing}")
    if grade.reason:
        say(grade.reason)
    if grade.rating is not None and grade.low is not None and grade.high is not None:
        say(f"Rating {elo(grade.rating)} (95% interval {elo(grade.low)} to {elo(grade.high)}).")
    if grade.games:
        record = f"{grade.wins}-{grade.losses}-{grade.draws}"
        say(f"{count(grade.games, 'game')}: wins-losses-draws {record}, score {grade.score:.1%}.")
    if feedback.median_ms is not None:
        say(f"Turns: median {feedback.median_ms:g} ms, worst {feedback.worst_ms:g} ms.")
    if len(feedback.versions) > 1:
        say(f"It has had {len(feedback.versions)} versions. These results are of the last to play.")


def _say_faults(feedback: Feedback) -> None:
    if total := feedback.grade.faults:
        say(f"\n{count(total, 'fault')}")
    for one in feedback.faults:
        say(f"  {one.fault}, {count(one.times, 'time')}: {one.detail}")
        say(f"    last in {one.game}, turn {one.turn}, against {one.opponent}")
        if one.output.strip():
            say(last_lines(one.output, _OUTPUT_LINES))
    if (rest := (total or 0) - sum(one.times for one in feedback.faults)) > 0:
        command = ["arena", "games", feedback.name, "--bot", feedback.bot, "--fault"]
        say(f"  And {rest:,} more: {shlex.join(command)}")
