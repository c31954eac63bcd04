"""A person's game is never lost, and no input does what was not meant."""

import time
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
from playwright.sync_api import expect

from arena.service import play
from browser import own_page
from harness import alive, arena_json, eventually, in_this_folder, start_arena, write, write_bot
from playing import (
    begin,
    call,
    click,
    fight,
    line_up,
    next_prompt,
    order,
    phase,
    reach,
    rows,
    small_rules,
)
from servers import playing


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def press_twice(page, key):
    """With the times of a quick double press, though the game has moved on in between."""
    session = page.context.new_cdp_session(page)
    when = page.evaluate("Date.now()") / 1000

    def once(delay):
        for kind in ("keyDown", "keyUp"):
            event = {"type": kind, "key": key, "timestamp": when + delay}
            session.send("Input.dispatchKeyEvent", event)

    once(0)
    phase(page, "turn")
    expect(page.locator("#end")).to_be_enabled()
    once(0.2)


def test_a_game_outlasts_a_dialog_a_suspension_a_lost_connection_and_a_closed_tab(
    chromium, monkeypatch
):
    hours = []  # which pass for the server without a wait
    for module in play, play.clock:
        monkeypatch.setattr(module, "monotonic", lambda: time.monotonic() + 3600 * sum(hours))

    def pass_an_hour():
        hours.append(1)
        view = call(url, "state")
        assert view["phase"] == "turn"
        assert view["ticks"] < 50 * 1800

    with playing("random", *small_rules()) as url, own_page(chromium) as page:
        fight(url, active_clock=True)
        before = reach(url, "turn")
        page.goto(url)
        eventually(lambda: call(url, "state")["ticks"])

        page.click("#leave")
        eventually(lambda: call(url, "state")["paused"])
        pass_an_hour()
        press(page, "e", "Enter")  # the dialog opens on Cancel
        eventually(lambda: call(url, "state")["running"])

        session = page.context.new_cdp_session(page)
        session.send("Debugger.enable")
        suspensions = []
        session.on("Debugger.paused", lambda event: suspensions.append(event))
        session.send("Debugger.pause")
        eventually(lambda: page.wait_for_timeout(10) or suspensions)
        pass_an_hour()
        session.send("Debugger.disable")

        page.context.set_offline(True)
        page.click("#end")
        expect(page.locator("#notice")).to_contain_text("A game waits for you")
        pass_an_hour()
        page.context.set_offline(False)
        expect(page.locator("#notice")).to_be_hidden()
        expect(page.locator("#undelivered")).to_contain_text("End turn may not have arrived")

        page.evaluate("""() => {
          Object.defineProperty(document, "hidden", { value: true });
          document.dispatchEvent(new Event("visibilitychange"));
        }""")
        eventually(lambda: call(url, "state")["paused"])
        page.goto("about:blank")
        pass_an_hour()
        page.goto(url)
        expect(page.locator("#headline")).to_have_text("Paused")
        assert call(url, "state")["prompt"] == before["prompt"]
        page.click("#pause")
        page.click("#end")
        next_prompt(page, url, before)


def test_doubled_and_impossible_inputs_cost_nothing(page):
    def explained(text):
        expect(page.locator("#refusal")).to_have_text(text)

    with playing(*rows()) as url:
        page.goto(url)
        for _ in range(2):
            page.click("#classes button")
        page.dblclick("#start")
        phase(page, "place")
        press(page, "Enter", "ArrowDown", "Enter")  # with no Tab first
        page.dblclick('#board [data-square="0,2"]', force=True)
        expect(page.locator("#headline")).to_have_text("Ready to fight")
        press_twice(page, "e")
        press(page, "p")
        explained("There is no need to pause: time waits while you think.")
        click(page, 0, 1)
        explained("L0 (gunner on [0, 0]) cannot move to [0, 1]: L1 stands there.")
        view = call(url, "state")
        assert view["state"]["turn"] == 0

        press(page, "ArrowRight", "ArrowUp", "Escape")
        page.dblclick('#board [data-square="1,0"]', force=True, delay=30)
        view = next_prompt(page, url, view)
        press(page, "m", "ArrowRight", "ArrowRight", "ArrowRight", "Enter")  # on an enemy
        explained("L0 gunner has already moved this turn.")
        assert call(url, "state")["prompt"] == view["prompt"]

        page.hover("#end")
        for clicks in (1, 2):
            page.mouse.down(click_count=clicks)
            page.mouse.up(click_count=clicks)
            expect(page.locator("#headline")).to_have_text("Your turn: L1 gunner")
            expect(page.locator("#end")).to_be_enabled()
        click(page, 0, 2)
        explained("L1 (gunner on [0, 1]) cannot move to [0, 2]: L2 stands there.")
        page.goto("about:blank")


PAUSE_IN_THE_ANIMATION = """() => new MutationObserver((_, observer) => {
  if (document.getElementById("table").dataset.phase !== "thinking") return;
  observer.disconnect();
  document.dispatchEvent(new KeyboardEvent("keydown", { key: "p" }));
}).observe(document.getElementById("table"), { attributes: true })"""


def test_an_attack_out_of_reach_does_not_become_a_move_and_a_pause_is_never_missed(page):
    act = "while not os.path.exists('go'): time.sleep(0.01)\nreturn End()"
    with playing(write_bot("bot.py", act, in_this_folder()), "--seed", 1, "--turn-ms", 0) as url:
        write("go", "")
        fight(url, active_clock=True)
        view = reach(url, "turn")
        Path("go").unlink()
        page.goto(url)
        phase(page, "turn")
        press(page, "a", "ArrowRight", "Enter")
        expect(page.locator("#refusal")).to_have_text("L0 fighter has no enemy in reach.")
        assert call(url, "state")["prompt"] == view["prompt"]

        page.evaluate(PAUSE_IN_THE_ANIMATION)
        press(page, "m", "Enter")
        view = next_prompt(page, url, view)
        expect(page.locator("#headline")).to_have_text("Paused")
        eventually(lambda: call(url, "state")["paused"])
        press(page, "Escape", "p")  # P again, so soon, would be half of a double press
        eventually(lambda: call(url, "state")["running"])

        assert order(url, "end") is None
        phase(page, "thinking")
        press(page, "Escape", "p")
        expect(page.locator("#headline")).to_have_text("Paused")
        eventually(lambda: call(url, "state")["paused"])
        write("go", "")
        next_prompt(page, url, view)
        assert [call(url, "state")[key] for key in ("running", "ticks")] == [False, 0]
        page.goto("about:blank")


def test_a_finger_previews_an_attack_and_leaves_no_trace(chromium):
    def tap(x, y):
        page.tap(f'#board [data-square="{x},{y}"]', force=True)

    phone = {"has_touch": True, "is_mobile": True, "viewport": {"width": 390, "height": 844}}
    with playing(*rows()) as url, own_page(chromium, **phone) as page:
        page.emulate_media(reduced_motion="reduce")
        view = line_up(url)
        assert order(url, "move", 2, 1) is None
        page.goto(url)
        view = next_prompt(page, url, view)
        listed = page.locator("#preview li")
        expect(listed).to_have_count(3)
        place = page.locator("#board").bounding_box()
        tap(4, 0)
        expect(page.locator("#hint")).to_have_text("Tap again to attack.")
        expect(listed).to_have_count(2)
        expect(page.locator("#board .area")).to_have_count(3)
        assert page.locator("#board").bounding_box()["y"] == place["y"]
        assert call(url, "state")["prompt"] == view["prompt"]
        tap(4, 0)
        view = next_prompt(page, url, view)
        assert [unit["hp"] < 900 for unit in view["state"]["units"][3:]] == [True, False, True]
        assert order(url, "move", 2, 0) is None
        next_prompt(page, url, view)
        expect(listed).to_have_count(3)
        assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_page_follows_a_restarted_server(chromium):
    with own_page(chromium) as page:
        with playing("random") as url:
            page.goto(url)
            expect(page.locator("#lobby")).to_be_visible()
            old = page.evaluate("JSON.parse(document.getElementById('data').textContent).server")
        expect(page.locator("#notice")).to_contain_text("does not answer")
        port = urlsplit(url).port
        with start_arena("play", "offensive", *small_rules(), "--port", port) as server:
            try:
                expect(page.locator("#notice")).to_contain_text("restarted")
                expect(page.locator("[name=bot]")).to_have_text("offensive")
                new_game = {"bot": 0, "side": "left", "lineup": ["fighter"], "active_clock": False}
                assert "restarted" in call(url, f"begin?server={old}", new_game)["refusal"]
                page.click("#start")
                phase(page, "place")
                expect(page.locator("#board [data-square]")).to_have_count(6)
            finally:
                server.terminate()


HANG = """
if os.path.exists('hang'):
    open('pid.new', 'w').write(str(os.getpid()))
    os.rename('pid.new', 'pid')
    time.sleep(600)
"""


@pytest.mark.parametrize("stage", ["starting", "thinking"])
def test_leaving_ends_a_busy_bot_at_once(page, stage):
    parts = {"top": in_this_folder() + (HANG if stage == "starting" else "")}
    parts |= {} if stage == "starting" else {"act": HANG}
    with playing(write_bot("bot.py", **parts), "--turn-ms", 0) as url:
        write("hang", "")
        if stage == "starting":
            begin(url)
        else:
            fight(url)
        eventually(lambda: order(url, "end") and Path("pid").exists())
        bot = psutil.Process(int(Path("pid").read_text()))
        page.goto(url)
        page.click("#leave")
        page.click("#quit")
        expect(page.locator("#notice")).to_contain_text("not stored")
        expect(page.locator("#start")).to_be_focused()
        Path("hang").unlink()
        assert begin(url) is None
        assert "earlier game" in call(url, "order", {"type": "leave", "game": 1})["refusal"]
        phase(page, "place")
        assert not alive(bot)
        page.goto("about:blank")
    assert arena_json("runs")["runs"] == []
