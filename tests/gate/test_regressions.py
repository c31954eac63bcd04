"""What got worse: each game has its own result, and each forfeit its own bot."""

from dataclasses import replace
from pathlib import Path

import pytest

from arena.competitions import result_of
from arena.competitions.gate.regressions import REGRESSIONS
from arena.reports.junit import junit_xml
from arena.reports.markdown import markdown_summary
from arena.reports.terminal import terminal_text
from arena.runs.report import report_of
from arena.store.database import Store
from arena.store.runs import get_run
from arena.web import reviews
from arena.web.report import saved_report
from browser import chromium, page  # noqa: F401
from harness import arena, write, write_bot
from judges import greedy

pytestmark = pytest.mark.bots_in_process

SHOOTS = "return [Attack(*state.enemies[0].square), End()]"
DUEL = """
    seed = 7
    rules = { turn_limit = 4 }
    [[setup]]
    name = "duel"
    lineup = ["archer"]
"""
SQUARES = "left.squares = [[1, 0]]\nright.squares = [[4, 0]]\n"


def failed_gate(candidate, suite, *flags):
    """Returns the result, and what the terminal, Markdown, JUnit and pytest say of it."""
    bots = "--baseline", write_bot("old.py", SHOOTS), "--opponent", write_bot("idle.py")
    flags = "--setups", write("duel.toml", suite), "--name", "gate", "--jobs", 1, *flags
    printed = arena("regress", candidate, *bots, *flags, "--turn-ms", 0, status=1).stdout
    with Store.from_environment() as store:
        result = result_of(store, "gate")
    return result, [
        printed,
        markdown_summary(result),
        junit_xml(result),
        terminal_text(report_of(result)),
    ]


def test_a_draw_is_a_draw(page, monkeypatch, store):  # noqa: F811
    flags = "--policy", "keep", "--bounds", -200, 0  # wide, so that few games settle it
    result, texts = failed_gate(write_bot("new.py"), DUEL + SQUARES, *flags)
    (drawn,) = (one for one in result.regressions if one.opponent == "idle")
    assert (drawn.baseline_result, drawn.candidate_result) == ("win", "draw")
    assert all("(the baseline's win, the candidate's draw)" in text for text in texts)
    monkeypatch.setattr(reviews, "find_judge", lambda *_: greedy())  # which compiles nothing
    write("gate.html", saved_report(store, "gate", reviews.Reviews(None, print)))
    page.goto(Path("gate.html").absolute().as_uri())
    assert "Candidate's draw" in page.locator(".regression", has_text="idle").inner_text()
    assert page.inner_text("#review h2") == "Why it did not win"
    for how, end in ("drew as", "100,50"), ("lost as", "100,100"):
        curve = page.locator(".curve", has_text=how).first
        assert curve.locator("polyline").get_attribute("points").split()[-1] == end


def test_a_crash_in_place_is_the_candidates_alone(store):
    with Path(write_bot("new.py")).open("a") as file:
        file.write("    def place(self, *_):\n        return 1 / 0\n")
    result, texts = failed_gate("./new.py", DUEL, "--policy", "strict")
    one = result.regressions[0]
    assert (one.opponent, one.turn) == ("old", None)
    assert one.candidate_choice.startswith("Forfeits by crash")
    assert one.baseline_choice.startswith("Has no fault. Its opponent, new, forfeits by crash")
    assert all("Its opponent, new, forfeits" in text for text in texts)

    run = get_run(store, "gate")
    old = {"baseline_result": None, "candidate_result": None}  # as formats 2 and 3 stored it
    REGRESSIONS.write(store, run, [replace(one, baseline_choice=one.candidate_choice, **old)])
    assert result_of(store, run.name).regressions[0] == one
