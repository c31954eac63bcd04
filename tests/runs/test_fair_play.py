"""The reserve of time, and hiding the built-in bots."""

import pytest

from harness import arena, arena_json, need, refused, short_games, write, write_bot

HIDDEN = "--sandbox", "--hide-built-ins"
COPYCAT = "from arena_bots.offensive import Offensive\nclass Mine(Offensive): pass\n"


@pytest.mark.alone
def test_one_pause_comes_out_of_the_bank_and_each_game_has_a_new_one():
    pause = """
        self.turns = getattr(self, "turns", 0) + 1
        assert self.time_ms <= 200
        assert self.bank_ms == 700 if self.turns == 1 else self.bank_ms <= 550
        time.sleep(0.45 * (self.turns <= PAUSES))
        return End()
    """
    flags = "--games", 2, "--turn-ms", 200, "--bank-ms", 700, "--seed", 1, *short_games(30)
    once = write_bot("once.py", pause, "PAUSES = 1")
    assert arena_json("match", once, "random", *flags)["forfeits"] == []
    always = write_bot("always.py", pause, "PAUSES = 99")
    forfeits = arena_json("match", always, "random", *flags)["forfeits"]
    assert [one["fault"] for one in forfeits] == ["timeout"] * 2
    assert "ms of its bank" in forfeits[0]["detail"]
    assert "--bank-ms 700" in forfeits[0]["command"]


def test_flags_that_cannot_work_are_refused():
    assert "--turn-ms 0" in refused("match", "random", "ninja", "--turn-ms", 0, "--bank-ms", 5)
    both = "--hide-built-ins", "--no-sandbox"
    assert "needs the sandbox" in refused("match", "random", "ninja", *both)


@pytest.mark.worker_in_process
def test_an_entry_cannot_use_a_hidden_bot_nor_copy_one_in_its_build():
    need("bwrap")
    flags = "--games", 2, *short_games()
    copycat = write("copycat.py", COPYCAT)
    write_bot("builder/bot.py")
    manifest = "build = \"python -c 'import arena_bots.ninja'\"\nrun = 'python -m arena.sdk bot.py'"
    write("builder/bot.toml", manifest)
    assert not arena_json("match", copycat, "./builder", "--sandbox", *flags)["forfeits"]
    bots = copycat, "./builder", write_bot("honest.py"), "ninja"
    league = arena_json("league", *bots, *HIDDEN, "--skip-broken", *flags)
    reasons = {one["bot"]: one["reason"] for one in league["left_out"]}
    assert "hides those" in reasons[copycat]
    assert "did not build" in reasons["./builder"]
    assert {row["bot"] for row in league["standings"]} == {"honest", "ninja"}


def test_frozen_built_in_bots_play_on_a_ladder_that_hides_them():
    need("bwrap")
    arena("ladder", "add", "ninja", "offensive", *HIDDEN, "--jobs", 1, *short_games())
    assert "hides those" in refused("ladder", "add", write("copycat.py", COPYCAT))
    assert arena_json("ladder", "run", "--games", 2, "--jobs", 1)["forfeits"] == []
