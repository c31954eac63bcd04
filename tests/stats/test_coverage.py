"""The 95% intervals hold the truth that often, with little evidence and with much."""

import runpy

import pytest

from harness import ROOT

INTERVALS = runpy.run_path(ROOT / "benchmarks/intervals.py")


@pytest.mark.parametrize("shape", INTERVALS["SHAPES"])
def test_elo_interval(shape):
    covered = INTERVALS["of_matches"](shape, sizes=(1, 20, 10_000))
    assert min(covered) > 0.92
    assert covered[-1] < 0.965, "needlessly wide"


@pytest.mark.parametrize("league", INTERVALS["LEAGUES"])
def test_rating_intervals(league):
    covered = INTERVALS["of_leagues"](league, sizes=(1, 20, 1000), most=250)
    assert min(covered) > 0.92
    assert covered[-1] < 0.975, "needlessly wide"
