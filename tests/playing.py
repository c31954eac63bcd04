"""For the tests of `arena play`: its requests, and its page."""

import json
import urllib.request
from pathlib import Path

from playwright.sync_api import expect

from harness import eventually, write, write_bot

expect.set_options(timeout=60_000)


def small_rules():
    """The person's unit is always within a move of an attack, and soon someone falls."""
    text = "width = 3\nheight = 2\ndeploy_columns = 1\n[classes.fighter]\nhp = 60\nrange = 3\n"
    return "--rules", write("small.toml", text)


# The person's units take turn after turn, as the bot's start with the same bar and come second.
ROWS = """
width = 5
height = 3
deploy_columns = 1
start_bar = [0, 0]
classic_classes = false
[classes.gunner]
hp = 900
attack = 20
defense = 0
range = 3
area = 1
speed = 10
move = 2
"""


def rows():
    bot = Path(write_bot("bot.py"))
    bot.write_text(bot.read_text() + "    def place(self, _): return [(4, 0), (4, 2), (4, 1)]\n")
    return str(bot), "--seed", 1, "--rules", write("rows.toml", ROWS)


def call(url, path, body=None):
    data = body and json.dumps(body).encode()
    request = urllib.request.Request(url + path, data, {"Origin": url.rstrip("/")})
    with urllib.request.urlopen(request) as response:
        return json.load(response)


def reach(url, *phases):
    """The view in one of those phases. A game that is over is also stored by then."""

    def reached(view):
        return view["phase"] in phases and (view["phase"] != "over" or "replay" in view) and view

    return eventually(lambda: reached(call(url, "state")))


def order(url, kind, x=0, y=0):
    prompt = call(url, "state")["prompt"]
    return call(url, "order", {"type": kind, "x": x, "y": y, "prompt": prompt})["refusal"]


def begin(url, **changes):
    challenge = {"bot": 0, "side": "left", "lineup": ["fighter"], "active_clock": False}
    return call(url, "begin", challenge | changes)["refusal"]


def fight(url, **changes):
    assert begin(url, **changes) is None
    order(url, "place", *reach(url, "place")["deploy"][0])
    assert order(url, "end") is None


def line_up(url, **changes):
    """Begins a game of `rows`, and gives the view at the turn of L0, which is on [0, 1]."""
    assert begin(url, **{"lineup": ["gunner"] * 3} | changes) is None
    reach(url, "place")
    for y in (1, 0, 2):
        order(url, "place", 0, y)
    order(url, "end")
    return reach(url, "turn")


def next_prompt(page, url, before):
    """The view once the server has asked again, and the page shows that."""
    view = eventually(lambda: (now := reach(url, "turn"))["prompt"] > before["prompt"] and now)
    page.wait_for_selector(f'#table[data-phase="turn"][data-prompt="{view["prompt"]}"]')
    return view


def click(page, x, y):
    page.locator(f'#board [data-square="{x},{y}"]').click(force=True)


def phase(page, *names):
    table = page.locator(", ".join(f'#table[data-phase="{name}"]' for name in names))
    return table.get_attribute("data-phase")
