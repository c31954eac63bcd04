"""The replay viewer, in a real browser."""

from arena.game import CLASSIC
from arena.replay.file import read_replay
from arena.replay.narration import narrate, tell_outcome
from arena.replay.record import Fault, Player, Replay
from arena.web.viewer import replay_page
from harness import ROOT, arena, refused
from records import random_replay

GOLDEN = ROOT / "tests/data/replay-1.json"
HOSTILE = "</script><img src=x onerror=alert(1)><!--"
UNITS = "all => all.map(({dataset: d}) => [d.unit, d.x, d.y, d.hp].map(Number))"


def watch(page, file, replay):
    file.write_text(replay_page(replay), encoding="utf-8")
    page.goto(file.as_uri())


def assert_shows(page, turn, state):
    page.get_by_text(f"Turn {turn} of").wait_for()
    units = page.eval_on_selector_all("[data-unit]", UNITS)
    assert units == [[unit.id, unit.x, unit.y, unit.hp] for unit in state.units]


def test_stepping_seeking_and_playing_follow_the_record(page, tmp_path):
    file, turns = tmp_path / "game.html", narrate(read_replay(GOLDEN))
    assert arena("replay", GOLDEN, "--html", file).stdout == ""
    page.goto(f"{file.as_uri()}#game=7&turn=1")
    page.get_by_label("Speed").select_option("8")
    page.get_by_label("Back").click()
    for turn in turns:
        assert_shows(page, turn.number, turn.before)
        assert page.url.endswith(f"#game=7&turn={turn.number}")
        page.keyboard.press("ArrowRight")
    assert_shows(page, len(turns), turns[-1].after)
    chart = page.get_by_role("slider")
    chart.click(position={"x": chart.bounding_box()["width"] * 2 / len(turns), "y": 20})
    assert_shows(page, 2, turns[2].before)
    page.keyboard.press("Space")
    assert_shows(page, len(turns), turns[-1].after)
    assert "wins by annihilation" in page.inner_text(".caption")


def test_games_of_every_kind_end_as_recorded(page, tmp_path):
    replays = [random_replay(seed) for seed in range(40)]
    kinds = {
        (bool(r.record.events), r.record.outcome and r.record.outcome.reason): r for r in replays
    }
    assert {(False, "forfeit"), (True, "forfeit")} < kinds.keys()
    for number, replay in enumerate(kinds.values()):
        watch(page, tmp_path / f"{number}.html", replay)
        page.keyboard.press("End")
        assert page.inner_text(".caption") == tell_outcome(replay)
        if turns := narrate(replay):
            assert_shows(page, len(turns), turns[-1].after)


def test_hostile_text_stays_text_and_fits_a_phone(page, tmp_path):
    record = read_replay(GOLDEN).record
    record.notes = {0: HOSTILE * 9}
    record.faults = [Fault("left", "crash", "result", 0, HOSTILE, f"printed {HOSTILE}")]
    bots = dict.fromkeys(("left", "right"), Player(HOSTILE, HOSTILE, None, {}))
    page.set_viewport_size({"width": 360, "height": 700})
    watch(page, tmp_path / "game.html", Replay(bots, record))
    for place in ("h1", ".roster", ".thoughts", ".battle-log", ".fault b", ".fault pre"):
        assert HOSTILE in page.text_content(place)
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_every_class_has_its_own_piece_and_the_board_takes_keys(page, tmp_path):
    watch(page, tmp_path / "game.html", read_replay(GOLDEN))
    shapes = """async (names) => {
        const { pieceIcon } = await import("pieces");
        const rules = { classes: Object.fromEntries(names.map((name) => [name, {}])) };
        return new Set(names.map((name) => pieceIcon(name, "left", rules).outerHTML)).size;
    }"""
    names = [*CLASSIC.classes, "__proto__", "constructor", *map(str, range(30))]
    assert page.evaluate(shapes, names) == len(names)
    page.evaluate("""async () => {
        const { Board } = await import("board");
        new Board(document.body, { width: 2, height: 3 }).onSquare((...at) => window.taken = at);
    }""")
    for key in ("ArrowRight", "ArrowRight", "ArrowDown", "ArrowDown", "Enter"):
        page.get_by_role("application").last.press(key)
    assert page.evaluate("window.taken") == [1, 2]


def test_a_page_that_cannot_be_written_is_refused(tmp_path):
    assert "cannot write" in refused("replay", GOLDEN, "--html", tmp_path / "absent" / "game.html")
