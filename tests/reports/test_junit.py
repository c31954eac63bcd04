from xml.etree.ElementTree import fromstring

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from arena.reports.junit import junit_xml
from arena.text import one_line
from gate_summaries import failed_with, gate_summary, opponent, typed


def outcomes(summary):
    cases = fromstring(junit_xml(typed(summary)).encode()).iter("testcase")
    return {case.get("name"): case[0].tag for case in cases}


def test_each_opponent_and_the_positions_are_a_case_and_only_a_pass_is_green():
    summary = gate_summary(
        verdict="fail",
        opponents=[opponent("a"), opponent("b", "fail", "Behind."), opponent("c", "inconclusive")],
        positions=failed_with("basics")["positions"],
    )
    assert outcomes(summary) == {
        "against a": "system-out",
        "against b": "failure",
        "against c": "error",
        "positions basics": "failure",
    }
    suite = fromstring(junit_xml(typed(summary)))[0]
    assert [suite.get(key) for key in ("tests", "failures", "errors")] == ["4", "2", "1"]
    assert suite.find("*/failure").get("message") == "Behind."


@pytest.mark.parametrize(("verdict", "tag"), [("fail", "failure"), ("inconclusive", "error")])
def test_a_verdict_that_no_opponent_explains_still_shows(verdict, tag):
    assert outcomes(gate_summary()) == {"against random": "system-out"}
    assert outcomes(gate_summary(verdict=verdict, reasons=["It crashed."]))["verdict"] == tag


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.text(st.characters(exclude_categories=())))
@example('"/><testcase name="x"/>]]>&amp;\x00\x1b[31m\ud800\uffffé{turn}')
def test_any_text_stays_text(text):
    label = f"x{text}x"
    assert outcomes(failed_with(label)) == {
        one_line(f"against {label}"): "failure",
        one_line(f"positions {label}"): "failure",
    }


@pytest.mark.parametrize(("turn", "when"), [(3, "on turn 3"), (None, "before the first turn")])
def test_a_failure_holds_what_got_worse(turn, when):
    summary = failed_with("ninja")
    summary["regressions"][0] |= {"turn": turn, "candidate_choice": "It waits."}
    failure = fromstring(junit_xml(typed(summary))).findtext(".//failure")
    assert f"The candidate {when}: It waits." in failure
