"""The example bot in Perl, which knows only what the specification says."""

import pytest

from harness import ROOT, arena, arena_json, need

BOT = ROOT / "bots/examples/perl"


@pytest.fixture(autouse=True)
def _perl():
    need("perl")


@pytest.mark.parametrize("setups", [(), ("--setups", "variety-1"), ("--setups", "placement")])
def test_it_beats_random_without_a_fault(setups):
    summary = arena_json("match", BOT, "random", "--games", 2, "--seed", 1, *setups)
    assert summary["forfeits"] == []
    assert (summary["games"], summary["wins"]) == (2, 2)


def test_it_passes_the_conformance_check():
    assert " 0 failed" in arena("check", BOT).stdout
