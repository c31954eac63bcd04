"""Slips in a gate's command line."""

import pytest

from arena.store.releases import Release, add_release
from arena.store.runs import now
from harness import arena, arena_json, refused, write

pytestmark = pytest.mark.bots_in_process

QUICK = ("regress", "ninja", "--opponent", "random", "--setups", "smoke", "--max-games", 2)


@pytest.mark.parametrize("flag", ["--baseline", "--positions", "--config"])
def test_an_unset_variable_does_not_weaken_the_gate(flag):
    assert f"{flag} is empty" in refused(*QUICK, flag, "")


@pytest.mark.parametrize("report", ["", "a-file/report.xml"])
def test_a_report_that_cannot_be_written_is_refused_before_any_game(report):
    write("a-file", "")
    assert "--junit" in refused(*QUICK, "--junit", report)


def test_releases_are_found_by_their_full_name_and_suggested_for_a_path(store):
    add_release(store.create(), Release("mybot", "1.0", "0" * 64, now(), {}, {}))
    assert len(arena_json("releases", "mybot@1.0")["releases"]) == 1
    assert "Did you mean 'mybot'" in arena("releases", "./mybot.py").stdout
