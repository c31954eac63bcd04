"""What the pages say of a ladder's updates, a final's ties and one turn of a game."""

from dataclasses import replace
from pathlib import Path

import pytest

from arena.game import End
from arena.replay.record import Fault
from arena.review.game import review_game
from arena.store.database import Store
from arena.store.games import load_replay
from arena.web.viewer import replay_page, viewer_data
from browser import serving
from harness import ROOT, arena, refused, short_games, write, write_bot
from judges import greedy
from records import random_replay

pytestmark = pytest.mark.bots_in_process
GOLDEN = ROOT / "tests/data/replay-1.json"


def test_a_served_ladder_shows_broken_updates_and_keeps_a_line_across_versions(page):
    for name in ("one", "two"):
        write_bot(f"entries/{name}.py", top=f"# {name}")
    arena("ladder", "sync", "entries", *short_games(10))
    arena("ladder", "run", "--games", 8)
    write_bot("entries/one.py", top="# updated")
    write("entries/two.py", "import missing_module")
    arena("ladder", "sync", "entries")
    arena("ladder", "run", "--games", 8)
    with serving("serve") as url:
        page.goto(url)
        page.get_by_role("link", name="ladder", exact=True).first.click()
        assert "missing_module" in page.inner_text("#updates")
        lines = page.locator("#trail .chart .series").all()
        assert [len(line.get_attribute("d").split()) for line in lines] == [8, 8]
        assert page.locator("#trail .mark").all_text_contents() == ["one"]


def test_a_remark_stands_below_the_names_of_a_final(page):
    bots = [write_bot(f"a-team-with-a-long-name-{n}.py", top=f"# {n}") for n in range(4)]
    arena("league", *bots, "--format", "knockout", "--name", "cup", *short_games(2))
    arena("report", "cup", "--html", "cup.html")
    page.goto(Path("cup.html").absolute().as_uri())
    assert page.inner_text("#facts").startswith("Final")
    name, remark = (page.locator(one).last.bounding_box() for one in (".tie p", ".tie em"))
    assert remark["y"] >= name["y"] + name["height"] - 1


def test_a_page_opens_at_the_turn_asked_for(page):
    arena("replay", GOLDEN, "--turn", 2, "--html", "game.html")
    page.goto(Path("game.html").absolute().as_uri())
    assert page.inner_text(".turn-link").startswith("Turn 2 of")
    refused("replay", GOLDEN, "--turn", 99_999, "--html", "none.html")
    assert not Path("none.html").exists()


def test_long_advice_to_do_nothing_is_whole_and_marked(page, tmp_path):
    review = review_game("g", random_replay(1), greedy())
    first = replace(review.turns[0], loss=0.5, better=(End(),), better_text="Stay put. " * 30)
    review.turns[0], file = first, tmp_path / "game.html"
    file.write_text(replay_page(review.replay, review=review), encoding="utf-8")
    page.goto(file.as_uri())
    actor = first.before.actor
    assert page.get_attribute(".square.move", "data-square") == f"{actor.x},{actor.y}"
    assert page.eval_on_selector(".told", "one => one.scrollHeight <= one.clientHeight")


def test_an_error_is_told_once():
    replay = random_replay(1)
    replay.record.faults = [Fault("left", "crash", "result", 0, "KeyError: 7", "at\nKeyError: 7\n")]
    [[told, output]] = viewer_data(replay)["faults"]
    assert told.endswith("KeyError: 7")
    assert output == "at"


PLACES = """() => [...document.querySelectorAll(".controls button, .verdict button, [type=range]")]
  .map((one) => one.getBoundingClientRect()).map(({ x, y }) => [x, Math.round(y + scrollY)])"""


@pytest.mark.parametrize("width", [320, 1280])
def test_the_viewers_buttons_and_sliders_stand_still_from_turn_to_turn(page, width):
    arena("match", "tactician", "random", "--rules", "tactics", "--games", 2, "--seed", 1)
    with Store.from_environment() as store:
        review = review_game("g", load_replay(store, "match-1/0"), greedy())
    file = Path(write("game.html", replay_page(review.replay, review=review))).absolute()
    page.set_viewport_size({"width": width, "height": 700})
    page.goto(file.as_uri())
    first = page.evaluate(PLACES)
    assert len(first) == 9
    for turn in range(1, review.replay.record.turns + 1):
        page.evaluate(f"location.hash = 'turn={turn}'")
        page.get_by_text(f"Turn {turn} of").wait_for()
        assert page.evaluate(PLACES) == first, turn
