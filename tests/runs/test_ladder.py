import shlex
import shutil
from pathlib import Path

import pytest

from harness import arena, arena_json, refused, short_games, write, write_bot
from local_executor import LocalExecutor


def standings(*args):
    return {row["bot"]: row for row in arena_json("ladder", *args)["standings"]}


@pytest.mark.bots_in_process
def test_a_bot_is_frozen_as_it_joins_and_an_edit_starts_afresh():
    write("mine/helper.py", "")
    bot = write_bot("mine/b.py", top="import helper")
    arena("ladder", "add", "ninja", bot, "--seed", 1, *short_games(4))
    assert standings("run", "--games", 10)["b"]["games"] == 10
    assert "already" in refused("ladder", "add", bot)
    write("mine/helper.py", "edited = True")
    assert arena_json("ladder", "add", bot)["added"][0]["bot"] == "b#2"
    assert standings("show")["b#2"]["games"] == 0
    shutil.rmtree("mine")
    summary = arena_json("ladder", "run", "--games", 30)
    assert (summary["games"], summary["forfeits"]) == (40, [])
    assert all(row["games"] for row in summary["standings"])


@pytest.mark.bots_in_process
def test_a_removed_bot_plays_no_more_and_may_return():
    arena("ladder", "add", "ninja", "random", "offensive", *short_games(4))
    before = standings("run", "--games", 16)
    arena("ladder", "remove", "random")
    assert set(standings("run", "--games", 4)) == {"ninja", "offensive"}
    arena("ladder", "add", "random")
    assert standings("show")["random"]["games"] == before["random"]["games"]
    assert "Did you mean 'ninja'" in refused("ladder", "remove", "ninj")
    assert "--rules" in refused("ladder", "run", "--rules", "field")


@pytest.mark.bots_in_process
def test_a_faulty_bot_is_benched_and_its_forfeits_repeat_from_the_frozen_copy():
    arena("ladder", "add", "ninja", "random", write_bot("b.py", "1 / 0"), *short_games(12))
    Path("b.py").unlink()
    summary = arena_json("ladder", "run", "--games", 40)
    assert [one["bot"] for one in summary["left_out"]] == ["b"]
    again = arena_json(*shlex.split(summary["forfeits"][0]["command"])[1:])
    assert again["forfeits"][0]["detail"] == summary["forfeits"][0]["detail"]


@pytest.mark.bots_in_process
def test_a_name_never_becomes_a_path_and_a_changed_copy_is_refused():
    write_bot("mine/b.py")
    write("mine/bot.toml", "name = '../../x'\nrun = 'python -m arena.sdk b.py'")
    arena("ladder", "add", "./mine", "random", "--name", "../up", "--jobs", 1, *short_games(2))
    assert set(standings("run", "--games", 2, "--jobs", 1, "--name", "../up")) == {
        "../../x",
        "random",
    }
    assert not list(Path.cwd().parent.glob("[xu]*")) + list(Path().rglob("x*"))
    next(Path(".arena/bots").rglob("b.py")).write_text("")
    assert "has been changed" in refused("ladder", "run", "--name", "../up")


@pytest.mark.bots_in_process
def test_a_folder_of_entries_joins_whole():
    write_bot("class/ann.py")
    write_bot("class/bob/bot.py", "return [End()]")
    added = arena_json("ladder", "add", "./class/")["added"]
    assert len(added) == 2
    assert added[0]["bot"] == "ann"


@pytest.mark.bots_in_process
def test_set_is_for_the_bots_that_join():
    arena(
        "ladder", "add", "random", "offensive", "--set", "offensive.retarget=0.5", *short_games(2)
    )
    arena("ladder", "add", "offensive:retarget=0.25")
    arena("ladder", "add", "random", "--set", "random.draws=3")
    arena("ladder", "run", "--games", 16)
    bots = [arena_json("replay", f"ladder/{game}")["bots"].values() for game in range(0, 16, 2)]
    options = {bot["bot"]: bot["options"] for sides in bots for bot in sides}
    assert sorted(bot["retarget"] for bot in options.values() if "retarget" in bot) == [0.25, 0.5]
    assert sorted(bot["draws"] for bot in options.values() if "draws" in bot) == [3, 10]


@pytest.mark.bots_in_process
def test_what_cannot_join():
    assert "ladder add" in refused("ladder", "run")
    assert "bot.toml" in refused("ladder", "add", "cmd:true")
    assert "nothing_here" in refused("ladder", "add", write_bot("b.py", top="import nothing_here"))
    arena("ladder", "add", "random")
    assert "two bots" in refused("ladder", "run")


@pytest.mark.bots_in_process
def test_a_large_ladder_gives_a_worker_a_table_at_a_time_and_goes_on_where_it_stopped(monkeypatch):
    bots = [write_bot(f"b{number}/bot.py", top=f"# {number}") for number in range(20)]
    for name in "whole", "parts":
        arena("ladder", "add", *bots, "--name", name, "--seed", 1, *short_games(1))
    seated, play = [], LocalExecutor.play

    def noting(self, chunks):
        chunks = list(chunks)
        seated.extend({launch.id for pair in chunk for launch in pair.launches} for chunk in chunks)
        return play(self, chunks)

    monkeypatch.setattr(LocalExecutor, "play", noting)
    whole = arena_json("ladder", "run", "--name", "whole", "--games", 160, "--jobs", 1)
    assert max(map(len, seated)) <= 8
    assert sum(map(len, seated)) < 64
    assert all(row["games"] for row in whole["standings"])
    arena("ladder", "run", "--name", "parts", "--games", 50, "--jobs", 2)
    assert (
        arena_json("ladder", "run", "--name", "parts", "--games", 110, "--jobs", 1)["digest"]
        == whole["digest"]
    )
