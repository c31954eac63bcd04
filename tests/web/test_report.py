"""`arena report`: the saved page says what the run's JSON says, and opens its replays."""

import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.competitions import result_of
from arena.competitions.gate.regressions import REGRESSIONS
from arena.runs.results import StoredRun
from arena.stats.ratings import fit_ratings
from arena.store.runs import get_run
from arena.store.totals import sum_pairs
from arena.web.charts import Axis
from harness import arena, arena_json, refused, short_games, write_bot

pytestmark = pytest.mark.bots_in_process
HOSTILE = "</script><img src=x onerror=alert(1)>&#?/.."


def report(run):
    arena("report", run, "--html", "report.html", "--no-review")
    return Path("report.html").absolute()


def lines_of(store, name):
    """The lines of the run's chart."""
    sections = result_of(store, name).sections(StoredRun(store, get_run(store, name)))
    return next(section for section in sections if section.key == "trail").blocks[0].lines


def test_a_league_shows_its_figures_and_opens_a_forfeit(page):
    broken = write_bot("broken.py", f"raise ValueError({HOSTILE!r})")
    run = arena_json(
        "league", "offensive", "random", broken, "--games", 10, "--name", HOSTILE, *short_games(30)
    )
    page.goto(report(HOSTILE).as_uri())
    assert page.inner_text("h1").strip() == HOSTILE
    bots = [row["bot"] for row in run["standings"]]
    assert page.locator("#ratings tbody th").all_inner_texts() == bots
    shown = page.locator("td.rating").all_inner_texts()
    assert [int(one.replace("\u2212", "-")) for one in shown] == [
        round(row["rating"]) for row in run["standings"]
    ]
    for one in run["cross_table"]:
        row = page.locator("#cross tbody tr").nth(bots.index(one["bot"]))
        cell = row.locator("td").nth(bots.index(one["opponent"]))
        assert int(cell.inner_text().split()[0]) == 10 * one["wins"] + 5 * one["draws"]
    assert f"8 of {len(run['forfeits'])}." in page.inner_text("#faults")
    assert len(json.loads(page.text_content("#data"))) < run["games"] / 2

    page.locator("#faults a").first.click()
    page.wait_for_selector("#watching svg")
    assert HOSTILE in page.text_content("#watching")
    assert page.locator("#ratings").is_hidden()
    page.click("#back")
    page.wait_for_selector("#ratings")


def test_a_failed_gate_opens_a_regression_where_the_games_part(page, store):
    gate = ("regress", "offensive", "--baseline", "ninja", "--opponent", "random")
    flags = "--setups", "smoke", "--bounds", 0, 300  # wide, so that few games settle it
    run = arena_json(*gate, *flags, status=1)
    lines = lines_of(store, run["name"])
    for row in run["opponents"]:
        assert lines[row["bot"]][-1] == (row["games"], pytest.approx(row["llr"]))

    page.goto(report(run["name"]).as_uri())
    assert page.inner_text("h1 .badge") == "fail"
    assert page.locator("#trail .chart .series").count() == 2
    first = run["regressions"][0]
    assert first["candidate_choice"] in page.locator(".regression").first.inner_text()
    page.get_by_text("Candidate's loss").first.click()
    page.wait_for_selector("#watching svg")
    assert page.inner_text(".turn-link").startswith(f"Turn {first['turn']} of")

    stored = get_run(store, run["name"])
    REGRESSIONS.write(store, stored, [replace(REGRESSIONS.read(store, stored)[0], turn=0)])
    assert "they part in turn 0" in report(run["name"]).read_text()


def test_a_match_gives_each_bot_its_own_figures_and_the_tests_decision(page, store):
    run = arena_json("match", "offensive", "random", "--sprt", 0, 200, "--seed", 1, "--jobs", 1)
    assert lines_of(store, run["name"])["random"][-1] == (run["games"], pytest.approx(run["llr"]))
    page.goto(report(run["name"]).as_uri())
    assert "H1: +200 Elo" in page.text_content("#trail")
    assert "Settled (H1): the difference for offensive" in page.inner_text("#decision")
    rows = [row.split() for row in page.locator("#ratings tbody tr").all_inner_texts()]
    lead, wins, losses = f"{run['elo']:,.0f}", str(run["wins"]), str(run["losses"])
    assert [[*row[:2], *row[6].split("–")[:2]] for row in rows] == [
        ["offensive", f"+{lead}", wins, losses],
        ["random", f"\u2212{lead}", losses, wins],
    ]


def test_a_synced_ladders_lines_end_at_its_standings(store):
    write_bot("entries/team-01.py")
    arena("ladder", "sync", "entries", *short_games(60), "--jobs", 1)
    arena("ladder", "add", "offensive")
    arena("ladder", "run", "--games", 8, "--jobs", 1)
    write_bot("entries/team-01.py", top="# the second version")
    arena("ladder", "sync", "entries", "--jobs", 1)
    arena("ladder", "run", "--games", 2, "--jobs", 1)
    ratings = {row["bot"]: row["rating"] for row in arena_json("show", "ladder")["standings"]}
    lines = lines_of(store, "ladder")
    assert {bot: line[-1][1] for bot, line in lines.items()} == pytest.approx(ratings, abs=0.01)


def test_a_ladders_lines_are_the_ratings_of_each_moment(store):
    arena("ladder", "add", "random", "offensive", "--name", "club", *short_games(60))
    assert "Standings" in report("club").read_text()  # with no games yet
    arena("ladder", "run", "--name", "club", "--games", 16)
    arena("ladder", "add", "ninja", "--name", "club")
    arena("ladder", "run", "--name", "club", "--games", 16)
    lines = lines_of(store, "club")
    assert lines["ninja"][0][0] > 16
    assert lines["offensive"][-1][0] == 32
    for games, rating in lines["offensive"]:
        totals = sum_pairs(store, get_run(store, "club"), before=games // 2)
        assert rating == pytest.approx(fit_ratings(totals.evidence, 3)[1].rating, abs=0.01)
    assert re.search("Ratings over time.*ninja", report("club").read_text(), re.DOTALL)


def test_bad_input_is_named():
    arena("match", "random", "random", "--games", 2, "--name", "spring", *short_games())
    assert "spring" in refused("report", "sprin", "--html", "report.html")
    assert not Path("report.html").exists()
    assert "no/report.html: cannot write" in refused("report", "spring", "--html", "no/report.html")


@settings(derandomize=True)
@given(st.lists(st.integers(-(10**7), 10**7).map(lambda n: n / 100)))
def test_an_axis_holds_its_values_and_a_few_ticks(values):
    axis = Axis.around(values)
    assert all(0 <= axis.at(value) <= 100 for value in [*values, *axis.ticks()])
    assert 0 in axis.ticks()
    assert len(axis.ticks()) <= 6
