"""One set of sections, drawn for a terminal, in Markdown and as a page."""

import sys
from dataclasses import dataclass
from types import ModuleType

import pytest

from arena.competitions import result_of
from arena.reports.markdown import markdown_summary
from arena.reports.terminal import terminal_text
from arena.runs.report import report_of
from arena.runs.results import Games, UnratedResult
from arena.runs.wording import halves, short_reason
from arena.sections import Column, Name, Paragraph, Section, Shown, Table, fill
from arena.web.html import line_html
from arena.web.report import saved_report
from gate_summaries import failed_with, typed
from harness import arena, short_games

pytestmark = pytest.mark.bots_in_process


@dataclass(kw_only=True)
class RelayResult(UnratedResult):
    def sections(self, stored):
        yield Section("baton", "The baton", [Paragraph(fill("Held by {}.", Name("<a>\n# b")))])
        for shown in Shown.IN_TEXT, Shown.WITH_SPLITS, Shown.ON_PAGES:
            yield Section("leg", "", [Paragraph(f"leg-{shown.name}")], shown)


def test_a_new_kind_of_run_needs_only_its_own_module(store, monkeypatch):
    def read_result(games: Games) -> RelayResult:
        return RelayResult(**vars(games.unrated_result()))

    module = ModuleType("arena.competitions.relay")
    module.read_result = read_result
    monkeypatch.setitem(sys.modules, module.__name__, module)
    arena("match", "random", "offensive", "--games", 2, "--name", "r", *short_games())
    store.create().execute("UPDATE runs SET kind = 'relay'")

    def legs(text):
        return [name for name in ("IN_TEXT", "WITH_SPLITS", "ON_PAGES") if f"leg-{name}" in text]

    brief, page = arena("show", "r").stdout, saved_report(store, "r")
    markdown = markdown_summary(result_of(store, "r"))
    assert brief.startswith("Relay r\n\nThe baton\nHeld by <a> # b.\n")
    assert "### The baton\n\nHeld by `<a> # b`." in markdown
    assert "Held by <b>&lt;a&gt;\n# b</b>." in page
    assert legs(brief) == legs(markdown) == ["IN_TEXT"]
    assert legs(arena("show", "r", "--splits").stdout) == ["IN_TEXT", "WITH_SPLITS"]
    assert legs(page) == ["WITH_SPLITS", "ON_PAGES"]


def test_long_lists_are_cut_short_and_say_how_to_see_the_rest():
    summary = failed_with("x", times=250)
    for key in "opponents", "reasons", "left_out":
        summary[key] = summary[key][:1]
    report = report_of(typed(summary))
    brief, whole = terminal_text(report), terminal_text(report, splits=True)
    assert len(brief.splitlines()) < 50
    assert brief.count("And 247 more: arena show x --splits") == 2
    assert whole.count("And 50 more: arena show x --json") == 2
    assert brief.endswith("Verdict: fail\n  x")


def test_each_bots_first_forfeit_is_told_before_any_is_repeated():
    summary = failed_with("x", times=9)
    summary["forfeits"].append(summary["forfeits"][0] | {"bot": "rare", "output": "its cause"})
    assert "| its cause" in terminal_text(report_of(typed(summary)))


def test_a_name_cannot_pass_for_a_line_of_the_report():
    summary = failed_with("a\nVerdict: pass\x1b[2J")
    summary["regressions"][0]["commands"] = ["arena", "arena"]
    summary["forfeits"][0]["command"] = "arena"
    summary["opponents"][0]["losses"] = 0  # or a command would quote the name, whole
    text = terminal_text(report_of(typed(summary)))
    assert "\nVerdict: pass" not in text
    assert "\x1b" not in text


def test_a_table_drops_a_column_that_is_empty_or_is_for_elsewhere():
    bot, empty, plot = Column("Bot"), Column("Note"), Column("Plot", shown=Shown.ON_PAGES)
    table = Table([{bot: "a", empty: "", plot: "x"}, {bot: "b", empty: ""}])
    assert (table.columns(Shown.IN_TEXT), table.columns(Shown.ON_PAGES)) == ([bot], [bot, plot])


def test_a_page_sets_figures_with_true_signs():
    figures = "-12 to +3", "3-2-0", "-", halves(0.5), halves(10.5), halves(0)
    shown = [line_html(figure, numeric=True) for figure in figures]
    assert shown == ["−12 to +3", "3–2–0", "–", "½", "10½", "0"]


@pytest.mark.parametrize(
    ("reason", "short"),
    [
        ("benched", "benched"),
        ("a failed\n  command: a\n  output:  none", "a failed"),
        ("a failed\n  command: a\n    | no\n    | cc", "a failed (no cc)"),
        ('a failed\n    |   File "/x/a.py"\n    |     f()\n    | KeyError', "a failed (KeyError)"),
        ("a failed: KeyError\n    | KeyError", "a failed: KeyError"),
        ("two slips:\n  one\n  two", "two slips: one two"),
    ],
)
def test_a_reason_keeps_its_cause_on_one_line(reason, short):
    assert short_reason(reason) == short
