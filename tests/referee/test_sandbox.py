"""Each guard of `--sandbox`, against small bots and the files and listeners of this test."""

import json
import os
import signal
import socket
import subprocess
import sys
import sysconfig
import textwrap
from pathlib import Path

import psutil
import pytest

from arena.catalog.finder import Finder
from arena.execution.launching import launch_of
from arena.execution.workspace import Workspace
from arena.folders import compiled_folder
from arena.observer import Observer
from arena.settings.shared import Settings
from guards import confined_only
from harness import (
    alive,
    arena,
    arena_json,
    eventually,
    need,
    raw_bot,
    refused,
    short_games,
    start_arena,
    write,
    write_bot,
)
from scripted_client import SlowClient, play_left

TRY = """
import json, socket, subprocess
def works(action):
    try:
        action()
    except (OSError, MemoryError):
        return False
    return True
"""
HOSTILE = confined_only() + TRY


@pytest.fixture(autouse=True)
def _bubblewrap():
    need("bwrap")


def match(bot, *flags, **options):
    flags = ("--games", 2, "--turn-ms", 60_000, *short_games(4), *flags)
    return arena_json("match", bot, raw_bot(), *flags, **options)


def attempts(actions, *flags, top=TRY, **options):
    """Which of these expressions succeed in a bot."""
    listed = ", ".join(f"{name!r}: works(lambda: {code})" for name, code in actions.items())
    bot = write_bot("class/b.py", f"raise Exception(json.dumps({{{listed}}}))", top=top)
    detail = match(bot, *flags, **options)["forfeits"][0]["detail"]
    return {name for name, worked in json.loads(detail[detail.index("{") :]).items() if worked}


def test_a_bot_sees_only_its_own_files_and_no_network(tmp_path):
    secrets = {"rival": "class/rival.py", "home": "home/secret", "store": ".arena/arena.db"}
    write(secrets["rival"], "")
    write(secrets["home"], "")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        actions = {name: f"open({str(tmp_path / path)!r})" for name, path in secrets.items()} | {
            "network": f"socket.create_connection({listener.getsockname()}, 5)",
            "environment": "os.environ.get('SECRET') or open('')",
            "processes": f"os.getpgid({os.getpid()})",
            "write own": "open('new', 'w')",
            "read own": "open(__file__)",
            "scratch": "open(os.environ.get('TMPDIR', '/tmp') + '/scratch', 'w')",
        }
        env = os.environ | {"HOME": str(tmp_path / "home"), "SECRET": "1", "TMPDIR": str(tmp_path)}
        assert attempts(actions, env=env) == set(actions)  # so that each attempt means something
        assert attempts(actions, "--sandbox", env=env) == {"write own", "read own", "scratch"}


def test_a_store_inside_a_shown_folder_stays_hidden(tmp_path):
    shown = write(tmp_path / "tools/lib", "")
    env = os.environ | {
        "ARENA_SANDBOX_PATHS": str(tmp_path / "tools"),
        "ARENA_HOME": str(tmp_path / "tools/store"),
    }
    actions = {"tool": f"open({shown!r})", "store": f"open('{tmp_path}/tools/store/arena.db')"}
    assert attempts(actions, "--sandbox", env=env) == {"tool"}


def test_memory_and_scratch_space_are_limited():
    actions = {
        "some memory": "bytearray(50 << 20)",
        "much memory": "bytearray(600 << 20)",
        "fill scratch": "[os.write(os.open(f'/tmp/{n}', 65), bytes(1 << 20)) for n in range(80)]",
        "fill shared": "[open(f'/dev/shm/{n}', 'wb', 0).write(bytes(1 << 20)) for n in range(80)]",
        "fill own": "[open(f'{n}', 'wb', 0).write(bytes(1 << 20)) for n in range(80)]",
        "elsewhere": "open('/dev/x', 'w')",
        "root": "open('/x', 'w')",
    }
    assert attempts(actions, "--sandbox", "--memory-mb", 300, top=HOSTILE) == {"some memory"}


HOG = "[sys.executable, '-c', 'import time; x = bytearray(b\"x\") * (100 << 20); time.sleep(60)']"


@pytest.mark.parametrize(
    ("act", "words"),
    [
        (f"[subprocess.Popen({HOG}) for _ in range(4)]", ["300 MB of memory"]),
        # Root's count of processes is not limited by the kernel, and anyone else's is.
        (
            "[os.posix_spawn('/bin/sleep', ['sleep', '60'], {}) for _ in range(300)]",
            ["256 processes", "BlockingIOError"],
        ),
    ],
)
def test_limits_hold_for_all_its_processes_together(raw, act, words):
    bot = raw("turn", f"{HOSTILE}{act}\nsleep(50)", memory_mb=300 if "Popen" in act else 2000)
    (fault,) = play_left(bot).faults
    assert any(text in fault.detail + fault.output for text in words)


SPIN = "ulimit -t 120; while :; do :; done"
SPINNER = f"subprocess.Popen(['sh', '-c', {SPIN!r}], start_new_session=True)"


def test_a_bot_is_stopped_while_it_is_not_its_turn_and_dies_with_the_arena():
    spinner = write_bot("spinner.py", top=HOSTILE + SPINNER)
    thinker = write_bot("thinker.py", "subprocess.run(['sleep', '600'])", top=TRY)
    run = start_arena("match", spinner, thinker, "--sandbox", "--turn-ms", 0, "--jobs", 1)

    def named(name):
        family = psutil.Process(run.pid).children(recursive=True)
        return [one for one in family if alive(one) and one.name() == name]

    try:
        eventually(lambda: named("sleep"))
        eventually(lambda: named("sh")[0].status() == psutil.STATUS_STOPPED)
        family = psutil.Process(run.pid).children(recursive=True)
    finally:
        run.send_signal(signal.SIGKILL)
        run.communicate()
    eventually(lambda: not any(map(alive, family)))


@pytest.mark.alone
def test_a_bot_that_wakes_itself_forfeits(raw):
    act = """
        import ctypes, signal, struct, threading
        signal.signal(signal.SIGCONT, lambda *_: None)
        libc, timer = ctypes.CDLL(None), ctypes.c_void_p()
        libc.timer_create(1, struct.pack("Pii", 0, 18, 0) + bytes(48), ctypes.byref(timer))
        libc.timer_settime(timer, 0, struct.pack("4l", 0, 10**7, 0, 10**7), None)
        def spin():
            while time.process_time() < 120:
                pass
        threading.Thread(target=spin, daemon=True).start()
    """
    bot = raw("turn", HOSTILE + textwrap.dedent(act), memory_mb=1024)
    (fault,) = play_left(bot, opponent=SlowClient(0.6)).faults
    assert "not its turn" in fault.detail


@pytest.mark.parametrize("transport", ["ipc", "tcp"])
def test_a_flood_costs_that_bot_the_game_and_the_league_goes_on(transport):
    flooder = raw_bot("turn", "send(*[bytes(60_000)] * 5000); answer = None")
    flags = ("--games", 2, "--sandbox", "--transport", transport, "--turn-ms", 60_000)
    honest = raw_bot("hello", "answer['name'] = 'a'"), raw_bot("hello", "answer['name'] = 'b'")
    summary = arena_json("league", flooder, *honest, *flags, "--jobs", 1, *short_games())
    assert summary["games"] == 6
    assert [(one["bot"], one["fault"]) for one in summary["forfeits"]] == [
        ("raw", "bad_message")
    ] * 4


def test_a_build_is_confined_too(tmp_path):
    secret = write(tmp_path / "secret", "")
    write_bot("mine/b.py")
    build = json.dumps(["sh", "-c", f"touch built && cat {secret}"])
    write("mine/bot.toml", f"build = {build}\nrun = 'python -m arena.sdk b.py'")
    assert match("./mine")["forfeits"] == []
    assert "secret: No such file" in refused("match", "./mine", "random", "--sandbox")


def test_every_game_has_its_own_seeds_and_a_drawn_seed_waits_for_the_end():
    stuck = "os.system('sleep 600') if message['game'] == 2 else None"
    run = start_arena("match", raw_bot("turn", stuck), raw_bot(), "--sandbox", "--turn-ms", 0)
    try:
        eventually(lambda: [one for one in arena_json("runs")["runs"] if one["games"]])
    finally:
        run.terminate()
        run.communicate()
    assert arena_json("show", "match-1")["seed"] is None
    assert "but was another" in refused("match", "a", "b", "--name", "match-1", "--seed", 1)
    assert len({arena_json("replay", f"match-1/{n}")["seed"] for n in (0, 1)}) == 2


@pytest.mark.bots_in_process
def test_the_drawn_seed_repeats_the_run():
    command = ("match", "ninja", "random", "--games", 2, "--sandbox")
    first = arena_json(*command)
    assert arena_json(*command, "--seed", first["seed"])["digest"] == first["digest"]


def test_a_built_in_bot_that_needs_numba_plays():
    assert match("mcts", "--sandbox", "--startup-ms", 400_000)["forfeits"] == []


def test_a_built_in_bot_can_only_read_the_users_machine_code(store, monkeypatch, tmp_path):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    bot = Finder(store, print).find("random")
    with Workspace(store, print) as workspace:
        words = launch_of(bot, Settings(sandbox=True), Observer(), workspace).sandbox.bubblewrap
    assert words[words.index(str(compiled_folder())) - 1] == "--ro-bind"
    assert "--bind" not in words


# It stands for `sim.jit`, and tells in each game which files it found at its start.
COMPILES = """
from arena.folders import compiled_folder
folder = compiled_folder()
found = sorted(os.listdir(folder))
works(lambda: (folder / f"before-{len(found)}").write_text("code"))
works(lambda: os.symlink(__file__, folder / "link"))
works(lambda: os.mkfifo(folder / "pipe"))
works(lambda: os.mkdir(folder / "folder"))
works(lambda: os.truncate(os.open(folder / "huge", os.O_CREAT | os.O_WRONLY), 40 << 20))
"""
TELLS = """
wrote = works(lambda: (folder / "dice").write_text("6"))
raise Exception(json.dumps([found, wrote]))
"""


def test_only_what_a_snapshot_compiled_before_any_game_reaches_its_later_processes():
    def told(bot):
        details = [forfeit["detail"] for forfeit in match(bot, "--sandbox")["forfeits"]]
        return [json.loads(detail[detail.index("[") :]) for detail in details]

    first, later = [[], True], [["before-0"], False]
    bot = write_bot("class/b.py", TELLS, top=HOSTILE + COMPILES)
    assert told(bot) == [first, later]
    assert told(bot) == [later, later]
    assert told(write_bot(bot, TELLS, top=HOSTILE + COMPILES + "# edited")) == [first, later]
    assert not (compiled_folder() / "before-0").exists()


@pytest.mark.bots_in_process
def test_an_unchanged_bot_fails_the_gate_in_the_sandbox():
    flags = ("--baseline", "ninja", "--opponent", "random", "--max-games", 2, "--sandbox")
    assert "very same bot" in arena("regress", "ninja", *flags, status=1).stdout


def test_without_a_working_bubblewrap_it_refuses():
    bot = write_bot("b.py", top="open('ran', 'w')")
    command = ("league", bot, "random", "ninja", "--sandbox", "--skip-broken")
    env = os.environ | {"PATH": str(Path("bin").absolute())}
    assert "not installed" in refused(*command, env=env)
    Path(write("bin/bwrap", f"#!{sys.executable}\nraise SystemExit('no namespaces')")).chmod(0o755)
    assert "no namespaces" in refused(*command, env=env)
    write("bin/bwrap", f"#!{sys.executable}\nexit('bwrap: setting up uid map: Permission denied')")
    assert "AppArmor" in refused(*command, env=env)
    assert not Path("ran").exists()


def test_it_works_with_no_home_to_write_in_and_through_a_linked_python(tmp_path):
    Path("links").mkdir()
    Path("links/python").symlink_to(Path(sys.executable).resolve())
    subprocess.run(["links/python", "-m", "venv", "--without-pip", "env"], check=True)
    assert Path("env/bin/python").readlink() == tmp_path / "links/python"
    packages = sysconfig.get_path("purelib")
    pth = f"import site; site.addsitedir({packages!r})"
    write(next(Path("env").glob("lib/*/site-packages")) / "ours.pth", pth)
    env = os.environ | {"HOME": "/proc/none", "ARENA_SANDBOX_PATHS": packages}
    command = ("-m", "arena", "match", "ninja", "random", "--games", 2, "--sandbox")
    assert arena_json(*command, command="env/bin/python", env=env)["games"] == 2


def test_without_libseccomp_only_the_sandbox_refuses():
    write("lib/libseccomp.so.2", "not a library")
    env = os.environ | {"LD_LIBRARY_PATH": str(Path("lib").absolute())}
    said = refused("match", "random", "random", "--sandbox", env=env)
    assert "apt install libseccomp2" in said
    assert "--no-sandbox" in said
    assert match(raw_bot(), "--jobs", 1, env=env)["games"] == 2


def test_a_bot_cannot_signal_the_sandboxs_init(raw):
    bot = raw("turn", f"{HOSTILE}os.kill(1, 2); os.kill(1, 9)", memory_mb=1024)
    assert play_left(bot).faults == []
