"""A gate's result as JUnit XML, which CI systems show as tests."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from arena.formats.text import one_line
from arena.reports import wording
from arena.reports.wording import Summary, plain

# Not `skipped` for an inconclusive one: that shows as green.
_PROBLEMS = {"fail": "failure", "inconclusive": "error"}


def junit_xml(summary: Summary) -> str:
    root = Element("testsuites")
    suite = SubElement(root, "testsuite", name=one_line(f"arena gate: {summary['bot']}"))
    properties = SubElement(suite, "properties")
    for key in ("name", "bot", "baseline", "policy", "suite", "seed", "digest"):
        if summary[key] is not None:
            SubElement(properties, "property", name=key, value=one_line(str(summary[key])))
    for row in summary["opponents"]:
        lines = _against(summary, row)
        _add_case(suite, summary, f"against {row['bot']}", row["verdict"], lines)
    if positions := summary["positions"]:
        lines = [wording.positions_score(positions)]
        lines += [f"Lost: {name}" for name in positions["lost"]]
        _add_case(suite, summary, f"positions {positions['suite']}", positions["verdict"], lines)
    # The verdict may rest on more than the cases above, and must show whatever they say.
    if summary["verdict"] != "pass" and suite.find(f"*/{_PROBLEMS[summary['verdict']]}") is None:
        lines = summary["reasons"] or [summary["verdict"]]
        _add_case(suite, summary, "verdict", summary["verdict"], lines)
    for total, tag in (("tests", "testcase"), ("failures", "*/failure"), ("errors", "*/error")):
        suite.set(total, str(len(suite.findall(tag))))
    suite.set("time", f"{summary['seconds']:.3f}")
    root.attrib = suite.attrib | {"name": "arena"}
    indent(root)
    # ASCII, so that the file is right in whatever encoding it is written.
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root).decode("ascii")}\n'


def _against(summary: Summary, row: Summary) -> list[str]:
    lines = [
        row["reason"] or row["verdict"],
        f"Wins-losses-draws {wording.record(row)}. "
        f"Elo {wording.elo(row['elo'])} (95% interval {wording.interval(row)}).",
    ]
    for one in summary["regressions"]:
        if one["opponent"] == row["bot"]:
            lines += wording.regression_lines(one)
    return lines


def _add_case(suite: Element, summary: Summary, name: str, verdict: str, lines: list[str]) -> None:
    group = one_line(f"arena.{summary['bot']}")
    case = SubElement(suite, "testcase", classname=group, name=one_line(name))
    if verdict == "pass":
        body = SubElement(case, "system-out")
    else:
        body = SubElement(case, _PROBLEMS[verdict], type=verdict, message=plain(lines[:1]))
    body.text = plain(lines)
