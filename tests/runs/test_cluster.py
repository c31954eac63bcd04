"""A real Dask scheduler and workers on loopback, each in a folder of its own."""

import json
import sys
from pathlib import Path

import psutil
import pytest

from arena import __version__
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

pytestmark = pytest.mark.bots_in_process  # for the games that the cluster's are compared with


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    root = tmp_path_factory.mktemp("cluster")
    with scheduler(root / "scheduler") as (address, _), worker(root / "a", address) as first:
        yield address, root, first


def test_bots_travel_are_built_once_and_play_the_local_games(cluster, tmp_path):
    address, root, first = cluster
    write_bot("built/b.txt", top="import random")
    build = f"sh -c 'pwd >> {tmp_path}/builds; cp b.txt b.py'"
    write("built/bot.toml", f'build = "{build}"\nrun = "python -m arena.sdk b.py"')
    write("neighbour.py", "")
    league = ("league", "./built", write_bot("b.py", top="import neighbour"), "ninja", "--seed", 1)
    league += ("--games", 8, *short_games(4))
    with worker(root / "b", address) as second:
        there = arena_json(*league, "--cluster", address)
        batched = arena_json(*league, "--cluster", address, "--batch", 8)
        eventually(lambda: not any(psutil.Process(node.pid).children() for node in (first, second)))
    builds = Path("builds").read_text().split()
    assert sorted(Path(one).relative_to(root).parts[0] for one in builds) == ["a", "b"]
    assert there["digest"] == batched["digest"] == arena_json(*league)["digest"]
    assert not list(root.rglob("arena.db"))


def test_a_ladder_and_a_gate_run_there(cluster):
    there = ("--cluster", cluster[0])
    arena("ladder", "add", "ninja", write_bot("b.py"), *short_games(6))
    assert arena_json("ladder", "run", "--games", 4, *there)["games"] == 4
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
    match = ("match", bot, "random", "--games", 2, "--cluster", cluster[0], *short_games(4))
    assert arena_json(*match)["forfeits"] == []
    assert "FileNotFoundError" in arena_json(*match, "--sandbox")["forfeits"][0]["detail"]


def test_a_frozen_hand_in_is_confined_there(cluster, tmp_path):
    need("bwrap")
    write_bot("class/ann.py", top=f"os.system('touch {tmp_path}/free')")
    arena("ladder", "sync", "class", *short_games(2), "--no-sandbox")
    (version,) = arena_json("ladder", "show")["versions"]
    Path("free").unlink()
    arena("ladder", "add", version["frozen"], "random", "--name", "other", *short_games(2))
    Path("free").unlink()  # this process has no sandbox
    arena("ladder", "run", "--name", "other", "--games", 2, "--cluster", cluster[0])
    assert not Path("free").exists()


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
def test_a_scheduler_that_is_lost_at_any_call_is_a_sentence(cluster, monkeypatch, call):
    def lost(*_, **__):
        raise OSError("Stream is closed")

    monkeypatch.setattr(f"distributed.Client.{call}", lost)
    error = arena("match", "ninja", "random", "--cluster", cluster[0], status=4).stderr
    assert "the cluster failed" in error
    assert "Traceback" not in error


def test_a_scheduler_that_is_killed_leaves_no_traceback_in_the_log(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests"))
    killing = """
        import logging, sys
        from distributed import Client
        from arena.cli import main
        from arena.execution import cluster
        from guards import signal_own

        def submit(*args, real=Client.submit, **options):
            signal_own(int(sys.argv[1]), 9, "scheduler")
            try:
                raise OSError("Stream is closed")
            except OSError:  # as Dask does if a write is the first to notice, which is rare
                logging.getLogger("distributed.batched").info("Batched Comm Closed", exc_info=True)
            return real(*args, **options)
        Client.submit = submit
        cluster._CONNECT_SECONDS = 2  # how long Dask hopes for it to come back
        main(sys.argv[2:])
    """
    with scheduler(tmp_path / "s") as (address, process), worker(tmp_path / "w", address) as node:
        match = ("match", "ninja", "random", "--cluster", address)
        script = write("killing.py", killing)
        error = arena(script, process.pid, *match, command=sys.executable, status=4).stderr
        node.kill()
    assert "the cluster failed" in error
    assert "Traceback" not in error


def test_what_is_refused(cluster, monkeypatch):
    match = ("match", "ninja", "random", "--cluster", cluster[0])
    assert "Traceback" not in refused(*match[:-1], "18786x://")
    assert "bot.toml" in refused("match", "cmd:true", *match[2:])
    assert "nothing_here" in refused(
        "match", write_bot("b.py", top="import nothing_here"), *match[2:]
    )
    write("new/atb_arena-99.dist-info/METADATA", "Name: atb-arena\nVersion: 99")
    write("new/atb_arena-99.dist-info/entry_points.txt", "[atb_arena]\nbuiltin = arena_bots")
    monkeypatch.syspath_prepend(Path("new").absolute())
    assert f"has version {__version__} of atb-arena, and needs 99" in refused(*match)
