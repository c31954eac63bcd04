"""The curve and the marks: in a saved page, on the server and in a failed gate's report."""

from pathlib import Path

import pytest

from arena.review.game import MARKED, review_game
from arena.web.viewer import replay_page
from browser import serving
from harness import arena, note_the_environment, refused, short_games, write_bot
from judges import greedy, install
from records import random_replay


def test_the_marks_lead_to_the_better_turns(page, tmp_path):
    reviews = (review_game("g", random_replay(seed), greedy()) for seed in range(40))
    review = next(one for one in reviews if sum(t.loss >= MARKED for t in one.turns) > 2)
    marked = [one for one in review.turns if one.loss >= MARKED]
    file = tmp_path / "game.html"
    file.write_text(replay_page(review.replay, review=review), encoding="utf-8")
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(f"{file.as_uri()}#turn={marked[0].turn}")
    assert page.locator(".review .mark").count() == len(marked)
    assert page.locator(".battle-log .loss").count() == len(marked)
    for turn in marked:
        page.get_by_text(f"Turn {turn.turn} of").wait_for()
        assert turn.better_text in page.inner_text(".review .better")
        assert page.inner_text(f".review .legend .{turn.side}") == f"{turn.chance:.0%}"
        lit = page.eval_on_selector_all(
            ".square:is(.move, .attack)", "all => all.map(one => one.dataset.square)"
        )
        assert set(lit) == {f"{one.x},{one.y}" for one in turn.better if one.type != "end"}
        page.keyboard.press("n")
    assert page.get_by_label("Next mistake").is_disabled()
    page.get_by_label("Previous mistake").click()
    page.get_by_text(f"Turn {marked[-2].turn} of").wait_for()
    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.bots_in_process
def test_a_failed_gate_shows_why_it_lost_and_the_server_judges_on_request(page, monkeypatch):
    gate = "regress", write_bot("idle.py"), "--opponent", "offensive", "--setups", "smoke"
    env = install(Path.cwd())
    monkeypatch.setenv("ARENA_HOME", env["ARENA_HOME"])
    arena(*gate, "--name", "gate", "--policy", "strict", "--turn-ms", 0, *short_games(30), status=1)
    arena("report", "gate", "--html", "plain.html", "--no-review")
    assert "Why it lost" not in Path("plain.html").read_text()
    assert "--review needs --html" in refused("replay", "gate/0", "--review")

    monkeypatch.setenv("PYTHONPATH", env["PYTHONPATH"])  # for the servers
    monkeypatch.syspath_prepend(env["PYTHONPATH"])
    note_the_environment()
    arena("report", "gate", "--html", "report.html", "--judge", "greedy")
    page.goto(Path("report.html").absolute().as_uri())
    assert "It idled with an enemy in reach" in page.inner_text("#review .findings")
    assert page.locator("#review polyline").count() == 4
    better = page.locator(".curve p").nth(3).inner_text()
    page.locator(".curve").first.get_by_role("link", name="Turn").last.click()
    assert page.inner_text("#watching .review .better") == better

    with serving("serve", "--judge", "greedy") as url:
        page.goto(f"{url}run?name=gate")
        assert page.locator(".curve").count() == 0
        page.get_by_text("Review 4 of its losses").click()
        page.locator(".curve a").first.click()
        page.wait_for_selector(".review polyline", state="attached")
        page.goto(f"{url}game?id=gate/1#turn=3")
        page.get_by_text("Review this game").click()
        page.wait_for_selector(".review")
        assert page.inner_text(".turn-link").startswith("Turn 3 of")

    done = arena("report", "gate", "--html", "report.html", "--judge", "crashing")
    assert "Warning: the report has no review" in done.stderr
    assert "no &lt;b&gt;idea" in Path("report.html").read_text()
    with serving("serve", "--judge", "crashing") as url:
        page.goto(f"{url}game?id=gate/1")  # which does not ask the judge
        page.get_by_text("Review this game").click()
        assert "no <b>idea</b>" in page.inner_text("p.ask-review")
        page.goto("about:blank")
