"""A run's result as GitHub-flavoured Markdown, for a step summary or a pull request."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from arena.formats.text import one_line
from arena.reports import wording
from arena.reports.wording import Summary, elo, interval, record

# With these, the longest report stays under the 1 MB that a step summary may have.
_MOST_ROWS, _MOST_ITEMS = 200, 20
_LONGEST_LABEL, _LONGEST_SENTENCE = 100, 500


def markdown_summary(summary: Summary) -> str:
    body = {"gate": _gate, "match": _match}.get(summary["kind"], _standings)
    return "\n\n".join([*body(summary), *_footer(summary)]) + "\n"


def _gate(summary: Summary) -> Iterator[str]:
    verdict = {"pass": "✅ Passed", "fail": "❌ Failed", "inconclusive": "⚠️ Inconclusive"}
    yield f"## {verdict[summary['verdict']]}: {_label(summary['bot'])}"
    baseline = f"Baseline {_label(summary['baseline'])}" if summary["baseline"] else "No baseline"
    yield f"{baseline}, policy {_label(summary['policy'])}, suite {_label(summary['suite'])}."
    yield from _items("Why", summary["reasons"], _sentence)
    yield "### Opponents"
    yield from _table(
        ["Opponent", "Verdict", ">Games", ">W-L-D", ">Elo", ">95% interval"],
        [
            [
                _label(row["bot"]),
                "pass" if row["verdict"] == "pass" else f"**{row['verdict']}**",
                *(row["games"], record(row), elo(row["elo"]), interval(row)),
            ]
            for row in summary["opponents"]
        ],
    )
    if positions := summary["positions"]:
        yield f"### Positions: {positions['verdict']}"
        yield f"Suite {_label(positions['suite'])}: {wording.positions_score(positions)}."
        yield from _items("Positions lost", positions["lost"], _label)
    yield from _items("What got worse", summary["regressions"], _regression)


def _regression(one: Summary) -> str:
    lines = [f"Against {_label(one['opponent'])}, setup {_label(one['setup'])}, {one['side']} side"]
    for who, command in zip(("baseline", "candidate"), one["commands"], strict=True):
        choice = _sentence(one[f"{who}_choice"])
        lines.append(f"  - The {who} {wording.moment(one)}: {choice} ({_sentence(command)})")
    return "\n".join(lines)


def _match(summary: Summary) -> Iterator[str]:
    first, second = map(_label, summary["bots"])
    yield f"## {first} against {second}"
    significant = "yes" if summary["significant"] else "no"
    yield from _table(
        ["Bot", ">W-L-D", ">Elo", ">95% interval", "Significant"],
        [[first, record(summary), elo(summary["elo"]), interval(summary), significant]],
    )
    if test := summary["sprt"]:
        yield (
            f"Sequential test of {test['elo0']:+zg} (H0) against {test['elo1']:+zg} Elo (H1): "
            f"{test['decision'] if test['decision'] in ('H0', 'H1') else 'not settled'}."
        )


def _standings(summary: Summary) -> Iterator[str]:
    yield f"## {summary['kind'].title()} {_label(summary['name'])}"
    yield from _table(
        [">Rank", "Bot", ">Rating", ">95% interval", ">Games", ">W-L-D", ">Faults"],
        [
            [
                *(rank, _label(row["bot"]), elo(row["rating"]), interval(row)),
                *(row["games"], record(row), sum(row["faults"].values())),
            ]
            for rank, row in enumerate(summary["standings"], 1)
        ],
    )


def _footer(summary: Summary) -> Iterator[str]:
    yield from _items("Forfeits", summary["forfeits"], _forfeit)
    yield from _items(
        "Left out",
        summary["left_out"],
        lambda one: f"{_label(one['bot'])}: {_sentence(one['reason'])}",
    )
    if void := summary["void_pairs"]:
        yield f"Pairs left out, as both bots failed before the first turn: {void:,}."
    if repeated := summary["repeated_pairs"]:
        yield f"Pairs that repeated earlier games, and so gave no fresh evidence: {repeated:,}."
    so_far = "" if summary["finished"] or summary["kind"] == "ladder" else " so far"
    yield (
        f"Run {_label(summary['name'])}: {summary['games']:,} games{so_far} in "
        f"{summary['seconds']:.1f} s. Seed {summary['seed']}. Digest {_label(summary['digest'])}."
    )


def _forfeit(one: Summary) -> str:
    return (
        f"{_label(one['bot'])} against {_label(one['opponent'])}, {_label(one['fault'])}: "
        f"{_sentence(one['detail'])} ({_sentence(one['command'])})"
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
