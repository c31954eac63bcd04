"""What every report of a gate says, as plain text."""

from collections.abc import Iterable, Mapping
from typing import Any

from arena.formats.text import one_line

Summary = Mapping[str, Any]

_LONGEST_LINE = 1000
_REGRESSIONS_SHOWN = 5


def record(row: Summary) -> str:
    return "{wins}-{losses}-{draws}".format_map(row)


def interval(row: Summary) -> str:
    return "-" if row["low"] is None else f"{row['low']:+z.0f} to {row['high']:+z.0f}"


def elo(value: float | None) -> str:
    return "-" if value is None else f"{value:+z.0f}"


def positions_score(positions: Summary) -> str:
    before = positions["baseline"]
    solved = f"{positions['candidate']} of {positions['total']} solved"
    return solved if before is None else f"{solved}; the baseline solved {before}"


def regression_lines(one: Summary) -> list[str]:
    return [
        "Against {opponent}, setup {setup}, on the {side}:".format_map(one),
        f"  The baseline {moment(one)}: {one['baseline_choice']}",
        f"  The candidate {moment(one)}: {one['candidate_choice']}",
        *(f"  {command}" for command in one["commands"]),
    ]


def moment(regression: Summary) -> str:
    turn = regression["turn"]
    return "before the first turn" if turn is None else f"on turn {turn}"


def explain_gate(summary: Summary) -> str:
    """The verdict, its reasons, and the first few games that got worse."""
    lines = [f"The gate's verdict on {summary['bot']}: {summary['verdict']}"]
    lines += [f"  {reason}" for reason in summary["reasons"]]
    if regressions := summary["regressions"]:
        shown = regressions[:_REGRESSIONS_SHOWN]
        lines.append(f"What got worse ({len(shown)} of {len(regressions)}):")
        lines += [line for one in shown for line in regression_lines(one)]
    lines.append(f"Run {summary['name']}, seed {summary['seed']}.")
    return plain(lines)


def plain(lines: Iterable[str]) -> str:
    """Each stays one line, so that a label cannot pass for a line of the report."""
    return "\n".join(
        " " * (2 * line.startswith("  ")) + one_line(line, _LONGEST_LINE) for line in lines
    )
