"""For the tests of `arena play`: its requests, and its page."""

import json
import urllib.request

from playwright.sync_api import expect

from harness import eventually, write

expect.set_options(timeout=60_000)


def small_rules():
    """The person's unit is always within a move of an attack, and soon someone falls."""
    text = "width = 3\nheight = 2\ndeploy_columns = 1\n[classes.fighter]\nhp = 60\nrange = 3\n"
    return "--rules", write("small.toml", text)


def call(url, path, body=None):
    data = body and json.dumps(body).encode()
    request = urllib.request.Request(url + path, data, {"Origin": url.rstrip("/")})
    with urllib.request.urlopen(request) as response:
        return json.load(response)


def reach(url, *phases):
    return eventually(lambda: (view := call(url, "state"))["phase"] in phases and view)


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


def click(page, x, y):
    page.locator(f'#board [data-square="{x},{y}"]').click(force=True)


def phase(page, *names):
    table = page.locator(", ".join(f'#table[data-phase="{name}"]' for name in names))
    return table.get_attribute("data-phase")
