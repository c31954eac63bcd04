"""Every kind of page can be read whole, from a small phone to a projector, in light and dark.

With `ARENA_TEST_SCREENSHOTS` set to a folder, each page is also saved there to be looked at.
"""

import os
import subprocess
from pathlib import Path

import pytest

import page_tours
from arena.web.pages import TEMPLATES
from browser import own_page
from harness import ROOT, need

AXE = "4.14.1"
SCREENS = [(1920, 1080, "dark"), (1280, 720, "light"), (768, 1024, "light"), (320, 568, "dark")]
TEXT = Path(__file__).with_name("text_on_page.js").read_text(encoding="utf-8")
VIOLATIONS = """async () => (await axe.run({ resultTypes: ["violations"] })).violations.map(
  ({ id, nodes: [first] }) => `axe's ${id} at ${first.target}: ${first.failureSummary}`)"""
SETTLED = "() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"

HOSTED = {name for name in TEMPLATES.list_templates() if name.startswith("host/")}
TOURS = {
    page_tours.saved_pages: {"report.html", "replay.html", "copies.html"},
    page_tours.served_pages: {"site_runs.html", "site_games.html", "error.html", "projector.html"},
    page_tours.play_pages: {"play.html"},
    page_tours.hosted_pages: HOSTED,
}


def whole_pages():
    sources = {
        name: TEMPLATES.loader.get_source(TEMPLATES, name)[0] for name in TEMPLATES.list_templates()
    }
    return {name for name, source in sources.items() if "{% block content %}\n" in source}


@pytest.fixture(scope="module")
def axe():
    folder = ROOT / "build/tests" / f"axe-{AXE}"
    script = folder / "node_modules/axe-core/axe.min.js"
    if not script.exists():
        need("npm")
        command = "npm", "install", "--ignore-scripts", "--no-audit", f"axe-core@{AXE}"
        subprocess.run([*command, "--prefix", folder], check=True, capture_output=True)
    return script.read_text(encoding="utf-8")


def faults_of(page, axe, name):
    page.evaluate(axe)
    for width, height, scheme in SCREENS:
        page.set_viewport_size({"width": width, "height": height})
        page.emulate_media(color_scheme=scheme)
        page.evaluate(SETTLED)
        faults = page.evaluate(TEXT)
        if width in (1280, 320):  # in light and in dark
            faults += page.evaluate(VIOLATIONS)
        if folder := os.environ.get("ARENA_TEST_SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"{name} {width}.png"), full_page=True)
        yield from (f"{name}, at {width} px: {fault}" for fault in faults)


@pytest.mark.bots_in_process
@pytest.mark.parametrize("tour", TOURS)
def test_every_page_is_whole_and_accessible(chromium, axe, tour, monkeypatch):
    faults, visited = [], set()
    with own_page(chromium, reduced_motion="reduce", device_scale_factor=1) as page:
        for template, state in tour(page, monkeypatch):
            visited.add(template)
            faults += faults_of(page, axe, f"{template.replace('/', ' ')[:-5]} {state}")
    assert not faults, "\n".join(faults)
    assert visited >= TOURS[tour] & whole_pages()


def test_the_tours_leave_out_no_page():
    assert set().union(*TOURS.values()) >= whole_pages() > {"play.html", "host/enter.html"}


@pytest.mark.parametrize(
    ("html", "fault"),
    [
        ('<p style="width: 2em; overflow: hidden">unbreakable</p>', 'p cuts off "unbreakable"'),
        ('<p style="height: 1.2em; overflow: clip">one<br>two</p>', 'p cuts off "two"'),
        (f"<p>{'w' * 200}</p>", "the page scrolls sideways"),
        ('<p style="height: 0; margin: 0">one</p>two', '"one" lies on "two"'),
        ('<p style="font-size: 5px">tiny</p>', '"tiny" is too small'),
        ("<table><tr><td>1<td hidden>2</table>", "a table leaves out a column"),
        ('<p style="color: #ddd">pale</p>', "axe's color-contrast"),
    ],
)
def test_the_check_finds_a_planted_fault(page, axe, html, fault):
    page.set_content(html)
    assert any(fault in found for found in faults_of(page, axe, "planted"))
