"""Real headless Chromium, and real servers. Import the fixtures in a conftest.py."""

import shutil
from contextlib import ExitStack, contextmanager
from functools import cache

import pytest

from harness import need, start_arena

# The last list of features replaces Playwright's, so this one repeats those that matter here.
UNUSED = """
    AimEnabled AvoidUnnecessaryBeforeUnloadCheckSync DestroyProfileOnBrowserClose
    DialMediaRouteProvider HttpsFirstBalancedModeAutoEnable HttpsUpgrades LensOverlay MediaRouter
    NetworkTimeServiceQuerying OptimizationHints PaintHolding PreconnectToSearch
    SpareRendererForSitePerProcess ThirdPartyStoragePartitioning Translate
    WebUIOmniboxAimPopup WebUIOmniboxPopup
"""
QUIET = ("--disable-quic", "--disable-background-networking", "--disable-sync")
# Painting is most of what a test costs, and no test looks at the pixels.
THRIFTY = (
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--in-process-gpu",
    "--force-device-scale-factor=0.5",
    f"--disable-features={','.join(UNUSED.split())}",
)
LOCAL = ("file:", "data:", "about:", "http://127.0.0.1:")


_running = ExitStack()


@cache
def _launched():
    from playwright.sync_api import sync_playwright

    playwright = _running.enter_context(sync_playwright())
    _running.callback(_launched.cache_clear)
    return playwright.chromium.launch(
        executable_path=shutil.which("chromium"), args=QUIET + THRIFTY
    )


def close_chromium():
    """Playwright holds the thread's event loop, so it must not stay for the tests that follow."""
    _running.close()


@pytest.fixture(scope="module")
def chromium():
    """One browser for all the tests in a row that use it."""
    need("chromium")
    return _launched()


@pytest.fixture
def page(chromium):
    """Fails its test on any console error, dialog, or request to the outside."""
    with chromium.new_context() as context:
        opened, problems = context.new_page(), []
        opened.set_default_timeout(60_000)
        opened.on("console", lambda line: line.type == "error" and problems.append(line.text))
        opened.on("pageerror", lambda error: problems.append(str(error)))
        opened.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
        opened.on("request", lambda sent: sent.url.startswith(LOCAL) or problems.append(sent.url))
        yield opened
        assert problems == []


@contextmanager
def own_page(chromium, **options):
    """Unlike `page`, it lets requests fail."""
    with chromium.new_context(**options) as context:
        page, errors = context.new_page(), []
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        assert errors == []


@contextmanager
def serving(*command):
    """Runs `arena serve` or `arena play`, whose first line of output ends in its URL."""
    server = start_arena(*command, "--port", 0)
    try:
        line = server.stdout.readline()
        assert "http://" in line, server.communicate()
        yield line.split()[-1]
    finally:
        server.terminate()
        errors = server.communicate()[1]
    assert "Traceback" not in errors, errors
