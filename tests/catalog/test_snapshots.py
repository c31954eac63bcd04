"""What a bot may read and write around its snapshot."""

import os
import signal
import tracemalloc
from pathlib import Path

import pytest

from arena.execution import workspace
from arena.execution.roster import start_here
from arena.settings.shared import Settings
from arena.submissions.intake import take_in
from harness import arena, arena_json, eventually, need, refused, start_arena, write_bot
from shooters import SDK, WORDS, duel, lay_out, lay_out_duel, shooter

pytestmark = pytest.mark.worker_in_process
READS = "open('weights' + '.json').read() == '1'"
MATCH = "./idle.py", "--games", 2, "--jobs", 1, *WORDS


@pytest.fixture(autouse=True)
def idler(scratch_folder):
    lay_out_duel()


def test_edits_to_code_and_data_during_a_run_change_no_game(tmp_path):
    vandal = f"""
    def finish(self, outcome):
        for name in "bot.py", "weights.json":
            Path({str(tmp_path)!r}, "b", name).write_text("0")
        os._exit(0)
    """
    lay_out({"b/bot.py": shooter(READS) + vandal, "b/weights.json": "1"})
    assert duel("match", "./b", "./idle.py", games=4)["wins"] == 4
    assert Path("b/weights.json").read_text() == "0"


def test_a_neighbour_is_taken_once_and_no_other():
    lay_out({"b.py": shooter(READS), "weights.json": "1", "private.txt": ""})
    first, second = (arena("match", "./b.py", *MATCH).stderr for _ in range(2))
    assert "./b.py reads weights.json: starting again" in first
    assert second == ""
    assert [run["games"] for run in arena_json("runs")["runs"]] == [2, 2]
    assert not list(Path(".arena").rglob("private.txt"))


def test_in_the_sandbox_a_neighbour_is_refused_by_name():
    need("bwrap")
    lay_out({"b.py": shooter(READS), "weights.json": "1"})
    said = refused("match", "./b.py", *MATCH, "--sandbox")
    assert "./b.py: it reached for weights.json, which its snapshot lacks" in said


@pytest.mark.parametrize("flags", [["--no-sandbox"], ["--sandbox"]])
def test_a_hand_in_that_reaches_for_a_loose_file_is_broken_and_stops_nobody(flags):
    need("bwrap")
    lay_out({"early.py": shooter(READS), "weights.json": "1", "late.txt": ""}, "in")
    write_bot("in/late.py", "os.path.exists('late.txt')\nreturn End()")
    rows = arena_json("entries", "in", *flags, *WORDS, status=1)["entries"]
    details = {row["entrant"]: row["detail"] for row in rows if row["status"] == "broken"}
    assert "it reached for weights.json" in details["early"]
    assert "it reached for late.txt" in details["late"]


def test_what_is_ignored_is_there_for_its_author_and_may_be_made_elsewhere():
    code = shooter("open('out/games.csv', 'a').write('x') and open('run.log', 'a').write('x')")
    lay_out({"bot.py": code, "bot.toml": SDK + "ignore = ['out']"}, "b")
    lay_out({"out/games.csv": "old", "run.log": ""}, "b")
    assert duel("league", "./b", "./idle.py")["standings"][0]["wins"] == 2
    (frozen,) = (path.parent.parent.name for path in Path(".arena/bots").rglob("bot.toml"))
    assert duel("match", f"b@{frozen}", "./idle.py")["wins"] == 2
    assert (Path("b/out/games.csv").read_text(), Path("b/run.log").read_text()) == ("oldx", "x")


WRITES = "open('games.csv', 'a').write('x')"


@pytest.mark.parametrize("bot", ["./b", "./b/bot.py"])
@pytest.mark.parametrize("before", [None, "old"])
def test_what_a_bot_writes_beside_itself_reaches_its_folder(bot, before):
    lay_out({"b/bot.py": shooter(WRITES)} | ({"b/games.csv": before} if before else {}))
    for _ in range(2):
        assert duel("match", bot, "./idle.py")["wins"] == 2
    assert sorted(os.listdir("b")) == ["bot.py", "games.csv"]
    assert Path("b/games.csv").read_text() == (before or "") + "xx"


def test_a_run_of_a_bot_that_writes_can_go_on():
    lay_out({"b.py": shooter(WRITES)})
    for games in 2, 4:
        assert duel("match", "./b.py", "./idle.py", "--name", "x", games=games)["wins"] == games
    assert Path("games.csv").read_text() == "xx"


def test_it_never_replaces_a_file_that_changed_meanwhile(tmp_path):
    author = f"Path({str(tmp_path)!r}, 'b/games.csv').write_text('by hand')"
    lay_out({"b/bot.py": shooter(f"{WRITES} and {author}"), "b/games.csv": "old"})
    assert "games.2.csv" in arena("match", "./b", *MATCH).stderr
    assert [Path("b", name).read_text() for name in ("games.csv", "games.2.csv")] == [
        "by hand",
        "oldx",
    ]


def test_what_a_bot_wrote_before_the_arena_was_killed_goes_home_with_the_next_command():
    write_bot("b/bot.py", "open('games.csv', 'w').write('x')\ntime.sleep(60)")
    with start_arena("match", "./b", *MATCH) as killed:
        eventually(lambda: [one for one in Path(".arena").rglob("games.csv") if one.stat().st_size])
        killed.send_signal(signal.SIGKILL)
    arena("match", "./plain.py", *MATCH)
    assert Path("b/games.csv").read_text() == "x"


def test_a_bot_cannot_spoil_the_large_files_that_it_shares_with_its_snapshot(monkeypatch):
    monkeypatch.setattr(workspace, "_COPIED_BYTES", 100_000)
    lay_out({"b/bot.py": shooter("open('weights', 'w')"), "b/weights": "w" * 300_000})
    assert duel("league", "./b", "./plain.py")["standings"][0]["wins"] == 2
    assert {path.stat().st_size for path in Path().rglob("weights")} == {300_000}


def test_a_traceback_names_the_authors_own_file(tmp_path):
    write_bot("b/bot.py", top="1 / 0")
    said = refused("match", "./b", *MATCH)
    assert f'File "{tmp_path}/b/bot.py", line 3' in said
    assert ".arena" not in said


def test_the_class_that_plays_is_named_if_there_are_two():
    lay_out({"b.py": shooter("True") + "class Better(Mine): pass"})
    assert "b: Better plays, which extends Mine" in arena("match", "./b.py", *MATCH).stderr


@pytest.mark.bots_in_process
def test_a_folder_of_ones_own_says_which_script_plays_or_is_refused():
    lay_out({"agent.py": shooter("True"), "train.py": ""}, "b")
    assert "agent.py plays, as no other" in arena("match", "./b", *MATCH).stderr
    lay_out({"b/other.py": shooter("False")})
    assert "any of agent.py, other.py could be the bot" in refused("match", "./b", *MATCH)


def test_a_bot_that_is_started_again_between_a_persons_games_is_the_same_bot(context):
    lay_out({"b/bot.py": shooter("True") + "    version = 'first'"})
    with start_here(context, ["./b"], [], Settings()) as [(entrant, client)]:
        client.kill()
        lay_out({"b/bot.py": shooter("True") + "    version = 'second'"})
        assert client.greet().version == entrant.version == "first"


def test_taking_in_a_large_one_file_hand_in_needs_little_more_memory_than_its_size(store):
    book = "BOOK = [" + "(1, 2, 3, 4),\n" * 150_000 + "]\n"
    lay_out({"in/big.py": shooter("True", f"import _shared\n{book}"), "in/_shared.py": ""})
    tracemalloc.start()
    try:
        (hand_in,) = take_in(store, Path("in"))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert hand_in.files == ("big.py", "_shared.py")
    assert peak < 5 * len(book)
