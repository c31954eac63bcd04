from pathlib import Path

from arena.runs.settings import REFERENCES
from harness import arena_json


def test_bench_reports_every_figure_and_keeps_nothing():
    figures = arena_json("bench", "--quick")
    assert figures["simulator_turns_per_s"] > 0
    assert figures["referee_us_per_turn"] > 0
    assert {row["bot"] for row in figures["bots"]} >= set(REFERENCES)
    memory = {row["bot"]: row["largest_process_mb"] for row in figures["bots"]}
    assert memory["mcts"] > memory["random"]  # only bots that search load Numba
    assert figures["jobs"][-1]["jobs"] == figures["cores"]
    assert not Path(".arena").exists()
