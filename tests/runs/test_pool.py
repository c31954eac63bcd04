from pathlib import Path

import pytest

from arena.execution.schedule import MOST_BOTS_RUNNING
from harness import arena, arena_json, raw_bot, short_games, write_bot

KILL_WORKER = "import guards as g; g.signal_own(g.parent_of(os.getppid()), 9, g.WORKER); sleep(60)"


def test_a_dead_worker_is_never_a_bots_loss():
    once = f"if message['game'] == 3 and not os.path.exists('x'): open('x', 'w'); {KILL_WORKER}"
    flags = ("random", "--games", 8, "--seed", 1)
    done = arena("match", raw_bot("turn", once), *flags)
    assert "a worker process died" in done.stderr
    assert arena_json("match", raw_bot(), *flags)["digest"] in done.stdout


def test_a_worker_that_keeps_dying_is_the_arenas_failure():
    killer = raw_bot("turn", KILL_WORKER)
    done = arena("match", killer, "random", "--games", 2, status=4)
    assert f"3 times with {killer} and random in play" in done.stderr
    assert "the arena failed" in done.stderr
    assert done.stdout == ""


@pytest.mark.slow
def test_a_large_field_keeps_few_processes_and_starts_few():
    top = """
        import psutil
        print(len(psutil.Process().parent().parent().children()), file=open("alive", "a"))
    """
    bots = [write_bot("b.py", top=top)] * (MOST_BOTS_RUNNING + 2)
    summary = arena_json("league", *bots, "--games", 2, "--jobs", 1, *short_games(1))
    alive = [int(line) for line in Path("alive").read_text().split()]
    assert max(alive) == MOST_BOTS_RUNNING
    assert len(alive) < summary["games"] / 5
