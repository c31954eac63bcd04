"""Prints the results of runs."""

from dataclasses import replace

from arena.cli.output import say, say_json
from arena.reports.terminal import terminal_text
from arena.runs.report import report_of
from arena.runs.results import RunResult
from arena.sections import Shown


def say_result(result: RunResult, as_json: bool, splits: bool = False, also: str = "") -> None:
    """Print a result's report, or its JSON.

    `also` is the key of a section that comes on request, to print in place of its brief form.
    """
    if as_json:
        say_json(result)
        return
    report = report_of(result)
    sections = [
        replace(section, shown=Shown.IN_TEXT) if section.key == also else section
        for section in report.sections
        if section.key != also or Shown.ON_REQUEST in section.shown
    ]
    say(terminal_text(replace(report, sections=sections), splits))
