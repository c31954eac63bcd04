"""The page of `arena play` stands still under a finger, and shows an ending at once."""

import signal
from pathlib import Path

import pytest
from playwright.sync_api import expect

from browser import own_page
from harness import arena_json, eventually, in_this_folder, start_arena, write, write_bot
from playing import (
    ROWS,
    begin,
    call,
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

LONG = "a_class_whose_name_is_as_long_as_it_gets"
BLAST = f"""mp = 9
abilities = ["{LONG}"]
[abilities.{LONG}]
cost = 1
range = 9
area = 1
on = "enemies"
power = 9
bar = -9
speed = -1
turns = 2
"""
WATCH_PLACES = """() => {
  const places = (window.places = {});
  const note = () => {
    for (const id of ["board", "leave", "move", "attack", "end", "pause"]) {
      const { x, y, width, height } = document.getElementById(id).getBoundingClientRect();
      (places[id] ??= new Set()).add([x, y + scrollY, width, height].map(Math.round).join());
    }
  };
  const everything = { subtree: true, childList: true, attributes: true, characterData: true };
  new MutationObserver(note).observe(document.body, everything);
}"""


@pytest.mark.parametrize("width", [320, 375, 1280])
def test_neither_the_board_nor_a_button_moves_during_a_fight(chromium, width):
    def tap(x, y):
        page.tap(f'#board [data-square="{x},{y}"]', force=True)

    words = rows()
    write("rows.toml", ROWS + BLAST + ROWS[ROWS.index("[classes") :].replace("gunner", LONG))
    screen = {"has_touch": True, "viewport": {"width": width, "height": 700}}
    with playing(*words) as url, own_page(chromium, reduced_motion="reduce", **screen) as page:
        view = line_up(url, lineup=["gunner", LONG, "gunner"], active_clock=True)
        page.goto(url)
        phase(page, "turn")
        page.evaluate(WATCH_PLACES)
        tap(0, 0)
        expect(page.locator("#refusal")).to_contain_text("stands there")
        page.tap("#pause")
        expect(page.locator("#headline")).to_have_text("Paused")
        page.keyboard.press("p")
        tap(2, 1)
        view = next_prompt(page, url, view)
        page.tap("#casts button")
        tap(4, 1)
        expect(page.locator("#hint")).to_contain_text("Tap again")
        tap(4, 1)
        expect(page.locator("#headline")).to_have_text(f"Your turn: L1 {LONG}")
        places = page.evaluate("Object.entries(places).map(([id, seen]) => [id, [...seen]])")
        assert len(places) == 6
        assert [(name, seen) for name, seen in places if len(seen) > 1] == []


def test_a_double_click_pauses_once_and_a_new_game_shows_the_whole_board(page):
    with playing(*rows()) as url:
        line_up(url, active_clock=True)
        page.goto(url)
        phase(page, "turn")
        page.dblclick("#pause")
        page.keyboard.press("+")
        expect(page.locator(".board-pane.zoomed")).to_have_count(1)
        expect(page.locator("#sending")).to_have_attribute("hidden", "")
        assert call(url, "state")["paused"]

        assert order(url, "leave") is None
        expect(page.locator("#lobby")).to_be_visible()
        assert begin(url, lineup=["gunner"]) is None
        phase(page, "place")
        expect(page.locator(".board-pane.zoomed")).to_have_count(0)
        expect(page.get_by_label("Zoom out")).to_have_attribute("aria-disabled", "true")
        page.goto("about:blank")


def slow_to_finish():
    bot = Path(write_bot("bot.py", top=in_this_folder()))
    wait = "while not os.path.exists('go'): time.sleep(0.01)"
    bot.write_text(f"{bot.read_text()}    def finish(self, *_):\n        {wait}\n")
    return str(bot)


def win(url, side):
    fight(url, side=side)

    def attack():
        view = call(url, "state")
        if view["phase"] == "turn":
            order(url, "attack", *view["attacks"][0]["square"])
            if call(url, "state")["state"]["turn"] == view["state"]["turn"]:
                order(url, "end")
        return view["phase"] == "over"

    eventually(attack)


@pytest.mark.parametrize("side", ["left", "right"])
def test_the_ending_shows_while_the_bot_is_still_finishing(page, side):
    with playing(slow_to_finish(), *small_rules()) as url:
        page.goto(url)
        win(url, side)
        assert "replay" not in call(url, "state")
        expect(page.locator("#headline")).to_have_text("You win")
        write("go", "")
        expect(page.locator("#replay")).to_have_text("Watch the replay of play-1/0")
        page.goto("about:blank")


def test_a_game_is_stored_though_the_next_one_begins_before_its_bot_has_finished():
    with playing(slow_to_finish(), *small_rules()) as url:
        win(url, "left")
        assert order(url, "leave") is None
        assert "notice" not in call(url, "state")
        assert begin(url) is None
        write("go", "")
        assert reach(url, "place")["game"] == 2
    assert [run["games"] for run in arena_json("runs")["runs"]] == [1]


def test_a_game_whose_ending_was_shown_is_stored_after_ctrl_c():
    with start_arena("play", slow_to_finish(), *small_rules()) as server:
        try:
            win(server.stdout.readline().split()[-1], "right")
        finally:
            server.send_signal(signal.SIGINT)
        assert server.communicate()[1].strip() == "Interrupted."
    assert [run["games"] for run in arena_json("runs")["runs"]] == [1]
