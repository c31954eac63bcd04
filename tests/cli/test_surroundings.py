"""The command on ordinary machines: no terminal, no rights, no room, and other spellings."""

import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from urllib.request import urlopen

import pytest

from arena import toml_file
from arena.game import CLASSIC, Game, random_setup
from arena.positions.file import read_positions
from arena.sdk import Bot, Move, option
from arena.setups.choice import find_suite
from harness import (
    ARENA,
    ROOT,
    arena,
    arena_json,
    in_this_folder,
    need,
    refused,
    short_games,
    write,
    write_bot,
)

MATCH = ("match", "ninja", "random", "--games", 2, "--jobs", 1, "--turn-ms", 0)
JOINED, APART = "Zo\xe9", "Zoe\u0301"


def shell(line, *args, **options):
    return arena("-c", line, ARENA, *args, command="sh", **options)


def test_a_bot_in_a_unit_test_has_its_defaults():
    class Mine(Bot):
        column: int = option(3, min=1)

        def act(self, state):
            return Move(self.column - 1, 0)

    bot, state = Mine(), Game(CLASSIC, random_setup(CLASSIC, 1), 1).state
    assert bot.act(state) == Move(2, 0)
    bot.column = 5
    assert (bot.act(state), Mine().act(state)) == (Move(4, 0), Move(2, 0))


def test_progress_is_told_even_during_one_long_turn():
    hasty = "from arena.cli import main, output; output._QUIET_SECONDS = 0.05; main()"
    act = "while not os.path.exists('go'):\n    time.sleep(0.01)\nreturn End()"
    match = [
        "match",
        write_bot("b.py", act, in_this_folder()),
        *map(str, MATCH[2:]),
        *short_games(),
    ]
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", hasty, *match], **pipes) as run:
        line = next(line for line in run.stderr if "games" in line)
        write("go", "")
        run.communicate()
    assert re.fullmatch(r"Running for \d+:\d\d, at 0 of 2 games.\n", line)
    assert run.returncode == 0


@pytest.mark.bots_in_process
def test_the_store_hides_from_git_but_hides_nothing_of_the_users(monkeypatch):
    need("git")
    shell("git init -q")
    arena(*MATCH)
    assert shell("git status --porcelain").stdout == ""
    write("mine/notes.txt", "")
    monkeypatch.setenv("ARENA_HOME", "mine")
    arena(*MATCH)
    assert "mine/notes.txt" in shell("git status --porcelain -uall").stdout


EACH_LINE = """
import json, sys
from click.testing import CliRunner
from arena.cli import main
done = [CliRunner().invoke(main, line, catch_exceptions=False) for line in sys.argv[1:]]
print(json.dumps([(result.exit_code, result.output) for result in done]))
"""


def read_only():
    """The words that start a program which cannot write to the store."""
    need("bwrap")
    store = str(Path(".arena").absolute())
    return ["bwrap", "--dev-bind", "/", "/", "--ro-bind", store, store, "--die-with-parent"]


def run_read_only(*lines):
    """The status and the output of each command, all from one process."""
    command = [*read_only(), sys.executable, "-c", EACH_LINE, *lines]
    return json.loads(subprocess.check_output(command))


@pytest.mark.bots_in_process
def test_a_read_only_store_is_read_and_says_why_it_is_not_written():
    arena(*MATCH, "--name", "r")
    readers = "runs", "show r", "games r", "replay r/0", "export r", "releases"
    writers = "match ninja random --games 2", "delete r"
    *read, report, match, delete = run_read_only(*readers, "report r --html r.html", *writers)
    assert read == [[0, arena(*line.split()).stdout] for line in readers]
    assert report == [0, "Wrote r.html.\n"]
    for status, message in match, delete:
        assert status == 2
        assert re.search("read-?only", message, re.IGNORECASE)
    serve = [*read_only(), ARENA, "serve", "--port", "0"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server:
        try:
            with urlopen(server.stdout.readline().split()[-1]) as page:
                assert b"match" in page.read()
        finally:
            server.kill()


@pytest.mark.parametrize("ends", [[""], ["", "-wal"], ["", "-wal", "-shm"]], ids="".join)
def test_a_read_only_store_may_be_old_or_have_a_log(ends):
    shutil.copy(ROOT / "tests/data/store-1.db", "live.db")
    os.mkdir(".arena")
    with closing(sqlite3.connect("live.db", isolation_level=None)) as db:
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("UPDATE runs SET name = 'logged' WHERE name = 'kept'")
        for end in ends:
            shutil.copy(f"live.db{end}", f".arena/arena.db{end}")
    name = "logged" if "-wal" in ends else "kept"
    show, releases, delete = run_read_only(f"show {name} --json", "releases", f"delete {name}")
    assert (show[0], releases[0], delete[0]) == (0, 0, 2)
    assert json.loads(show[1])["games"] > 0
    assert "cannot be written" in delete[1]


@pytest.mark.parametrize(("stored", "typed"), [(JOINED, APART), (APART, JOINED)])
def test_accents_are_found_in_either_form(stored, typed):
    source = f"""
        from arena.sdk import *
        class Mine(Bot):
            word: str = option("")
            def act(self, state):
                assert self.word == {APART!a}
                return End()
    """
    flags = (*MATCH[2:], *short_games(), "--name", stored, "--set", f"{typed}.word={APART}")
    summary = arena_json("match", write(f"{stored}.py", source), *flags)
    assert (summary["bots"][0], summary["forfeits"]) == (JOINED, [])
    with closing(sqlite3.connect(".arena/arena.db", isolation_level=None)) as db:
        db.execute("UPDATE entrants SET label = ? WHERE slot = 0", (stored,))
    assert arena_json("games", typed, "--bot", typed)["total"] == 2
    assert arena("delete", typed, stored).stdout.count("Deleted") == 1


def test_ctrl_c_while_the_commands_load():
    write("early/click.py", "import os, signal; os.kill(os.getpid(), signal.SIGINT)")
    done = arena("runs", status=130, env=os.environ | {"PYTHONPATH": "early"})
    assert done.stderr == "Interrupted.\n"


@pytest.mark.bots_in_process
def test_output_that_is_closed_or_full():
    arena(*MATCH, "--name", "r")
    assert "standard output is closed" in shell('"$0" export r >&-', status=2).stderr
    assert shell('"$0" export r -o r.csv >&- && "$0" runs <&- >&- 2>&-').stderr == "Wrote r.csv.\n"
    for line in "export r > /dev/full", "export r -o /dev/full", "show r > /dev/full":
        error = shell(f'"$0" {line}', status=4).stderr
        assert error == "Error: cannot write: No space left on device.\n"


def test_too_few_descriptors():
    starved = """
        import resource
        from arena.cli import main
        resource.setrlimit(resource.RLIMIT_NOFILE, (3, 3))
        main(["match", "random", "random"])
    """
    error = arena(write("starved.py", starved), command=sys.executable, status=4).stderr
    assert error.startswith("Error: Too many open files. Raise `ulimit -n`")


@pytest.mark.parametrize(
    ("text", "place"),
    [(r'bots = ["random", "a\u0000.py"]', "bots[1]"), (r'"a\u0000" = 1', r"'a\x00'")],
)
def test_a_nul_in_a_toml_file(text, place):
    assert f"{place} has a NUL" in refused("league", write("league.toml", text))


def test_a_rule_file_is_read_once_however_it_is_spelt(monkeypatch):
    write("sub/r.toml", "turn_limit = 9")
    os.symlink("sub/r.toml", "link.toml")
    os.link("sub/r.toml", "hard.toml")
    paths = ["sub/r.toml", "./sub//r.toml", "sub/../sub/r.toml", "link.toml", "hard.toml"]
    read, real = [], toml_file.read_text
    monkeypatch.setattr(toml_file, "read_text", lambda *args: read.append(args) or real(*args))
    setups = "".join(f'[[setup]]\nrules = "{one}"\nlineup = ["archer"]\n' for one in paths)
    suite = find_suite(write("suite.toml", setups))
    assert ([one.rules.turn_limit for one in suite.scenarios], len(read)) == ([9] * 5, 2)
    position = """
        [[position]]
        name = "{0}"
        rules = "{0}"
        active = 0
        left = [{{ class = "archer", x = 0, y = 0 }}]
        right = [{{ class = "archer", x = 1, y = 0 }}]
        goal.hit = [1]
    """
    found = read_positions(Path(write("p.toml", "".join(map(position.format, paths)))))
    assert (len(found.positions), len(read)) == (5, 4)
