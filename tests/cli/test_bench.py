"""`arena bench`, with its many commands run in this process on short games."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

import pytest

from arena.errors import ArenaError
from arena.settings.shared import REFERENCES
from arena_bench import figures
from harness import ROOT, arena, arena_json, short_games, write_bot


@pytest.mark.bots_in_process
def test_bench_reports_every_figure_and_keeps_nothing(monkeypatch):
    def run_here(home, *words):
        flags = short_games(2) if words[0] == "match" else ()
        with patch.dict(os.environ, ARENA_HOME=str(home)):
            return figures.Finished(arena(*words, *flags).stdout, 0.25, 70)

    monkeypatch.setattr(figures, "run_arena", run_here)
    measured = figures.measure(0.01, print)
    assert {row.bot for row in measured.bots} >= set(REFERENCES)
    assert (measured.jobs[0].jobs, measured.jobs[-1].jobs) == (1, measured.cores)
    assert not Path(".arena").exists()

    monkeypatch.setattr(figures, "measure", lambda *_: measured)
    printed = arena_json("bench", "--quick")
    documented = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
    assert [key for key in printed if f"`{key}`" not in documented] == []
    assert [key for key, figure in printed.items() if not figure] == []
    assert printed["bots"][0]["largest_process_mb"] == 70
    assert re.search(r"arena --help +0.25 s\n", arena("bench").stdout)


def test_a_commands_memory_is_that_of_its_largest_process():
    # From a small process, as a child begins with its parent's peak.
    script = """if True:
        import sys
        from arena_bench.figures import run_arena
        print([run_arena("home", *words).megabytes for words in (["--help"], sys.argv[1:])])
    """
    bot = write_bot("fat.py", top="ballast = b'x' * 200_000_000")
    match = "match", bot, "random", "--games=2", "--jobs=1", *short_games(1)
    idle, playing = json.loads(subprocess.check_output([sys.executable, "-c", script, *match]))
    assert idle < 200 < playing < 400
    assert Path("home/arena.db").exists()


def test_a_command_that_fails_is_no_figure():
    with pytest.raises(ArenaError, match="`arena nonsense` failed"):
        figures.run_arena(Path("home"), "nonsense")
