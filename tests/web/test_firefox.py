"""The viewer, a report and play in real Firefox, driven by Mozilla's Marionette client."""

import shutil
import socket

import pytest
from marionette_driver import By
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from arena.replay.file import read_replay
from arena.replay.narration import narrate
from harness import ROOT, arena, arena_json, eventually, need, short_games, write
from servers import playing

GOLDEN = ROOT / "tests/data/replay-1.json"
# The person's unit can hit any square, and nobody falls to one hit.
RULES = "width = 3\nheight = 2\ndeploy_columns = 1\n[classes.fighter]\nrange = 3\n"
DRAWN_UNITS = """return [...document.querySelectorAll("[data-unit]")]
    .filter(one => one.getBoundingClientRect().width > 10)
    .map(({dataset: d}) => [d.unit, d.x, d.y, d.hp].map(Number))"""
TAKE_ERRORS = """const logged = Services.console.getMessageArray();
    Services.console.reset();
    return logged
    .filter(one => one instanceof Components.interfaces.nsIScriptError)
    .filter(one => one.logLevel == one.error && one.innerWindowID && !one.isFromChromeContext)
    .map(one => one.errorMessage)"""
FEW_PROCESSES = {
    "dom.ipc.processPrelaunch.enabled": False,
    "extensions.webextensions.remote": False,
    "browser.tabs.remote.separatePrivilegedContentProcess": False,
    "fission.autostart": False,
}


def loopback_only(dead_port):
    """Firefox never proxies loopback. All else goes to a proxy that refuses, with no way round."""
    return {
        "network.proxy.type": 1,
        "network.proxy.socks": "127.0.0.1",
        "network.proxy.socks_port": dead_port,
        "network.proxy.socks5_remote_dns": True,
        "network.proxy.allow_bypass": False,
        "network.proxy.failover_direct": False,
        "network.captive-portal-service.enabled": False,
        "network.connectivity-service.enabled": False,
        "network.dns.native-is-localhost": True,
        "network.trr.mode": 5,
    }


@pytest.fixture(scope="module")
def firefox():
    need("firefox-esr")
    with socket.socket() as dead:
        dead.bind(("127.0.0.1", 0))
        browser = Marionette(
            bin=shutil.which("firefox-esr"),
            app="fxdesktop",
            port=0,
            headless=True,
            gecko_log="-",
            prefs=loopback_only(dead.getsockname()[1]) | FEW_PROCESSES,
        )
        try:
            browser.start_session()
            browser.timeout.implicit = 60
            yield browser
        finally:
            browser.cleanup()


def find(firefox, selector):
    return firefox.find_element(By.CSS_SELECTOR, selector)


def click_square(firefox, x, y):
    """With the pointer, as a piece may lie over the square."""
    square = find(firefox, f'[data-square="{x},{y}"]')
    firefox.execute_script("arguments[0].scrollIntoView({block: 'center'})", [square])
    firefox.actions.sequence("pointer", "mouse", {"pointerType": "mouse"}).click(square).perform()


def assert_no_script_failed(firefox):
    """Raises one error on purpose, to prove that the page's errors are seen here."""
    firefox.execute_script("reportError(new Error('on purpose'))", sandbox=None)
    assert firefox.execute_script(TAKE_ERRORS, sandbox="system") == ["Error: on purpose"]


def test_the_viewer_draws_and_steps(firefox, tmp_path):
    arena("replay", GOLDEN, "--html", "game.html")
    firefox.navigate((tmp_path / "game.html").as_uri())
    for turn in narrate(read_replay(GOLDEN))[:3]:
        eventually(lambda turn=turn: f"Turn {turn.number} of" in find(firefox, "body").text)
        units = [[unit.id, unit.x, unit.y, unit.hp] for unit in turn.before.units]
        assert firefox.execute_script(DRAWN_UNITS) == units
        keys = firefox.actions.sequence("key", "keyboard")
        keys.key_down(Keys.ARROW_RIGHT).key_up(Keys.ARROW_RIGHT).perform()
    assert_no_script_failed(firefox)


@pytest.mark.bots_in_process
def test_a_report_draws_and_opens_a_replay(firefox, tmp_path):
    run = arena_json("league", "offensive", "random", "--games", 2, "--jobs", 1, *short_games())
    arena("report", run["name"], "--html", "report.html")
    firefox.navigate((tmp_path / "report.html").as_uri())
    rows = firefox.find_elements(By.CSS_SELECTOR, "#ratings tbody tr")
    assert all(one["bot"] in row.text for one, row in zip(run["standings"], rows, strict=True))
    find(firefox, 'a[href^="#game="]').click()
    eventually(lambda: len(firefox.execute_script(DRAWN_UNITS)) == 6)
    assert_no_script_failed(firefox)


def test_a_person_plays_a_turn(firefox):
    with playing("random", "--seed", 1, "--rules", write("small.toml", RULES)) as url:
        firefox.navigate(url)
        find(firefox, "#lobby:not([hidden]) [name=clock] [value=wait]").click()
        while len(lineup := firefox.find_elements(By.CSS_SELECTOR, "#lineup button")) > 1:
            lineup[-1].click()
        find(firefox, "#start").click()
        find(firefox, '#table[data-phase="place"]')
        click_square(firefox, 0, 0)
        find(firefox, "#end:enabled").click()
        find(firefox, '#table[data-phase="turn"]')
        _, (enemy, x, y, hp) = firefox.execute_script(DRAWN_UNITS)
        click_square(firefox, x, y)
        # In one script: the board replaces its pieces, so one that was found may be gone by now.
        lost = eventually(lambda: hp - firefox.execute_script(DRAWN_UNITS)[enemy][3])
        assert lost in (20, 21)
        assert_no_script_failed(firefox)
        firefox.navigate("about:blank")  # or the page would go on asking a server that has stopped
