"""A gate's result as JUnit XML, which CI systems show as tests."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from arena.competitions.gate.result import GateResult, OpponentVerdict
from arena.reports import wording
from arena.reports.wording import plain
from arena.text import one_line

# Not `skipped` for an inconclusive one: that shows as green.
_PROBLEMS = {"fail": "failure", "inconclusive": "error"}


def junit_xml(result: GateResult) -> str:
    root = Element("testsuites")
    suite = SubElement(root, "testsuite", name=one_line(f"arena gate: {result.bot}"))
    properties = SubElement(suite, "properties")
    for key in ("name", "bot", "baseline", "policy", "bounds", "suite", "seed", "digest"):
        if (value := getattr(result, key)) is not None:
            SubElement(properties, "property", name=key, value=one_line(str(value)))
    for row in result.opponents:
        lines = _against(result, row)
        _add_case(
            suite, result, f"against {row.bot}", "skipped" if row.skipped else row.verdict, lines
        )
    if positions := result.positions:
        lines = [wording.positions_score(positions)]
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
        SubElement(suite, "system-err").text = plain(f"Warning: {one}" for one in result.warnings)
    suite.set("time", f"{result.seconds:.3f}")
    root.attrib = suite.attrib | {"name": "arena"}
    indent(root)
    # ASCII, so that the file is right in whatever encoding it is written.
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root).decode("ascii")}\n'


def _against(result: GateResult, row: OpponentVerdict) -> list[str]:
    if row.skipped:
        return [row.reason]
    lines = [
        row.reason or row.verdict,
        f"Wins-losses-draws {wording.record(row)}. "
        f"Elo {wording.elo(row.elo)} (95% interval {wording.interval(row)}).",
    ]
    if row.baseline_score is not None:
        own, baseline = wording.share(row.share), wording.share(row.baseline_score)
        lines.append(f"It scored {own}, and the baseline {baseline} on the same setups and dice.")
    for one in result.regressions:
        if one.opponent == row.bot:
            lines += wording.regression_lines(one)
    return lines


def _add_case(
    suite: Element, result: GateResult, name: str, verdict: str, lines: list[str]
) -> None:
    group = one_line(f"arena.{result.bot}")
    case = SubElement(suite, "testcase", classname=group, name=one_line(name))
    if verdict == "pass":
        body = SubElement(case, "system-out")
    elif verdict == "skipped":  # only ever beside a failure
        body = SubElement(case, "skipped", message=plain(lines[:1]))
    else:
        body = SubElement(case, _PROBLEMS[verdict], type=verdict, message=plain(lines[:1]))
    body.text = plain(lines)
