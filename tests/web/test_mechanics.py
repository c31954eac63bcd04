"""Terrain, casts, critical hits and fog in the viewer, in a report and in a GIF."""

import json
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest
from PIL import Image, ImageColor, ImageSequence
from playwright.sync_api import expect

from arena.game import CLASSIC, Attack, Attacked, Cast, Casted, End, Game, Move, Setup, Team
from arena.game.rules import with_map
from arena.replay.narration import narrate
from arena.replay.record import GameRecord, Player, Replay
from arena.setups.suite import find_rules
from arena.web.gif import art
from arena.web.gif.animation import write_gif
from arena.web.viewer import replay_page, viewer_data
from harness import arena, write, write_bot

HOSTILE = "<img/src=x/onerror=alert(1)>"
RULES = f"""
fog = true
turn_limit = 40
map = ["..T..#.", ".🌋.*.~.", "..<..T."]
[terrain."{HOSTILE}"]
symbol = "<"
cost = 3
[terrain.lava]
symbol = "🌋"
passable = false
[classes.archer]
luck = 50
sight = 2
[classes.bomber]
mp = 9
sight = 2
abilities = ["constructor", "{HOSTILE}", "mend"]
[abilities.constructor]
cost = 1
range = 2
area = 1
on = "enemies"
power = 40
[abilities."{HOSTILE}"]
cost = 1
range = 2
area = 0
on = "enemies"
speed = -5
turns = 2
[abilities.mend]
cost = 1
range = 2
area = 1
on = "friends"
heal = 1000
"""
BOARD = """() => {
    const fog = document.querySelector(".fog");
    const point = ([x, y]) => new DOMPoint(100 * x + 50, 100 * y + 50);
    const all = (selector) => [...document.querySelectorAll(selector)];
    const squares = all(".square").map((one) => one.dataset.square.split(",").map(Number));
    const unit = ({ dataset: d, classList }) =>
        [...[d.unit, d.x, d.y, d.hp].map(Number), classList.contains("ghost")];
    return {
        seen: squares.filter((one) => !fog.isPointInFill(point(one))),
        units: all(".unit:not(.out)").map(unit),
        mp: all(".roster .mana").map((one) => one.textContent),
        effects: all(".roster .chip").map((one) => one.textContent),
        caption: document.querySelector(".caption").textContent,
    };
}"""


def played(rules, lineup, seed):
    """Units close in on where they think an enemy is, and cast only on the wounded."""
    squares = (tuple(rules.deploy_squares(side)[: len(lineup)]) for side in ("left", "right"))
    setup = Setup(*(Team(lineup, one) for one in squares))
    game, chance = Game(rules, setup, seed), Random(seed)
    while not game.outcome:
        view = game.view(game.state.actor.side)
        actions = [Attack(*square) for square in view.legal_attacks()]
        for name, aims in view.legal_casts().items():
            hurt = [at for at in aims if any(u.hp < u.kind.hp for u in view.hit_by(at, name))]
            actions += [Cast(name, *square) for square in hurt[:1]]
        moves = sorted(view.legal_moves(), key=view.enemies[0].distance_to)[:4]
        game.play(chance.choice(actions or [Move(*square) for square in moves] or [End()]))
    bots = {side: Player(side) for side in ("left", "right")}
    return Replay(bots, GameRecord(rules, setup, seed, game.events, game.outcome, game.state.turn))


@pytest.fixture
def replay():
    return played(find_rules(write("deep.toml", RULES)), ("archer", "bomber", "bomber"), 5)


def watch(page, replay, fragment=""):
    Path("game.html").write_text(replay_page(replay), encoding="utf-8")
    page.goto(Path("game.html").absolute().as_uri() + fragment)


def test_the_truth_and_each_view_are_drawn_as_they_were(page, replay):
    replay.record.notes = dict.fromkeys(range(40), "a plan")
    watch(page, replay)
    for side in None, "left", "right":
        turns = narrate(replay, side)
        assert any(unit.effects for turn in turns for unit in turn.before.units)
        for turn in turns[::3]:
            page.get_by_role("slider").fill(str(turn.number))
            board, state = page.evaluate(BOARD), turn.before
            standing = [unit for unit in state.units if unit.hp]
            seen = state.seen_by(side) if side else state.rules.within(99, (0, 0))
            assert set(map(tuple, board["seen"])) == set(seen)
            assert sorted(board["units"]) == [[u.id, u.x, u.y, u.hp, u.hidden] for u in standing]
            assert board["mp"] == [f"MP {unit.mp}/9" for unit in standing if unit.kind.mp]
            effects = [f"{name} {left}" for u in standing for name, left in u.effects.items()]
            assert (board["effects"], board["caption"]) == (effects, " ".join(turn.sentences))
        own = [turn for turn in turns if side in (None, turn.before.actor.side)]
        assert page.locator(".battle-log q").count() == len(own)
        assert page.url.partition("view=")[2] == (side or "")
        page.locator("h1").click()
        page.keyboard.press("v")


def test_a_linked_view_plays_to_the_end_and_names_stay_text_on_a_phone(page, replay):
    page.set_viewport_size({"width": 360, "height": 700})
    watch(page, replay, "#view=right")
    expect(page.get_by_role("button", name="Right sees")).to_have_attribute("aria-pressed", "true")
    assert page.locator(".ghost").count() == 3
    assert page.locator(".board .symbol").all_text_contents() == ["🌋", "<"]
    assert page.locator(".board .scenery.on-water").count() == 2
    assert f"{HOSTILE} costs 3" in page.text_content(".terrains")
    assert HOSTILE in page.text_content(".abilities")
    page.evaluate("""() => {
        window.labels = [];
        const note = ({ addedNodes }) => addedNodes.forEach((one) =>
            one.matches(".damage") && labels.push(one.textContent));
        new MutationObserver((all) => all.forEach(note))
            .observe(document.querySelector(".board"), { childList: true, subtree: true });
    }""")
    page.get_by_label("Speed").select_option("8")
    page.get_by_role("button", name="Play").click()
    page.wait_for_selector(".caption.result")
    labels, turns = page.evaluate("labels"), narrate(replay)
    hits = [hit for one in replay.record.events if isinstance(one, Attacked) for hit in one.hits]
    critical = [f"\u2212{hit.damage}!" for hit in hits if hit.critical]
    pairs = [
        pair for turn in turns for pair in zip(turn.before.units, turn.after.units, strict=True)
    ]
    heals = [f"+{after.hp - before.hp}" for before, after in pairs if after.hp > before.hp]
    assert [one for one in labels if one.endswith("!")] == critical != []
    assert [one for one in labels if one.startswith("+")] == heals != []
    assert HOSTILE in labels
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.bots_in_process
def test_a_report_opens_a_view(page):
    bots = write_bot("one.py"), write_bot("two.py")
    arena("match", *bots, "--rules", write("deep.toml", RULES), "--games", 2, "--name", "dark")
    arena("report", "dark", "--html", "report.html")
    page.goto(Path("report.html").absolute().as_uri())
    page.locator('a[href^="#game="]').first.click()
    page.get_by_role("button", name="Left sees").click()
    page.reload()
    expect(page.locator(".ghost").first).to_be_visible()


def test_fog_on_the_largest_board_adds_little_to_a_turn():
    rules = replace(
        with_map(CLASSIC, ["." * 32] * 32), fog=True, turn_limit=300, inactive_limit=300
    )
    data = viewer_data(played(rules, ("fighter",) * 8, 1))
    assert len(data["turns"]) == 300
    assert len(json.dumps([data["views"], data["shared"]])) < 300 * 500


def test_a_gif_shows_ground_casts_and_critical_hits(replay):
    write_gif(replay, Path("game.gif"))
    with Image.open("game.gif") as gif:
        frames = [
            (frame.info["duration"], {colour: n for n, colour in frame.convert("RGB").getcolors()})
            for frame in ImageSequence.Iterator(gif)
        ]

    def filled(ms, colour):
        """The frames of that length with a patch of the colour, and not only a line."""
        return sum(one == ms and n.get(ImageColor.getrgb(colour), 0) > 450 for one, n in frames)

    events = replay.record.events
    for name, tone in ("constructor", "harm"), (HOSTILE, "hinder"), ("mend", "heal"):
        casts = sum(isinstance(one, Casted) and one.ability == name for one in events)
        assert filled(600, art.TONES[tone]) == casts > 0
    attacks = [one for one in events if isinstance(one, Attacked)]
    assert filled(800, art.GOLD) == sum(any(h.critical for h in a.hits) for a in attacks) > 0
    assert frames[0][1][ImageColor.getrgb(art.FLAG)] > 200
