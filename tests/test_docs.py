"""The manual runs: every `sh` block of a page, in order, in one folder."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from harness import ROOT, need, write

PAGES = [ROOT / "README.md", ROOT / "protocol/README.md", *sorted(ROOT.glob("docs/*.md"))]
# The contest guide needs its hand-ins, which test_contest.py makes.
RUN = [page for page in PAGES if "```sh\n" in page.read_text() and page.name != "contest.md"]
BLOCK = re.compile(r"(?:`([\w./-]+)`:\n\n)?```(\w+)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def name(page):
    return str(page.relative_to(ROOT))


@pytest.mark.parametrize("page", RUN, ids=name)
def test_the_commands_run(page):
    """A block that follows "`file`:" is saved first. `console` blocks are only shown."""
    need("bash")
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for file, language, code in BLOCK.findall(page.read_text()):
        if language == "sh":
            done = subprocess.run(["bash", "-ec", code], env=env, capture_output=True, text=True)
            assert done.returncode == 0, f"{code}\n{done.stdout}\n{done.stderr}"
            assert "again: arena" not in done.stdout, "a bot of the manual forfeits"
        elif "." in file:
            write(file, code)
        elif code.startswith("from arena import api"):
            exec(code, {})


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_the_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", one).replace(" ", "-") for one in headings]
