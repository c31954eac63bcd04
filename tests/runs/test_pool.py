from arena.execution import worker
from arena.execution.schedule import MOST_BOTS_RUNNING
from harness import arena, arena_json, executor, raw_bot, short_games
from local_executor import LocalClient, LocalExecutor

KILL_WORKER = "import guards as g; g.signal_own(g.parent_of(os.getppid()), 9, g.WORKER); sleep(60)"


def test_a_dead_worker_is_never_a_bots_loss():
    once = f"if message['game'] == 3 and not os.path.exists('x'): open('x', 'w'); {KILL_WORKER}"
    flags = ("random", "--games", 6, "--seed", 1, "--jobs", 1, *short_games(8))
    done = arena("match", raw_bot("turn", once), *flags)
    assert "a worker process died" in done.stderr
    assert arena_json("match", raw_bot(), *flags)["digest"] in done.stdout


def test_a_worker_that_keeps_dying_is_the_arenas_failure():
    killer = raw_bot("turn", KILL_WORKER)
    done = arena("match", killer, "random", "--games", 2, *short_games(8), status=4)
    assert f"3 times with {killer} and random in play" in done.stderr
    assert "the arena failed" in done.stderr
    assert done.stdout == ""


def test_a_large_field_keeps_few_processes_and_starts_few(monkeypatch):
    running, counts = set(), []

    class CountedClient(LocalClient):
        def __init__(self, launch, _notify):
            super().__init__(launch)
            running.add(self)
            counts.append(len(running))

    class RealWorker(LocalExecutor):
        def __init__(self, jobs, notify, _warn):
            self.jobs, self._worker = jobs, worker.Worker(notify, direct=True)

    monkeypatch.setattr(worker, "Client", CountedClient)
    monkeypatch.setattr(worker, "stop_clients", running.difference_update)
    monkeypatch.setattr(executor, "start", RealWorker)
    bots = ["random"] * (MOST_BOTS_RUNNING + 2)
    summary = arena_json("league", *bots, "--games", 2, "--jobs", 1, *short_games(1))
    assert max(counts) == MOST_BOTS_RUNNING
    assert len(counts) < summary["games"] / 5
