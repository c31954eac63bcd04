"""`arena stats`"""

import json

import pytest
from click.testing import CliRunner

from arena.cli.stats import stats
from harness import arena_json


def run(line, status=0):
    result = CliRunner().invoke(stats, line.split())
    assert result.exit_code == status, result.output
    return result.output


def test_the_published_values():
    summary = arena_json("stats", 332, 433, 498, 333, 334)
    assert (summary["elo"], summary["error"]) == pytest.approx((-8.64, 10.33), abs=0.01)
    assert summary["los"] == pytest.approx(0.0505, abs=0.0001)
    assert summary["low"] < summary["elo"] < 0 < summary["high"]
    assert (summary["llr"], summary["sprt"], summary["significant"]) == (None, None, False)
    summary = arena_json("stats", 223, 9863, 21279, 10037, 246, "--sprt", 0.5, 2.5)
    assert summary["llr"] == pytest.approx(-3.07, abs=0.005)
    assert summary["sprt"]["decision"] == "H0"


@pytest.mark.parametrize("counts", ["0 0 0 0 0", "0 0 0 0 1", "0 0 9 0 0", "1000000000 0 0 0 0"])
def test_extreme_counts_and_negative_bounds_give_valid_json(counts):
    summary = json.loads(run(f"--sprt -10 -0.5 {counts} --json"), parse_constant=pytest.fail)
    assert summary["pairs"] == [int(word) for word in counts.split()]
    assert (summary["sprt"]["elo0"], summary["sprt"]["elo1"]) == (-10, -0.5)
    assert summary["low"] < summary["high"]


def test_a_pasted_list_reads_like_plain_counts():
    assert run("1, 2, 3, 4, 5") == run("1 2 3 4 5")


@pytest.mark.parametrize(
    ("counts", "words"),
    [
        ("0 0 0 0 60", ["significant: A is stronger than B", "over 99.9%", "above +0 Elo"]),
        ("60 0 0 0 0", ["significant: B is stronger than A", "under 0.1%", "below +20 Elo"]),
        ("1 2 3 2 1", ["9 pairs", "not significant", "50.0%", "Not settled"]),
    ],
)
def test_plain_words(counts, words):
    output = run(f"{counts} --sprt 0 20")
    assert [phrase for phrase in words if phrase not in output] == []


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("1 2 3", "five pair counts, not 3"),
        ("1 2 3 4 5 6", "five pair counts, not 6"),
        ("1 2 -3 4 5", "'-3' is not a whole number"),
        ("1 2 3.5 4 5", "'3.5' is not a whole number"),
        ("1 2 3 4 1000000001", "'1000000001' is not a whole number from 0 to"),
        ("1 2 3 4 5 --jsno", "--jsno"),
        ("1 2 3 4 5 --sprt 20 0", "ELO0 must be less than ELO1"),
        ("1 2 3 4 5 --sprt 0 nan", "from -1000 to 1000"),
    ],
)
def test_bad_input_is_a_usage_error(line, message):
    assert message in run(line, status=2)
