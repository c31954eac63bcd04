import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from arena.reports.markdown import markdown_summary
from arena.text import one_line
from gate_summaries import failed_with, gate_summary, typed
from harness import arena, arena_json, write_bot

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def pieces(summary):
    """The kind and the text of everything that a reader is shown."""
    blocks = PARSER.parse(markdown_summary(typed(summary)))
    return [(one.type, one.content) for block in blocks for one in block.children or [block]]


@pytest.mark.parametrize(
    ("verdict", "word"), [("pass", "Passed"), ("fail", "Failed"), ("inconclusive", "Inconclusive")]
)
def test_the_verdict_comes_first(verdict, word):
    text = markdown_summary(typed(gate_summary(verdict=verdict)))
    assert word in text.splitlines()[0]
    assert "| `random` | pass | 20 | 12-7-1 | +89 | -3 to +190 |" in text


def test_a_match_shows_its_score_and_its_forfeits():
    bot = write_bot("broken.py", "raise KeyError('<b>')")
    text = markdown_summary(
        typed(arena_json("match", "random", bot, "--games", 2, "--sprt", 0, 50))
    )
    assert "| `random` | 2-0-0 |" in text
    assert text.count("`broken` against `random`, `crash`") == 2
    assert "not settled" in text


def test_a_league_and_an_unplayed_ladder_show_their_standings():
    league = arena_json("league", "random", "offensive", "--games", 2, "--seed", 1)
    assert f"| 1 | `{league['standings'][0]['bot']}` |" in markdown_summary(typed(league))
    arena("ladder", "add", "random", "offensive")
    assert "| - | `random` |" in markdown_summary(typed(arena_json("ladder", "show")))


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.text("`|\\<>[]()*_~#!&@:\n\r\x1b a", max_size=30).filter(one_line))
@example("<img src=x> [a](http://b) @all\n# Passed")
@example("`a\\|b``")
def test_any_text_stays_text(text):
    expected = [
        (kind, one_line(text) if content == "harmless" else content)
        for kind, content in pieces(failed_with("harmless"))
    ]
    assert pieces(failed_with(text)) == expected


@pytest.mark.parametrize("letter", "`|😀")
def test_the_longest_report_fits_a_step_summary(letter):
    text = markdown_summary(typed(failed_with(letter * 3000, times=1000)))
    assert len(text.encode()) < 1_000_000
    assert "And 800 more" in text
