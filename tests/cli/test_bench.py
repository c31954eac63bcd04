from pathlib import Path

import pytest

from arena.settings.shared import REFERENCES
from harness import ROOT, arena_json


@pytest.mark.slow
def test_bench_reports_every_figure_and_keeps_nothing():
    figures = arena_json("bench", "--quick")
    documented = (ROOT / "docs/11-reference.md").read_text()
    assert [key for key in figures if f"`{key}`" not in documented] == []
    assert {row["bot"] for row in figures["bots"]} >= set(REFERENCES)
    memory = {row["bot"]: row["largest_process_mb"] for row in figures["bots"]}
    assert memory["mcts"] > memory["random"]  # only bots that search load Numba
    assert figures["jobs"][-1]["jobs"] == figures["cores"]
    assert not Path(".arena").exists()
