"""A run's result as GitHub-flavoured Markdown, for a step summary or a pull request."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from arena.competitions.final.result import FinalResult
from arena.competitions.gate.regressions import Regression
from arena.competitions.gate.result import GateResult
from arena.competitions.league import LeagueResult
from arena.competitions.match import MatchResult
from arena.reports import wording
from arena.reports.finals import lot_notes, play_off_outcome, play_off_title
from arena.reports.wording import elo, interval, record
from arena.runs.forfeits import Forfeit
from arena.runs.results import RunResult
from arena.text import one_line

# With these, the longest report stays under the 1 MB that a step summary may have.
_MOST_ROWS, _MOST_ITEMS = 200, 20
_LONGEST_LABEL, _LONGEST_SENTENCE = 100, 500


def markdown_summary(result: RunResult) -> str:
    if isinstance(result, GateResult):
        body = _gate(result)
    elif isinstance(result, MatchResult):
        body = _match(result)
    else:
        assert isinstance(result, LeagueResult)
        body = _standings(result)
    return "\n\n".join([*body, *_footer(result)]) + "\n"


def _gate(result: GateResult) -> Iterator[str]:
    verdict = {"pass": "✅ Passed", "fail": "❌ Failed", "inconclusive": "⚠️ Inconclusive"}
    yield f"## {verdict[result.verdict]}: {_label(result.bot)}"
    baseline = f"Baseline {_label(result.baseline)}" if result.baseline else "No baseline"
    yield f"{baseline}, policy {_label(wording.policy(result))}, suite {_label(result.suite)}."
    yield from _items("Why", result.reasons, _sentence)
    yield from _items("Warnings", result.warnings, _sentence)
    yield "### Opponents"
    headers, scores = wording.score_columns(result)
    yield from _table(
        ["Opponent", "Verdict", ">Games", ">W-L-D", *headers, ">Elo", ">95% interval"],
        [
            [
                _label(row.bot),
                "skipped"
                if row.skipped
                else "pass"
                if row.verdict == "pass"
                else f"**{row.verdict}**",
                *(row.games, record(row), *cells, *wording.lead(row)),
            ]
            for row, cells in zip(result.opponents, scores, strict=True)
        ],
    )
    if positions := result.positions:
        yield f"### Positions: {positions.verdict}"
        yield f"Suite {_label(positions.suite)}: {wording.positions_score(positions)}."
        yield from _items("Positions lost", positions.lost, _label)
    yield from _items("What got worse", result.regressions, _regression)


def _regression(one: Regression) -> str:
    lines = [f"Against {_label(one.opponent)}, setup {_label(one.setup)}, {one.side} side"]
    lines[0] += wording.results(one)
    for who, choice, command in one.choices():
        said = f"{_sentence(choice)} ({_sentence(command)})"
        lines.append(f"  - The {who} {wording.moment(one)}: {said}")
    return "\n".join(lines)


def _match(result: MatchResult) -> Iterator[str]:
    first, second = map(_label, result.bots)
    yield f"## {first} against {second}"
    significant = "yes" if result.significant else "no"
    yield from _table(
        ["Bot", ">W-L-D", ">Elo", ">95% interval", "Significant"],
        [[first, record(result), elo(result.elo), interval(result), significant]],
    )
    if test := result.sprt:
        yield (
            f"Sequential test of {test.elo0:+zg} (H0) against {test.elo1:+zg} Elo (H1): "
            f"{test.decision or 'not settled'}."
        )


def _standings(result: LeagueResult) -> Iterator[str]:
    yield f"## {result.kind.title()} {_label(result.name)}"
    yield from _table(
        [">Rank", "Bot", ">Rating", ">95% interval", ">Games", ">W-L-D", ">Faults"],
        [
            [
                *(wording.rank(row), _label(row.bot), elo(row.rating), interval(row)),
                *(row.games, record(row), sum(row.faults.values())),
            ]
            for row in result.standings
        ],
    )
    if isinstance(result, FinalResult):
        yield from _final(result)


def _final(result: FinalResult) -> Iterator[str]:
    if result.winner:
        yield f"Winner: {_label(result.winner)}"
    if play_off := result.play_off:
        yield from _items(
            play_off_title(play_off),
            play_off.contenders,
            lambda one: f"{_label(one.bot)}: {play_off_outcome(one)}",
        )
    yield from _items(
        "Level ties that a lot decided",
        [tie for one in result.rounds for tie in one.ties if tie.decided_by == "lot"],
        lambda tie: f"{_label(tie.first)} against {_label(tie.second)}: {_label(tie.winner)}",
    )
    yield from lot_notes(result)


def _footer(result: RunResult) -> Iterator[str]:
    yield from _items("Forfeits", result.forfeits, _forfeit)
    yield from _items(
        "Left out",
        result.left_out,
        lambda one: f"{_label(one.bot)}: {_sentence(wording.gist(one.reason))}",
    )
    if void := result.void_pairs:
        yield f"Pairs left out, as both bots failed before the first turn: {void:,}."
    if repeated := result.repeated_pairs:
        yield f"Pairs that repeated earlier games, and so gave no fresh evidence: {repeated:,}."
    so_far = "" if result.finished or result.kind == "ladder" else " so far"
    yield (
        f"Run {_label(result.name)}: {result.games:,} games{so_far} in "
        f"{result.seconds:.1f} s. Seed {result.seed}. Digest {_label(result.digest)}."
    )


def _forfeit(one: Forfeit) -> str:
    return (
        f"{_label(one.bot)} against {_label(one.opponent)}, {_label(one.fault)}: "
        f"{_sentence(one.reason)} ({_sentence(one.command)})"
    )


def _items(title: str, items: Sequence[Any], show: Callable[[Any], str]) -> Iterator[str]:
    if items:
        yield f"### {title}"
        yield "\n".join(f"- {show(item)}" for item in items[:_MOST_ITEMS])
        yield from _rest(len(items) - _MOST_ITEMS)


def _table(headers: Sequence[str], rows: Sequence[Sequence[object]]) -> Iterator[str]:
    """A header that starts with `>` aligns its column to the right."""
    titles = [header.removeprefix(">") for header in headers]
    rule = ["--:" if header.startswith(">") else "---" for header in headers]
    yield "\n".join(
        "| " + " | ".join(str(cell).replace("|", r"\|") for cell in row) + " |"
        for row in (titles, rule, *rows[:_MOST_ROWS])
    )
    yield from _rest(len(rows) - _MOST_ROWS)


def _rest(hidden: int) -> Iterator[str]:
    if hidden > 0:
        yield f"And {hidden:,} more, which `--json` has."


def _label(value: object) -> str:
    return _code(one_line(str(value), _LONGEST_LABEL))


def _sentence(value: object) -> str:
    return _code(one_line(str(value), _LONGEST_SENTENCE))


def _code(line: str) -> str:
    """A code span. Backslashes would not do: GitHub still links addresses and @names."""
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    return f"{fence} {line} {fence}" if "`" in line or not line else f"`{line}`"
