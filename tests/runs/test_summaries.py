"""How games ended and what each class did: in results, the terminal, the page and exports."""

import csv
import io
import json
import tarfile
from collections import Counter
from dataclasses import replace
from itertools import combinations

import pytest

from arena import codec
from arena.competitions import result_of
from arena.replay.packed import pack_game
from arena.reports.terminal import line_of
from arena.runs.report import endings_paragraphs
from arena.store.database import Store
from arena.store.pairs import PairKey, add_pair
from arena.store.runs import get_run
from arena.store.totals import sample_pairs
from arena.web.report import saved_report
from harness import ROOT, arena, arena_json, refused, write, write_bot
from records import random_record

pytestmark = pytest.mark.bots_in_process


def endings_lines(result):
    return [line_of(paragraph.text) for paragraph in endings_paragraphs(result)]


def exported(*args):
    return list(csv.DictReader(io.StringIO(arena("export", *args).stdout)))


def total(rows, column, **wanted):
    return sum(int(row[column] or 0) for row in rows if wanted.items() <= row.items())


@pytest.fixture
def store():
    """The store that 0.2.0 wrote."""
    with tarfile.open(ROOT / "tests/data/0.2.0/store.tar.xz") as archive:
        archive.extractall(filter="data")
    with Store.from_environment() as store:
        yield store


def refill(store, name, records):
    """Other games in place of a run's own, in a round-robin's order."""
    run = get_run(store, name)
    (bots,) = store.execute("SELECT count(*) FROM entrants WHERE run = ?", (run.id,)).fetchone()
    pairings = list(combinations(range(bots), 2))
    with store.transaction():
        for table in "pairs", "games", "faults":
            store.execute(f"DELETE FROM {table} WHERE run = ?", (run.id,))
        for number, games in enumerate(zip(records[::2], records[1::2], strict=True)):
            add_pair(store, run, PairKey(number, *pairings[number % len(pairings)], 0, 0), games, 0)
    return run


def test_a_match_of_idlers_says_so_everywhere():
    pawn = "hp = 9\nattack = 1\ndefense = 0\nrange = 1\narea = 0\nspeed = 9\nmove = 1\n"
    rules = write("r.toml", f'inactive_limit = 12\n[classes."=<i>"]\n{pawn}')
    idler = write_bot("idler.py")
    flags = "--games", 20, "--seed", 1, "--turn-ms", 0, "--rules", rules, "--name", "m"
    printed = arena("match", idler, idler, *flags, "--splits").stdout
    plainly = "All games (20 of 20) ended by inactivity: nobody attacked"
    assert plainly in printed
    assert "By class, from all 20 games" in printed
    assert "=<i>" in printed
    assert printed == arena("show", "m", "--splits").stdout
    assert "By class" not in arena("show", "m").stdout
    result = arena_json("show", "m")
    assert result["endings"] == {"annihilation": 0, "inactivity": 20, "turn_limit": 0, "forfeit": 0}
    assert sum(row["idle_turns"] for row in result["by_class"]) == result["turns"] == 240
    with Store.from_environment() as store:
        page = saved_report(store, "m")
    assert plainly in page
    assert ">=&lt;i&gt;</td>" in page
    classes = {row["unit_class"] for row in exported("m", "--events")}
    assert "'=<i>" in classes
    assert "choose one" in refused("export", "m", "--events", "--standings")


def test_only_a_majority_that_was_not_fought_out_gets_a_plain_word(store):
    result = replace(result_of(store, "match"), games=100)
    counts, plainly = endings_lines(replace(result, endings={"annihilation": 5, "inactivity": 95}))
    assert counts == "How the games ended: 95 by inactivity, 5 by annihilation."
    assert plainly.startswith("Most games (95 of 100) ended by inactivity")
    for endings in {"annihilation": 95, "inactivity": 5}, {"forfeit": 50, "annihilation": 50}:
        assert len(endings_lines(replace(result, endings=endings))) == 1
    assert endings_lines(replace(result, games=0, endings={"forfeit": 0})) == []


def test_an_old_stores_summary_agrees_with_its_exports(store):
    result, games = arena_json("show", "league"), exported("league")
    assert +Counter(result["endings"]) == Counter(game["reason"] for game in games)
    assert result["endings"]["forfeit"] > 0
    assert result["sampled_games"] == len(games)
    events = exported("league", "--events")
    assert sum(row["dealt"] for row in result["by_class"]) == total(events, "dealt") > 0
    for row in result["by_class"]:
        assert row["dealt"] == total(events, "dealt", bot=row["bot"], unit_class=row["unit_class"])
    played = json.loads(arena("export", "league", "--events", "--format", "json").stdout)["played"]
    assert [game["game"] for game in played] == [game["game"] for game in games]
    assert played[1]["events"] == arena_json("replay", "league/1")["events"]
    assert "By ending" in arena("show", "league", "--splits").stdout


def test_endings_are_counted_when_the_usual_one_is_not_annihilation(store):
    records = [one for one in map(random_record, range(40)) if one.outcome]
    records.sort(key=lambda one: one.outcome.reason != "forfeit")
    reasons = Counter(one.outcome.reason for one in records[:20])
    assert reasons["forfeit"] > reasons["annihilation"] > 0
    run = refill(store, "match", [pack_game(record) for record in records[:20]])
    assert +Counter(result_of(store, run.name).endings) == reasons


def test_void_pairs_and_benched_bots_count_for_nobody_but_are_exported(store):
    records = [random_record(seed) for seed in range(80)]
    run = refill(store, "league", [pack_game(record) for record in records])
    store.execute("UPDATE entrants SET status = 'benched' WHERE run = ? AND slot = 3", (run.id,))
    pairs = zip(records[::2], records[1::2], list(combinations(range(4), 2)) * 7, strict=False)
    scored = [
        (record, slots)
        for one, two, bots in pairs
        if one.outcome and two.outcome and 3 not in bots
        for record, slots in ((one, bots), (two, bots[::-1]))
    ]
    result = result_of(store, run.name)
    assert result.void_pairs > 0
    assert +Counter(result.endings) == Counter(record.outcome.reason for record, _ in scored)
    labels = [
        row[0] for row in store.execute("SELECT label FROM entrants WHERE run = ?", (run.id,))
    ]
    wins = Counter(
        (labels[slots[record.outcome.winner == "right"]], record.outcome.reason)
        for record, slots in scored
        if record.outcome.winner != "draw"
    )
    assert {(row.bot, row.ending): row.wins for row in result.by_ending if row.wins} == wins
    assert result.sampled_games == result.games == len(scored)
    assert sum(row.turns for row in result.by_class) == result.turns

    rows = exported("league", "--events")
    events = [event for record in records for event in codec.dump_events(record.events)]
    hits = [hit for event in events for hit in event.get("hits", ())]
    assert len({(row["game"], row["event"]) for row in rows}) == len(events)
    assert total(rows, "damage") == sum(hit["damage"] for hit in hits) > total(rows, "dealt")
    assert total(rows, "critical") == sum("critical" in hit for hit in hits)


def test_a_long_run_is_sampled_evenly_over_its_length_and_its_bots(store):
    record = next(one for one in map(random_record, range(50)) if 0 < one.turns < 20)
    run = refill(store, "league", [pack_game(record)] * 1200)  # every 12th pair has the same bots
    sample = sample_pairs(store, run, 50)
    assert [number // 12 for number in sample] == list(range(50))
    pairings = list(combinations(range(4), 2))
    assert set(Counter(bot for n in sample for bot in pairings[n % 6]).values()) == {25}
    assert len({number % 6 for number in sample}) == 6
    assert sample == sample_pairs(store, run, 50)
    assert "By class, from 100 of 1,200 games" in arena("show", "league", "--splits").stdout
    store.execute("UPDATE pairs SET turns = 2000 WHERE run = ?", (run.id,))
    assert result_of(store, run.name).sampled_games == 10


def test_a_damaged_game_is_named_and_spoils_no_other_result(store):
    game = "SELECT replay FROM games WHERE run = ? AND number = 1"
    store.execute(
        f"UPDATE replays SET packed = x'00' WHERE id = ({game})", (get_run(store, "match").id,)
    )
    printed = arena("show", "match", "--splits").stdout
    assert "from 3 of 4 games" in printed
    assert "left out of the class figures: match/1" in printed
    assert "match/1 is damaged" in arena("export", "match", "--events", status=2).stderr
