"""A real Dask scheduler and workers on loopback, each in a folder of its own."""

import json
import sys
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest

from clusters import scheduler, worker
from harness import (
    ROOT,
    alive,
    arena,
    arena_json,
    eventually,
    need,
    refused,
    short_games,
    start_arena,
    write,
    write_bot,
)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    root = tmp_path_factory.mktemp("cluster")
    with ExitStack() as stack:
        address, _ = stack.enter_context(scheduler(root / "scheduler"))
        workers = [stack.enter_context(worker(root / name, address)) for name in "ab"]
        yield address, root, workers


def test_bots_travel_are_built_once_and_play_the_local_games(cluster, tmp_path):
    address, root, workers = cluster
    write_bot("built/b.txt", top="import random")
    build = f"sh -c 'pwd >> {tmp_path}/builds; cp b.txt b.py'"
    write("built/bot.toml", f'build = "{build}"\nrun = "python -m arena.sdk b.py"')
    write("neighbour.py", "")
    league = ("league", "./built", write_bot("b.py", top="import neighbour"), "ninja", "--seed", 1)
    league += short_games(6)
    there = arena_json(*league, "--cluster", address)
    batched = arena_json(*league, "--cluster", address, "--batch", 8)
    builds = Path("builds").read_text().split()
    assert sorted(Path(one).relative_to(root).parts[0] for one in builds) == ["a", "b"]
    assert there["digest"] == batched["digest"] == arena_json(*league)["digest"]
    assert not list(root.rglob("arena.db"))
    eventually(lambda: not any(psutil.Process(one.pid).children() for one in workers))


def test_a_ladder_and_a_gate_run_there(cluster):
    there = ("--cluster", cluster[0])
    arena("ladder", "add", "ninja", write_bot("b.py"), *short_games(6))
    assert arena_json("ladder", "run", "--games", 20, *there)["games"] == 20
    gate = ("regress", "ninja", "--opponent", "random", "--setups", "smoke", *short_games(40))
    gate += ("--max-games", 20, "--positions", "tactics-1")
    assert arena_json(*gate, *there, status=3)["digest"] == arena_json(*gate, status=3)["digest"]


def test_a_tuning_finds_there_what_it_finds_here(cluster):
    tune = ("tune", "offensive", "--against", "random", "--trials", 2, "--games", 4, "--seed", 1)
    tune += short_games(40)
    there = arena_json(*tune, "--name", "there", "--cluster", cluster[0], "--batch", 4)
    assert there == {**arena_json(*tune, "--name", "here"), "name": "there"}


def test_the_sandbox_holds_there(cluster):
    need("bwrap")
    bot = write_bot("b.py", f"open({str(cluster[1] / 'a/log')!r}); return End()")
    match = ("match", bot, "random", "--games", 2, "--cluster", cluster[0])
    assert arena_json(*match)["forfeits"] == []
    assert "FileNotFoundError" in arena_json(*match, "--sandbox")["forfeits"][0]["detail"]


def test_a_killed_worker_loses_no_game_and_doubles_none(cluster, tmp_path):
    act = f"""
        if os.environ.get("DOOMED"):
            open({str(tmp_path / "playing")!r}, "w").close()
            time.sleep(600)
        return End()
    """
    match = ("match", write_bot("b.py", act), "random", "--games", 60, "--seed", 1, "--turn-ms", 0)
    match += short_games(4)
    with worker(tmp_path / "doomed", cluster[0], DOOMED="1") as doomed:
        run = start_arena(*match, "--cluster", cluster[0], "--json")
        eventually(Path("playing").exists)
        family = psutil.Process(doomed.pid).children(recursive=True)
        doomed.kill()
        summary = json.loads(run.communicate()[0])
    assert (summary["games"], summary["digest"]) == (60, arena_json(*match)["digest"])
    eventually(lambda: not any(map(alive, family)))


@pytest.mark.parametrize("call", ["run", "nthreads", "submit"])
def test_a_scheduler_killed_before_any_call_is_a_sentence(tmp_path, monkeypatch, call):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests"))
    killing = """
        import logging, sys
        from distributed import Client
        from arena.cli import main
        from arena.execution import cluster
        from guards import signal_own

        call, pid = sys.argv[1:3]
        real = getattr(Client, call)
        def after_the_kill(*args, **options):
            signal_own(int(pid), 9, "scheduler")
            try:
                raise OSError("Stream is closed")
            except OSError:  # as Dask does if a write is the first to notice, which is rare
                logging.getLogger("distributed.batched").info("Batched Comm Closed", exc_info=True)
            return real(*args, **options)
        setattr(Client, call, after_the_kill)
        cluster._CONNECT_SECONDS = 2  # how long Dask hopes for it to come back
        main(sys.argv[3:])
    """
    with scheduler(tmp_path / "s") as (address, process), worker(tmp_path / "w", address) as one:
        match = ("match", "ninja", "random", "--cluster", address)
        script = write("killing.py", killing)
        error = arena(script, call, process.pid, *match, command=sys.executable, status=4).stderr
        one.kill()
    assert "the cluster failed" in error
    assert "Traceback" not in error


def test_what_is_refused(cluster, tmp_path):
    match = ("match", "ninja", "random", "--cluster", cluster[0])
    assert "Traceback" not in refused(*match[:-1], "18786x://")
    assert "bot.toml" in refused("match", "cmd:true", *match[2:])
    assert "nothing_here" in refused(
        "match", write_bot("b.py", top="import nothing_here"), *match[2:]
    )
    write(
        "old/atb_arena-0.dist-info/METADATA", "Metadata-Version: 2.1\nName: atb-arena\nVersion: 0.0"
    )
    with worker(tmp_path / "stale", cluster[0], PYTHONPATH=str(tmp_path / "old")):
        assert "has version 0.0" in refused(*match)
