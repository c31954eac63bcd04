"""Small losses cannot add up over many releases, by simulation."""

import runpy

import pytest

from harness import ROOT

loss_after = runpy.run_path(ROOT / "benchmarks/releases.py")["loss_after"]


@pytest.mark.parametrize("policy", ["keep", "ratchet"])
def test_twenty_candidates_that_each_lose_20_elo_lose_no_more_than_the_margin(policy):
    assert max(loss_after(seed, policy, 20, 20, earlier=True) for seed in range(2)) <= 60
    assert loss_after(0, policy, 20, 20, earlier=False) >= 200
