"""A gate's result as JUnit XML, which CI systems show as tests."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from arena.competitions.gate.regressions import Regression
from arena.competitions.gate.result import GateResult, OpponentVerdict, both_results
from arena.runs import wording
from arena.text import one_line

# Not `skipped` for an inconclusive one: that shows as green.
_PROBLEMS = {"fail": "failure", "inconclusive": "error"}
_LONGEST_LINE = 1000


def junit_xml(result: GateResult) -> str:
    """Return a suite with a case for each opponent, and one for the test positions."""
    root = Element("testsuites")
    suite = SubElement(root, "testsuite", name=one_line(f"arena gate: {result.bot}"))
    properties = SubElement(suite, "properties")
    for key in ("name", "bot", "baseline", "policy", "bounds", "suite", "seed", "digest"):
        if (value := getattr(result, key)) is not None:
            SubElement(properties, "property", name=key, value=one_line(str(value)))
    for row in result.opponents:
        verdict = "skipped" if row.skipped else row.verdict
        _add_case(suite, result, f"against {row.bot}", verdict, _against(result, row))
    if positions := result.positions:
        lines = [positions.score]
        lines += [f"Lost: {name}" for name in positions.lost]
        _add_case(suite, result, f"positions {positions.suite}", positions.verdict, lines)
    # The verdict may rest on more than the cases above, and must show whatever they say.
    if result.verdict != "pass" and suite.find(f"*/{_PROBLEMS[result.verdict]}") is None:
        lines = result.reasons or [result.verdict]
        _add_case(suite, result, "verdict", result.verdict, lines)
    for total, tag in (("tests", "testcase"), ("failures", "*/failure"), ("errors", "*/error")):
        suite.set(total, str(len(suite.findall(tag))))
    if skipped := suite.findall("*/skipped"):
        suite.set("skipped", str(len(skipped)))
    if result.warnings:
        SubElement(suite, "system-err").text = _plain(
            f"Warning: {text}" for text in result.warnings
        )
    suite.set("time", f"{result.seconds:.3f}")
    root.attrib = suite.attrib | {"name": "arena"}
    indent(root)
    # ASCII, so that the file is right in whatever encoding it is written.
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root).decode("ascii")}\n'


def _against(result: GateResult, row: OpponentVerdict) -> list[str]:
    if row.skipped:
        return [row.reason]
    record = f"{row.wins}-{row.losses}-{row.draws}"
    lead = f"Elo {row.elo:+z.0f} (95% interval {row.low:+z.0f} to {row.high:+z.0f})"
    lines = [row.reason or row.verdict, f"Wins-losses-draws {record}. {lead}."]
    if row.baseline_score is not None:
        own, baseline = wording.percent(row.share), wording.percent(row.baseline_score)
        lines.append(f"It scored {own}, and the baseline {baseline} on the same setups and dice.")
    for regression in result.regressions:
        if regression.opponent == row.bot:
            lines += _regression_lines(regression)
    return lines


def _regression_lines(row: Regression) -> list[str]:
    when = "before the first turn" if row.turn is None else f"on turn {row.turn}"
    return [
        f"Against {row.opponent}, setup {row.setup}, on the {row.side}{both_results(row)}:",
        f"  The baseline {when}: {row.baseline_choice}",
        f"  The candidate {when}: {row.candidate_choice}",
        *(f"  {command}" for command in row.commands),
    ]


def _plain(lines: Iterable[str]) -> str:
    """Keep each to one line, so that a label cannot pass for a line of the report."""
    return "\n".join(
        ("  " if line.startswith("  ") else "") + one_line(line, _LONGEST_LINE) for line in lines
    )


def _add_case(
    suite: Element, result: GateResult, name: str, verdict: str, lines: list[str]
) -> None:
    group = one_line(f"arena.{result.bot}")
    case = SubElement(suite, "testcase", classname=group, name=one_line(name))
    if verdict == "pass":
        body = SubElement(case, "system-out")
    elif verdict == "skipped":  # only ever beside a failure
        body = SubElement(case, "skipped", message=_plain(lines[:1]))
    else:
        body = SubElement(case, _PROBLEMS[verdict], type=verdict, message=_plain(lines[:1]))
    body.text = _plain(lines)
