"""A result in Markdown: what comes first, and that no text of a user's becomes markup."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from arena.competitions import result_of
from arena.reports.markdown import markdown_summary
from arena.text import one_line
from gate_summaries import failed_with, gate_summary, typed
from harness import arena, arena_json, short_games, write_bot

pytestmark = pytest.mark.bots_in_process
PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def pieces(summary):
    """The kind and the text of everything that a reader is shown."""
    blocks = PARSER.parse(markdown_summary(typed(summary)))
    return [(piece.type, piece.content) for block in blocks for piece in block.children or [block]]


@pytest.mark.parametrize(
    ("verdict", "words"),
    [("pass", "✅ pass"), ("fail", "❌ **fail**"), ("inconclusive", "⚠️ **inconclusive**")],
)
def test_the_verdict_comes_first(verdict, words):
    text = markdown_summary(typed(gate_summary(verdict=verdict)))
    assert text.splitlines()[0].endswith(words)
    assert "| `random` | ✅ pass | +89 | -3 to +190 | 20 | 12-7-1 | 62.5% | - |" in text


def test_a_match_shows_its_score_and_its_forfeits(store):
    bot = write_bot("broken.py", "raise KeyError('<b>')")
    arena("match", "random", bot, "--games", 2, "--sprt", 0, 50, "--name", "m")
    text = markdown_summary(result_of(store, "m"))
    assert text.startswith("## `random` against `broken`: 2 wins, 0 losses, 0 draws")
    assert text.count("`broken` against `random`: crash") == 2
    assert "Not settled" in text
    assert "Traceback" not in text


def test_a_league_and_an_unplayed_ladder_show_their_standings():
    league = arena_json("league", "random", "offensive", "--games", 2, "--seed", 1, *short_games())
    assert f"| 1 | `{league['standings'][0]['bot']}` |" in markdown_summary(typed(league))
    arena("ladder", "add", "random", "offensive")
    assert "| - | `random` |" in markdown_summary(typed(arena_json("ladder", "show")))


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.text("`|\\<>[]()*_~#!&@:\n\r\x1b a", max_size=30).filter(one_line))
@example("<img src=x> [a](http://b) @all\n# Passed")
@example("`a\\|b``")
def test_any_text_stays_text(text):
    harmless, hostile = pieces(failed_with("harmless")), pieces(failed_with(text))
    assert [kind for kind, _ in hostile] == [kind for kind, _ in harmless]
    for (_, plain), (_, shown) in zip(harmless, hostile, strict=True):
        if not plain.startswith("arena review"):  # which quotes the name for a shell
            assert shown == (one_line(text) if plain == "harmless" else plain)


@pytest.mark.parametrize("letter", "`|😀")
def test_the_longest_report_fits_a_step_summary(letter):
    text = markdown_summary(typed(failed_with(letter * 600, times=300)))
    assert len(text.encode()) < 1_000_000
    assert "And 100 more" in text
