"""Each tour makes some of the arena's pages, with the longest names, and opens them in turn.

At each page it yields the name of its template, and a word for the state that it is in.
"""

import re
from pathlib import Path

from playwright.sync_api import expect

from arena.execution.context import Context
from arena.observer import Observer
from arena.store.database import Store
from browser import serving
from downloads import bot, zip_of
from harness import ROOT, arena, eventually, executor, short_games, write, write_bot
from hosted import hosting, make_ladder
from judges import install
from playing import begin, call, order, phase, reach
from servers import playing
from stopping import stop_league

# With nowhere to break, with many places, and of the widest letters.
NAMES = [
    "team_" + "abcdefghij" * 5 + "_0001",
    "the-quick-brown-fox-jumps-over-the-lazy-dog-again-and-again2",
    "WM" * 30,
    "Zoë_" + "0123456789" * 5 + "_three",
]
ATTACKING = """
self.note = "A note that is long, since its bot has much to say about this turn. " * 3
print("a line of output " * 12)
aims, moves = state.legal_attacks(), state.legal_moves()
if aims:
    return Attack(*aims[0])
near = lambda square: min(one.distance_to(square) for one in state.enemies)
return Move(*min(moves, key=near)) if moves else End()
"""
CRASHING = "raise ValueError('a_message_with_no_space_' * 8)"
SCRIPT = (ROOT / "bots/arena_bots/tactician.py").read_text(encoding="utf-8")


def long_named_bots(folder="bots"):
    acts = ATTACKING, "return End()", ATTACKING.replace("aims[0]", "aims[-1]"), CRASHING
    return [write_bot(f"{folder}/{name}.py", act) for name, act in zip(NAMES, acts, strict=True)]


def saved_pages(page, monkeypatch):
    def opened(*command, status=0):
        arena(*command, "--html", "page.html", status=status)
        page.goto("about:blank")
        page.goto(Path("page.html").absolute().as_uri())

    bots, few = long_named_bots(), ("--games", 4, "--seed", 1, "--jobs", 1)
    arena("league", *bots, "offensive", "--name", NAMES[0], *few, *short_games(30))
    opened("report", NAMES[0])
    yield "report.html", "league"
    page.locator(".heat td[title]").first.click()
    page.locator("ul.games a").first.click()
    page.wait_for_selector(".viewer")
    yield "report.html", "watching"
    opened("report", NAMES[0], "--bot", NAMES[1])
    yield "report.html", "feedback"
    opened("conditions", NAMES[0])
    yield "report.html", "conditions"
    arena("publish", NAMES[0], "site", "--title", NAMES[2], "--details")
    page.goto(Path("site/index.html").absolute().as_uri())
    yield "report.html", "published"
    page.get_by_role("link", name=NAMES[3]).first.click()
    page.wait_for_selector(".entrant")
    yield "report.html", "published entrant"
    for kind in ("knockout", "swiss"):
        arena("league", *bots[:3], "offensive", "ninja", "--format", kind, "--name", kind, *few)
        opened("report", kind)
        yield "report.html", kind
    arena("match", bots[0], bots[1], "--name", "match", "--rules", "fog", *few)
    opened("report", "match")
    yield "report.html", "match"
    opened("replay", "match/0", "--turn", 9, "--review")
    page.locator(".board .unit:not(.out)").first.click(force=True)
    yield "replay.html", "review"
    page.keyboard.press("End")
    yield "replay.html", "end"
    against = "--baseline", bots[0], "--opponent", "offensive", "--max-games", 400
    arena("regress", bots[1], *against, "--name", "gate", "--jobs", 1, "--fail-fast", status=1)
    opened("report", "gate")
    yield "report.html", "gate"
    for name in NAMES[:2]:
        write(f"copies/{name}.py", SCRIPT.replace("prey", name[:3]))
    opened("entries", "copies")
    yield "copies.html", "pair"


def served_pages(page, monkeypatch):
    long_named_bots("entries")
    arena("ladder", "sync", "entries", "--seed", 1, *short_games(8))
    arena("ladder", "add", "offensive")
    arena("ladder", "run", "--games", 40)
    many = [write_bot(f"more/{n:02}{NAMES[n % 4][2:]}.py") for n in range(41)]
    rules = short_games(4)
    few = "--games", 2, "--seed", 1, "--jobs", 1, *rules
    arena("league", *many[:8], "--name", NAMES[0], "--format", "knockout", "--extra-pairs", 1, *few)
    arena("league", *many[:40], "--gauntlet", many[40], "--name", "class", *few)
    with Store.from_environment() as store:
        context = Context(store, Observer(), executor.start)
        flags = {"games": 2, "seed": 1, "jobs": 1, "rules": rules[1], "name": "open"}
        stop_league(context, 2, many[:18], format="knockout", **flags)
    page.route(re.compile(r"/projector/game.*shown=1"), lambda _: None)  # the first game stays
    with serving("serve") as url:
        for template, state, path in [
            ("site_runs.html", "all", ""),
            ("report.html", "ladder", "run?name=ladder"),
            ("report.html", "class", "run?name=class"),
            ("site_games.html", "ladder", "games?run=ladder"),
            ("replay.html", "served", "game?id=ladder/0"),
            ("error.html", "no run", f"run?name={NAMES[2]}"),
            ("projector.html", "ladder", "projector?run=ladder"),
            ("projector.html", "class", "projector?run=class"),
            ("projector.html", "final", f"projector?run={NAMES[0]}"),
            ("projector.html", "first round", "projector?run=open"),
        ]:
            page.goto(url + path)
            if template == "projector.html":
                page.wait_for_selector("#game .result")
            yield template, state
        page.goto("about:blank")


def play_pages(page, monkeypatch):
    bot = write_bot(f"{NAMES[2]}.py", f"if state.turn > 8: {CRASHING}\n{ATTACKING}")
    with playing(bot, "--rules", "tactics", "--seed", 1) as url:
        page.goto(url)
        expect(page.locator("#lobby")).to_be_visible()
        yield "play.html", "lobby"
        assert begin(url, lineup=["mage", "healer", "mage"], active_clock=True) is None
        phase(page, "place")
        yield "play.html", "placing"
        for square in reach(url, "place")["deploy"][:3]:
            order(url, "place", *square)
        order(url, "end")
        phase(page, "turn")
        page.keyboard.press("1")
        yield "play.html", "turn"
        page.click("#leave")
        yield "play.html", "leaving"
        page.click("#stay")
        eventually(lambda: order(url, "end") and "replay" in call(url, "state"))
        expect(page.locator("#replay")).to_be_visible()
        yield "play.html", "over"
        page.goto("about:blank")


def hosted_pages(page, monkeypatch):
    def sign_in(token):
        page.goto(f"{host.url}enter#{token}")
        page.get_by_role("button", name="Sign in").click()
        page.get_by_role("button", name="Sign out").wait_for()

    def visit(path):
        page.goto(host.url + path)

    people = "name,email\n" + "".join(f"{name},{name[-50:]}@u.example\n" for name in NAMES[:3])
    *tokens, organiser = make_ladder(*short_games(12), people=people).values()
    arena("ladder", "add", "offensive")
    arena("ladder", "invite", "--join-code")
    monkeypatch.setenv("PYTHONPATH", install(Path.cwd())["PYTHONPATH"])
    # They dawdle, or the ladder would keep a core busy throughout.
    idle = "import time\n" + bot(1).replace("return", "time.sleep(0.05); return")
    with hosting("--judge", "greedy") as host:
        with host.client(tokens[0]) as first, host.client(tokens[1]) as second:
            second.submit(idle)
            for version in (1, 2):
                first.submit(f"{idle}# {version}", f"{NAMES[2]}.py")
                eventually(lambda: f"version {version}</small>" in first.get("games").text)  # noqa: B023
            first.challenge("offensive")
            broken = first.submit(zip_of({"bot.py": CRASHING}), f"{NAMES[0]}.zip")
            game = eventually(lambda: re.search(r"games/\d+", first.get("mistakes").text))[0]
        visit("enter")
        yield "host/enter.html", "open"
        sign_in(tokens[0])
        yield "host/entrant.html", "broken update"
        for name, path in [
            ("standings", "standings"),
            ("conditions", "conditions"),
            ("games", "games"),
            ("submissions", "submissions"),
            ("submission", f"submissions/{broken['id']}"),
            ("mistakes", "mistakes"),
            ("replay", game),
            ("error", "organiser"),
        ]:
            visit(path)
            yield f"host/{name}.html", "own"
        sign_in(organiser)
        page.locator("#entrants tbody button").first.wait_for()
        yield "host/organiser.html", "class"
        page.get_by_role("button", name=NAMES[0]).click()
        page.locator("#uploads details").first.wait_for()
        yield "host/organiser.html", "entrant"
        page.goto("about:blank")
