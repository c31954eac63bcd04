"""Real headless Chromium, and real servers. Import the specs in a conftest.py."""

import shutil
from contextlib import contextmanager

import pytest

from harness import need, start_arena

QUIET = ("--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync")
LOCAL = ("file:", "data:", "about:", "http://127.0.0.1:")


@pytest.fixture(scope="module")
def chromium():
    need("chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


@pytest.fixture
def page(chromium):
    """Fails its test on any console error, dialog, or request to the outside."""
    with chromium.new_context() as context:
        opened, problems = context.new_page(), []
        opened.set_default_timeout(60_000)
        opened.on("console", lambda line: line.type == "error" and problems.append(line.text))
        opened.on("pageerror", lambda error: problems.append(str(error)))
        opened.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.stop_clients()))
        opened.on("request", lambda one: one.url.startswith(LOCAL) or problems.append(one.url))
        yield opened
        assert problems == []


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
