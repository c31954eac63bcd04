"""What every kind of report says, as plain text."""

import re
from collections.abc import Iterable

from arena.competitions.gate.regressions import Regression
from arena.competitions.gate.result import GateResult, OpponentVerdict, PositionsVerdict
from arena.competitions.league import Standing
from arena.paths import without_folders
from arena.runs.results import Score
from arena.stats.sprt import EloResult, SprtState
from arena.text import one_line

_LONGEST_LINE = 1000
_REGRESSIONS_SHOWN = 5
_ASIDES = "command:", "folder:", "output:"  # lines of a failed start
_FAILED_START = re.compile(r"^(  command: |    \| )", re.MULTILINE)


def record(row: Score) -> str:
    return f"{row.wins}-{row.losses}-{row.draws}"


def rank(row: Standing) -> str:
    """Return the bot's rank, or what stands in its place."""
    return "yardstick" if row.yardstick else str(row.rank or "-")


def row_letters(number: int) -> str:
    """Return A for 1, and AA for 27. A number for a bot's row would be taken for its rank."""
    before, last = divmod(number - 1, 26)
    return (row_letters(before) if before else "") + chr(ord("A") + last)


def interval(row: Standing | OpponentVerdict | EloResult) -> str:
    return f"{elo(row.low)} to {elo(row.high)}"


def elo(value: float) -> str:
    return f"{value:+z.0f}"


def lead(row: OpponentVerdict) -> tuple[str, str]:
    """In Elo, and its interval."""
    return (elo(row.elo), interval(row)) if row.games else ("-", "-")


def share(value: float | None) -> str:
    return "-" if value is None else f"{value:.1%}"


def decision(test: SprtState, first: str) -> str:
    # Accepting one hypothesis only rules out the other: the truth may lie between them.
    if test.decision == "H1":
        return f"Settled (H1): the difference for {first} is above {test.elo0:+zg} Elo."
    if test.decision == "H0":
        return f"Settled (H0): the difference for {first} is below {test.elo1:+zg} Elo."
    return "Not settled: the test needs more games."


def gist(reason: str) -> str:
    """Why a bot is left out. Of a quoted traceback only the last line, which names the cause."""
    reason = without_folders(reason)
    if not _FAILED_START.search(reason):
        return one_line(reason, _LONGEST_LINE)
    lines = [line.strip() for line in reason.splitlines()]
    quoted = [line[1:].strip() for line in lines if line.startswith("|")]
    if any(line.startswith(("Traceback (", 'File "')) for line in quoted):
        quoted = quoted[-1:]
    told = " ".join(line for line in lines if not line.startswith(("|", *_ASIDES)))
    return f"{told} ({' '.join(quoted)})" if quoted else told


def policy(result: GateResult) -> str:
    if not result.bounds:
        return result.policy
    low, high = (format(bound, "+zg") for bound in result.bounds)
    return f"{result.policy} with bounds {low} and {high} Elo"


def score_columns(result: GateResult) -> tuple[list[str], list[list[str]]]:
    """The headers and cells that set each score beside the baseline's, if the verdicts do."""
    if all(row.baseline_score is None for row in result.opponents):
        return [], [[] for _ in result.opponents]
    cells = [[share(row.share), share(row.baseline_score)] for row in result.opponents]
    return [">Score", ">Baseline's"], cells


def positions_score(positions: PositionsVerdict) -> str:
    before = positions.baseline
    solved = f"{positions.candidate} of {positions.total} solved"
    return solved if before is None else f"{solved}; the baseline solved {before}"


def regression_lines(one: Regression) -> list[str]:
    return [
        f"Against {one.opponent}, setup {one.setup}, on the {one.side}{results(one)}:",
        f"  The baseline {moment(one)}: {one.baseline_choice}",
        f"  The candidate {moment(one)}: {one.candidate_choice}",
        *(f"  {command}" for command in one.commands),
    ]


def results(one: Regression) -> str:
    """Return how the two games ended, in brackets and after a space, if that is known."""
    if not (one.baseline_result and one.candidate_result):
        return ""
    return f" (the baseline's {one.baseline_result}, the candidate's {one.candidate_result})"


def moment(regression: Regression) -> str:
    turn = regression.turn
    return "before the first turn" if turn is None else f"on turn {turn}"


def explain_gate(result: GateResult) -> str:
    """The verdict, its reasons, and the first few games that got worse."""
    lines = [f"The gate's verdict on {result.bot}: {result.verdict}"]
    lines += [f"  {reason}" for reason in result.reasons]
    lines += [f"Warning: {warning}" for warning in result.warnings]
    if regressions := result.regressions:
        shown = regressions[:_REGRESSIONS_SHOWN]
        lines.append(f"What got worse ({len(shown)} of {len(regressions)}):")
        lines += [line for one in shown for line in regression_lines(one)]
    lines.append(f"Run {result.name}, seed {result.seed}.")
    return plain(lines)


def plain(lines: Iterable[str]) -> str:
    """Each stays one line, so that a label cannot pass for a line of the report."""
    return "\n".join(
        " " * (2 * line.startswith("  ")) + one_line(line, _LONGEST_LINE) for line in lines
    )
