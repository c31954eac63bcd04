import json
import shlex
import signal
import sys
import urllib.error
import urllib.request
from itertools import product
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect

from harness import (
    alive,
    arena,
    arena_json,
    eventually,
    in_this_folder,
    refused,
    start_arena,
    write,
    write_bot,
)
from playing import begin, call, click, fight, order, phase, reach, small_rules
from servers import playing

HOSTILE = "</script><img src=x onerror=alert(1)>"


def start_with_a_fighter(page, url, clock="wait"):
    page.goto(url)
    page.select_option("[name=clock]", clock)
    for _ in range(page.locator("#lineup button").count() - 1):
        page.locator("#lineup button").last.click()
    page.click("#start")
    phase(page, "place")
    click(page, 2, 0)
    expect(page.locator("#refusal")).to_contain_text("marked squares")
    click(page, 0, 0)
    page.click("#end")


def test_a_whole_game_against_random(page):
    page.emulate_media(reduced_motion="reduce")
    with playing("random", "--seed", 1, *small_rules()) as url:
        start_with_a_fighter(page, url)
        phase(page, "turn")
        before = call(url, "state")["state"]
        click(page, 0, 0)
        expect(page.locator("#refusal")).to_contain_text("it already stands there")
        expect(page.locator("#refusal")).to_contain_text("L0 (fighter on [0, 0]) cannot")
        page.reload()
        phase(page, "turn")
        assert call(url, "state")["state"] == before
        expect(page.locator("#preview")).to_contain_text("20–21")
        while phase(page, "turn", "over") == "turn":
            view = call(url, "state")
            if view["attacks"]:
                page.keyboard.press("a")
                click(page, *view["attacks"][0]["square"])
            else:
                page.click("#end")
            asking = f'#table[data-phase="turn"][data-prompt="{view["prompt"]}"]'
            expect(page.locator(asking)).to_have_count(0)
        expect(page.locator("#headline")).to_have_text("You win")
        page.click("#replay")
        expect(page.locator("main")).to_contain_text("random")
    arena("replay", "play-1/0", "--verify")
    assert [(run["kind"], run["games"]) for run in arena_json("runs")["runs"]] == [("play", 1)]
    assert "person (left) wins by annihilation" in arena("show", "play-1").stdout
    assert arena_json("games", "play-1", "--bot", "person", "--outcome", "win")["total"] == 1
    assert "play-1/0,person,random,left" in arena("export", "play-1").stdout
    assert "1 game." in arena("delete", "play-1").stdout


def test_a_forfeit_is_shown_and_hostile_text_stays_text(page):
    act = f"print('early\\n' * 99, {HOSTILE!r}, flush=True)\nos._exit(3)\n"
    bot = write_bot("bot.py", act)
    Path(bot).write_text(Path(bot).read_text() + f"    name = {HOSTILE!r}\n")
    command = "cmd:" + shlex.join([sys.executable, "-m", "arena.sdk", bot])
    with playing(command, *small_rules()) as url:
        start_with_a_fighter(page, url)
        expect(page.locator("option").first).to_have_text(HOSTILE)
        eventually(lambda: page.keyboard.press("e") or page.locator("#faults pre").count())
        expect(page.locator("#faults p")).to_contain_text(f"{HOSTILE} (right) in turn")
        expect(page.locator("#faults pre")).to_contain_text(HOSTILE)
        below = (
            "pre => [pre.scrollTop > 0, pre.scrollHeight - pre.scrollTop - pre.clientHeight < 2]"
        )
        assert page.locator("#faults pre").evaluate(below) == [True, True]
        assert page.locator("img").count() == 0
        page.goto("about:blank")
    assert [one["fault"] for one in arena_json("show", "play-1")["forfeits"]] == ["crash"]


def test_the_page_runs_and_pauses_the_active_clock(page):
    with playing("random", *small_rules()) as url:
        start_with_a_fighter(page, url, "active")
        phase(page, "turn")
        roster = page.inner_html("#roster")
        eventually(lambda: page.inner_html("#roster") != roster)
        page.keyboard.press("p")
        expect(page.locator("#headline")).to_have_text("Paused")
        ticks = call(url, "state")["ticks"]
        page.reload()
        expect(page.locator("#headline")).to_have_text("Paused")
        assert order(url, "end") == "The game is paused."
        assert call(url, "state")["ticks"] == ticks
        page.goto("about:blank")


def test_waiting_ticks_are_stored_and_the_game_can_be_debugged():
    bot = write_bot("bot.py", "print(state.tick, flush=True)\nreturn End()")
    with playing(bot, "--seed", 2, *small_rules()) as url:
        fight(url, active_clock=True, side="right")
        waited = 0
        while (view := reach(url, "turn", "over"))["phase"] == "turn":
            assert view["ticks"] == 0
            order(url, "shown")
            eventually(lambda: call(url, "state")["ticks"] > 1)
            order(url, "pause")
            waited += call(url, "state")["ticks"]
            order(url, "resume")
            aim = ("attack", *view["attacks"][0]["square"]) if view["attacks"] else ("end",)
            assert order(url, *aim) is None
        events = call(url, "state?game=1")["events"]
    assert sum(one["ticks"] for one in events if one["type"] == "waited") >= waited > 0
    arena("replay", "play-1/0", "--verify")
    actors = [one["unit"] for one in events if one["type"] == "began"]
    last = max(turn for turn, unit in enumerate(actors) if unit == 0)
    assert 1 in actors[:last]
    found = arena_json("debug", "play-1/0", bot, "--turn", last)
    began = [place for place, one in enumerate(events) if one["type"] == "began"][last]
    assert int(found["output"]) == sum(one.get("ticks", 0) for one in events[: began + 1])
    assert found["overruled"] == []


def test_bad_requests_change_nothing():
    with playing("random") as url:
        assert "no bot number -1" in begin(url, bot=-1)
        assert "unknown class 'wizard'" in begin(url, lineup=["wizard"])
        with pytest.raises(urllib.error.HTTPError, match="400") as caught:
            begin(url, bot="./other.py")
        caught.value.close()
        assert order(url, "end") == "Wait for your turn."
        fight(url)
        assert "going on" in begin(url)
        view = reach(url, "turn")
        assert "off the 6×6 board" in order(url, "move", 99, 0)
        assert call(url, "order", {"type": "end", "prompt": view["prompt"] - 1})["refusal"]
        assert call(url, "state")["state"] == view["state"]


def test_ctrl_c_ends_a_bot_that_never_answers():
    bot = write_bot("bot.py", "open('thinking', 'w').close()\ntime.sleep(600)", in_this_folder())
    with start_arena("play", bot, "--turn-ms", 0) as server:
        try:
            url = server.stdout.readline().split()[-1]
            fight(url)
            eventually(lambda: order(url, "end") and Path("thinking").exists())
            started = psutil.Process(server.pid).children(recursive=True)
        finally:
            server.send_signal(signal.SIGINT)
        assert server.communicate()[1].strip() == "Interrupted."
    assert started
    assert not any(map(alive, started))


def test_a_broken_bot_is_refused_before_the_address_is_printed():
    assert "could not start" in refused("play", "random", write("bot.py", "raise ValueError"))


MAGIC = """
map = ["..T.", "#..."]
deploy_columns = 1
attack_jitter = 0
start_bar = [0, 0]
classic_classes = false
[classes.mage]
hp = 500
attack = 60
defense = 0
range = 3
area = 0
speed = 40
move = 2
luck = 30
mp = 4
abilities = ["fire", "rage"]
[abilities.fire]
cost = 1
range = 4
area = 1
on = "enemies"
power = 120
[abilities.rage]
cost = 2
range = 0
area = 0
on = "friends"
attack = 60
turns = 9
"""


def test_casting_by_mouse_keyboard_and_touch(chromium, page):
    def next_turn(mp):
        expect(page.locator(".left .mana")).to_have_text(f"MP {mp}/4")
        view = reach(url, "turn")
        assert order(url, "end") is None
        eventually(lambda: reach(url, "turn")["prompt"] > view["prompt"])
        prompt = call(url, "state")["prompt"]
        expect(page.locator("#table")).to_have_attribute("data-prompt", str(prompt))

    act = "return [Move(2, 0), End()] if state.actor.x == 3 else End()"
    bot = write_bot("bot.py", act + "\n")
    Path(bot).write_text(Path(bot).read_text() + "    def place(self, _): return [(3, 0)]\n")
    page.emulate_media(reduced_motion="reduce")
    with playing(bot, "--seed", 1, "--rules", write("magic.toml", MAGIC)) as url:
        page.goto(url)
        expect(page.locator("#classes")).to_contain_text("Luck30%MP4firerage")
        page.click("#start")
        phase(page, "place")
        page.click('#board [data-square="0,1"]', force=True)
        expect(page.locator("#refusal")).to_contain_text("impassable wall")
        page.click('#board [data-square="0,0"]', force=True)
        page.click("#end")
        phase(page, "turn")
        page.keyboard.press("3")
        page.keyboard.press("Enter")
        expect(page.locator("#refusal")).to_have_text("L0 mage has no ability on that key.")
        page.keyboard.press("2")
        expect(page.locator("#preview")).to_have_text("L0 mage would get +60 attack for 9 turns")
        page.get_by_role("application").press("Enter")
        next_turn(2)
        expect(page.locator("#preview")).to_contain_text("100 of 500 HP (30% for a critical 200)")
        expect(page.get_by_role("button", name="rage")).to_be_enabled()
        page.get_by_role("button", name="fire").click()
        page.click('#board [data-square="0,0"]', force=True)
        expect(page.locator("#refusal")).to_contain_text("must have a target")
        page.hover('#board [data-square="1,0"]', force=True)
        expect(page.locator("#board .area")).to_have_count(4)
        page.click('#board [data-square="1,0"]', force=True)
        next_turn(1)
        expect(page.get_by_role("button", name="rage")).to_be_disabled()
        page.keyboard.press("2")
        expect(page.locator("#refusal")).to_have_text("L0 mage has 1 MP, and rage costs 2.")
        with chromium.new_context(has_touch=True) as context:
            phone = context.new_page()
            phone.goto(url)
            phone.get_by_role("button", name="fire").tap()
            phone.tap('#board [data-square="2,0"]', force=True)
            expect(phone.locator("#hint")).to_have_text("Tap again to cast fire.")
            expect(phone.locator("#preview")).to_have_text("R1 mage would lose 100 of 400 HP")
            phone.tap('#board [data-square="2,0"]', force=True)
            expect(phone.locator('[data-unit="1"]')).to_have_attribute("data-hp", "300")
        page.goto("about:blank")


SLOW = """
[abilities.slow]
cost = 1
range = 9
area = 0
on = "enemies"
bar = -60
[abilities.rush]
cost = 1
range = 0
area = 0
on = "friends"
bar = 500
"""


def test_the_preview_of_a_bar_follows_the_active_clock(page):
    """The bot's bar is 1 as the turn begins, and gains 50 a second."""
    text = MAGIC.replace('"fire", "rage"', '"slow", "rush"').replace("speed = 40", "speed = 1")
    rules = write("slow.toml", "bar_full = 1\nrefill = [[0, 0], [0, 0], [0, 0]]" + text + SLOW)
    page.emulate_media(reduced_motion="reduce")
    with playing(write_bot("bot.py"), "--seed", 1, "--rules", rules) as url:
        fight(url, lineup=["mage"], active_clock=True)
        page.goto(url)
        phase(page, "turn")
        page.keyboard.press("2")
        expect(page.locator("#preview")).to_have_text("L0 mage would get nothing")
        page.keyboard.press("1")
        expect(page.locator("#preview")).to_have_text("R1 mage would get -60 bar")
        page.goto("about:blank")


DARK = MAGIC.replace(
    '["..T.", "#..."]', '["...T..", "...T..", "...T.."]\nfog = true\nturn_limit = 6'
)
DARK = DARK.replace("range = 3", "range = 3\nsight = 9").replace("move = 2", "move = 4")
SNEAK = """
way = json.load(open("way.json"))
self.note = f"secret {way}"
print(self.note, flush=True)
x, y = way[1 + (state.actor.square == tuple(way[1]))]
return [Move(x, y), End()]
"""


def all_that_is_sent(url, way, seed):
    """To a person on the right, who tries every square that is no legal move and then waits."""

    def note(view):
        counters = "game", "prompt", "version", "stored", "replay"
        view = call(url, f"state?game={view['game']}")
        return {key: value for key, value in view.items() if key not in counters}

    write("way.json", json.dumps(way))
    assert begin(url, lineup=["mage"], side="right") is None
    placing = [note(reach(url, "place")), order(url, "place", 5, 1), note(reach(url, "place"))]
    assert order(url, "end") is None
    sent = []
    while (view := reach(url, "turn", "over"))["phase"] == "turn":
        for kind, x, y in product(("move", "attack", "cast"), range(4), range(3)):
            if kind != "move" or [x, y] not in view["moves"]:
                tried = {"type": kind, "x": x, "y": y, "ability": "fire", "prompt": view["prompt"]}
                sent.append(call(url, "order", tried)["refusal"])
                assert sent[-1]
        with pytest.raises(urllib.error.HTTPError, match="404") as caught:
            call(url, f"replay/{view['game'] - 1}")
        caught.value.close()
        sent.append(note(view))
        assert order(url, "end") is None
    sent.append(note(view))
    with urllib.request.urlopen(url) as lobby:
        everything = json.dumps([placing, sent]) + lobby.read().decode()
    assert "secret" not in everything
    assert str(seed) not in everything
    with urllib.request.urlopen(url + view["replay"][1:]) as replay:
        assert f"secret {way}" in replay.read().decode()
    return placing, sent


def test_under_fog_a_person_is_sent_nothing_that_depends_on_the_unseen():
    bot, seed = write_bot("bot.py", SNEAK, in_this_folder() + "import json"), 918273645
    placing = '    def place(self, _): return [tuple(json.load(open("way.json"))[0])]\n'
    Path(bot).write_text(Path(bot).read_text() + placing)
    ways = [[0, 0], [2, 1], [2, 0]], [[0, 0], [0, 2], [1, 1]], [[0, 2], [0, 0], [1, 1]]
    with playing(bot, "--seed", seed, "--rules", write("dark.toml", DARK)) as url:
        near, far, placed_elsewhere = (all_that_is_sent(url, way, seed) for way in ways)
    assert near == far
    assert near[0] == placed_elsewhere[0]
    assert near[1] != placed_elsewhere[1]  # the opening squares are public
    last = near[1][-1]
    assert last["log"][0]["text"] == "L0 mage moves unseen."
    assert [(u["x"], u["y"]) for u in last["state"]["units"] if u.get("hidden")] == [(0, 0)]
    assert any("unseen by its side" in one for one in near[1])
