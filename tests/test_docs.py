"""The manual runs: every `sh` block of a page, in order, in one folder."""

import os
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from harness import ROOT, arena, need, write

MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES = [*MANUAL, ROOT / "protocol/README.md", ROOT / "CONTRIBUTING.md", ROOT / "CHANGELOG.md"]
# The class's chapter needs its hand-ins, which test_contest.py makes.
RUN = [page for page in PAGES if "```sh\n" in page.read_text() and page.name != "08-class.md"]
BLOCK = re.compile(r"(?:`([\w./-]+)`:\n\n)?```(\w+)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def name(page):
    return str(page.relative_to(ROOT))


def run_line(line):
    """Run one command, which must succeed unless its comment says "exits with 1"."""
    program, *words = shlex.split(line, comments=True)
    if program == "arena":
        if words[0] == "release":  # the same games, in fewer messages
            words += ["--batch", "32"]
        printed = arena(*words, status=int("exits with 1" in line)).stdout
        assert "again: arena" not in printed, "a bot of the manual forfeits"
    else:
        need("bash")
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        subprocess.run(["bash", "-ec", line], env=os.environ | {"PATH": path}, check=True)


def with_marks(page):
    """Chapters that play many games between built-in bots spare them their processes."""
    many_games = page.name in ("06-releasing.md", "07-competitions.md")
    return pytest.param(page, marks=[pytest.mark.bots_in_process] if many_games else [])


@pytest.mark.parametrize("page", [with_marks(page) for page in RUN], ids=name)
def test_the_commands_run(page):
    """A block that follows "`file`:" is saved first. `console` blocks are only shown."""
    for file, language, code in BLOCK.findall(page.read_text()):
        if language == "sh":
            for line in code.replace("\\\n", "").splitlines():
                run_line(line)
        elif "." in file:
            write(file, code)
        elif code.startswith("from arena import api"):
            exec(code, {})


def test_the_readme_shows_what_its_match_prints():
    shown = re.search(r"```console\n\$ arena (.*?)\n(.*?)```", MANUAL[0].read_text(), re.DOTALL)
    printed = arena(*shlex.split(shown[1])).stdout.splitlines()
    assert [line for line in shown[2].splitlines() if line not in [*printed, "…"]] == []


def test_the_reference_is_up_to_date():
    tool = runpy.run_path(str(ROOT / "tools/reference.py"))
    assert tool["CHAPTER"].read_text() == tool["chapter"](), "run `make reference`"


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_the_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]
