"""The viewer as a person uses it: zoom, picking, keys, a long log, and a replay that was edited."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from PIL import Image, ImageColor, ImageSequence
from playwright.sync_api import expect

from arena.game import CLASSIC, End, Game, Outcome, random_setup
from arena.replay.file import read_replay
from arena.replay.record import Fault, GameRecord, Player, Replay
from arena.runs.audience import redacted
from arena.setups.suite import find_rules
from arena.store.games import load_replay
from arena.web.gif import art
from arena.web.gif.animation import write_gif
from arena.web.notebook import notebook_html
from arena.web.viewer import replay_page, viewer_data
from harness import ROOT, arena

GOLDEN = ROOT / "tests/data/replay-1.json"
LARGE = replace(CLASSIC, width=32, height=32, turn_limit=6)
PHONE = {"width": 390, "height": 844}
SMALLEST_LABEL = """() => Math.min(...[...document.querySelectorAll(".unit :is(.tag, .number)")]
    .filter((one) => one.getBoundingClientRect().width)
    .map((one) => parseFloat(getComputedStyle(one).fontSize) * one.getScreenCTM().a))"""
IN_SIGHT = """(one) => {
    const [a, b] = [one, one.closest(".board-pane")].map((node) => node.getBoundingClientRect());
    return a.left >= b.left && a.right <= b.right && a.top >= b.top && a.bottom <= b.bottom;
}"""


def idle_game(rules, size=8):
    setup = random_setup(rules, 1, size=size)
    game = Game(rules, setup, 1)
    while not game.outcome:
        game.play(End())
    record = GameRecord(rules, setup, 1, game.events, game.outcome, game.state.turn)
    return Replay({side: Player(side) for side in ("left", "right")}, record)


def watch(page, replay):
    file = Path(f"{len(list(Path().glob('*.html')))}.html").absolute()
    file.write_text(replay_page(replay), encoding="utf-8")
    page.goto(file.as_uri())


def square(page, x, y):
    return page.locator(f'[data-square="{x},{y}"]')


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def width(page):
    return page.locator(".board").bounding_box()["width"]


def test_a_large_board_zooms_and_pans_by_button_key_and_mouse(page):
    watch(page, replay := idle_game(LARGE))
    whole, about = width(page), page.locator(".picked-about")
    team = replay.record.setup.right
    x, y = team.squares[0]
    square(page, x, y).click(force=True)
    who = f"R8 {team.lineup[0]} · HP {LARGE.classes[team.lineup[0]].hp}"
    page.get_by_label("Zoom in").click()
    page.keyboard.press("+")
    expect(about).to_contain_text(who)
    assert width(page) == pytest.approx(4 * whole, abs=1)
    assert square(page, x, y).evaluate(IN_SIGHT)

    start, before = middle(page.locator(".board-pane")), middle(square(page, x, y))
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(start[0] + 150, start[1], steps=3)
    page.mouse.up()
    assert middle(square(page, x, y))[0] == pytest.approx(before[0] + 150, abs=2)
    assert page.get_attribute(".unit.picked", "data-unit") == "8", "a drag is no click"
    page.keyboard.press("Shift+ArrowLeft")
    assert middle(square(page, x, y))[0] > before[0] + 200
    expect(page.locator(".turn-link")).to_have_text("Turn 0 of 6")
    for turn in range(1, 6):
        page.keyboard.press("ArrowRight")
        expect(page.locator(".turn-link")).to_have_text(f"Turn {turn} of 6")
        assert page.locator(".unit.active .halo").evaluate(IN_SIGHT)

    page.get_by_role("application").press("ArrowLeft")
    expect(about).to_contain_text(f"[{x - 1}, {y}]")
    assert square(page, x - 1, y).evaluate(IN_SIGHT)
    expect(page.locator(".turn-link")).to_have_text("Turn 5 of 6")
    page.keyboard.press("0")
    assert width(page) == whole


def test_a_phone_reads_tags_and_takes_a_pinch_a_swipe_and_a_tap(chromium):
    with chromium.new_context(viewport=PHONE, has_touch=True, is_mobile=True) as context:
        page = context.new_page()
        for rules, least in (replace(find_rules("field"), turn_limit=2), 8.5), (LARGE, 7.5):
            watch(page, replay := idle_game(rules))
            page.wait_for_function(f"() => {least} < ({SMALLEST_LABEL})()")
            assert page.locator(".unit :is(.tag, .number):visible").count() == 16
        touch = context.new_cdp_session(page)

        def gesture(*moments):
            for number, fingers in enumerate([*moments, []]):
                kind = "touchEnd" if not fingers else "touchMove" if number else "touchStart"
                points = [{"x": x, "y": y} for x, y in fingers]
                touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

        whole, (x, y) = width(page), middle(square(page, 16, 16))
        gesture(*([(x - gap, y), (x + gap, y)] for gap in (30, 60, 90, 120)))
        page.wait_for_function(
            f"() => document.querySelector('.board').clientWidth > {3.9 * whole}"
        )
        assert middle(square(page, 16, 16)) == pytest.approx((x, y), abs=4)
        assert page.evaluate("[visualViewport.scale, document.body.scrollWidth]") == [1, 390]

        team = replay.record.setup.left
        square(page, *team.squares[3]).tap()
        expect(page.locator(".picked-about")).to_contain_text(f"L3 {team.lineup[3]}")
        gesture(*([(x - by, y)] for by in (0, 40, 80, 120)))
        page.wait_for_function("() => document.querySelector('.board-pane').scrollLeft > 80")
        assert page.get_attribute(".unit.picked", "data-unit") == "3"


def test_a_long_log_leads_to_its_end_and_space_plays_after_any_click(page):
    watch(page, idle_game(replace(CLASSIC, turn_limit=881, inactive_limit=1000), size=1))
    turn, focused = page.locator(".turn-link"), page.locator(".battle-log li:focus b")
    page.get_by_text("Show later turns (600 to the end)").click()
    expect(focused).to_have_text("600")
    expect(turn).to_have_text("Turn 0 of 881")
    assert "after 881 turns" in page.locator(".battle-log li").last.inner_text()
    page.get_by_text("Show earlier turns (0 to 399)").click()
    for key, number in ("Enter", 399), ("ArrowDown", 400), ("PageUp", 390):
        page.keyboard.press(key)
        expect(turn).to_have_text(f"Turn {number} of 881")
        expect(focused).to_have_text(str(number))
    page.get_by_role("slider").press("Tab")
    expect(focused).to_have_text("390")

    toggle = page.locator(".controls .primary")
    for control in map(page.get_by_label, ("Start", "Back", "Zoom in")):
        control.click()
        for label in "Pause", "Play":
            page.keyboard.press("Space")
            expect(toggle).to_have_text(label)
    page.get_by_label("Step").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Space")
    expect(turn).to_have_text("Turn 881 of 881")  # a button that Tab reached keeps Space


def test_output_opens_at_its_last_line(page):
    replay, output = read_replay(GOLDEN), "thinking\n" * 200 + "ValueError: no\n"
    replay.record.faults = [Fault("left", "crash", "result", replay.record.turns, "died", output)]
    replay.record.output = {"left": output}
    watch(page, replay)
    page.click("summary")
    hidden = """(pre) => {
        const text = new Range();
        text.selectNodeContents(pre);
        const [all, box] = [text, pre].map((one) => one.getBoundingClientRect());
        return [box.top - all.top > 1000, all.bottom - box.bottom > 1];
    }"""
    assert [pre.evaluate(hidden) for pre in page.locator("pre").all()] == [[True, False]] * 2


def has_warning(gif):
    with Image.open(gif) as picture:
        edges = {one.convert("RGB").getpixel((1, 50)) for one in ImageSequence.Iterator(picture)}
    [edge] = edges
    return edge == ImageColor.getrgb(art.HIT)


def test_a_page_or_gif_of_an_edited_replay_warns(page):
    content = json.loads(GOLDEN.read_text(encoding="utf-8"))
    content["outcome"]["winner"] = {"left": "right", "right": "left"}[content["outcome"]["winner"]]
    Path("edited.json").write_text(json.dumps(content), encoding="utf-8")
    arena("replay", "edited.json", "--html", "edited.html", "--gif", "edited.gif")
    page.goto(Path("edited.html").absolute().as_uri() + "#turn=999")
    assert "but the rules give a win for" in page.get_by_role("alert").inner_text()
    assert page.inner_text(".caption").startswith("Not verified")
    assert has_warning("edited.gif")

    watch(page, honest := read_replay(GOLDEN))
    write_gif(honest, Path("honest.gif"))
    assert not page.get_by_role("alert").count()
    assert not has_warning("honest.gif")


def test_a_notebook_warns_of_a_false_result_but_not_of_a_game_in_progress():
    replay = idle_game(LARGE)
    del replay.record.events[3:]
    for outcome, warns in (None, False), (Outcome("left", "annihilation"), True):
        replay.record.outcome = outcome
        assert ("the game is not over and no fault ends it" in notebook_html(replay)) == warns


@pytest.mark.bots_in_process
def test_a_stored_game_shows_its_number_and_setup_unless_it_is_redacted(page, store):
    arena("match", "offensive", "random", "--games", 2, "--jobs", 1, "--name", "duel")
    replay = load_replay(store, "duel/1")
    replay.record.setup = replace(replay.record.setup, name="<b>final</b>")
    watch(page, replay)
    assert page.inner_text(".about").startswith("Game duel/1 · Setup <b>final</b> · ")
    assert viewer_data(replay)["setup"] == "<b>final</b>"
    public = viewer_data(redacted(replay.record, {"left": "a", "right": "b"}))
    assert not public.keys() & {"game", "setup", "departure"}
