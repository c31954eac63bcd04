"""A gate's verdict, for people to read."""

from typing import Any

from arena.cli.output import count, say, say_table

_REGRESSIONS_SHOWN = 10  # in full; the rest by name


def say_gate(summary: dict[str, Any]) -> None:
    baseline = summary["baseline"] or "none, so the references alone"
    say(f"Gate for {summary['bot']}: policy {summary['policy']}, suite {summary['suite']}.")
    say(f"Baseline: {baseline}.\n")
    say_table(
        [
            "Opponent",
            "Verdict",
            ">Games",
            ">Wins",
            ">Losses",
            ">Draws",
            ">Elo",
            ">95% interval",
            ">LLR",
        ],
        [
            [
                *(row[key] for key in ("bot", "verdict", "games", "wins", "losses", "draws")),
                f"{round(row['elo']):+}",
                f"{round(row['low']):+} to {round(row['high']):+}",
                "-" if row["llr"] is None else f"{row['llr']:+.2f}",
            ]
            for row in summary["opponents"]
        ],
    )
    if positions := summary["positions"]:
        theirs = "" if positions["baseline"] is None else f"; the baseline {positions['baseline']}"
        say(f"\nTest positions: {positions['candidate']} of {positions['total']} solved{theirs}.")
    _say_regressions(summary["regressions"])


def say_verdict(summary: dict[str, Any]) -> None:
    say(f"\nVerdict: {summary['verdict']}")
    for reason in summary["reasons"]:
        say(f"  {reason}")


def _say_regressions(regressions: list[dict[str, Any]]) -> None:
    if regressions:
        say(f"\nWhat got worse: {count(len(regressions), 'game')} won by the baseline, now lost")
    for number, one in enumerate(regressions):
        when = "before the first turn" if one["turn"] is None else f"in turn {one['turn']}"
        say(f"  {one['setup']}, as {one['side']} against {one['opponent']}: they part {when}")
        if number < _REGRESSIONS_SHOWN:
            for who, command in zip(("baseline", "candidate"), one["commands"], strict=True):
                say(f"    {who + ':':<11}{one[f'{who}_choice']}\n{'':15}{command}")
    if len(regressions) > _REGRESSIONS_SHOWN:
        say("  With --json, each has both choices and both commands.")
