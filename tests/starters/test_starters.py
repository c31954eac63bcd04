"""Every starter is written, built and played for real."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import arena, arena_json, need, refused, write

TOOLS = {
    "python": (),
    "c": ("make", "cc", "pkg-config"),
    "javascript": ("node", "npm"),
    "java": ("javac", "java"),
    "rust": ("cargo", "cc", "pkg-config"),
}
LIBRARIES = {
    "c": ("/usr/include/zmq.h", "/usr/include/msgpack.h"),
    "java": ("/usr/share/java/jeromq.jar", "/usr/share/java/msgpack-core.jar"),
    "rust": [f"/usr/share/cargo/registry/{one}-*" for one in ("zmq", "rmp-serde", "serde_derive")],
}
# The file, a piece of it, and what makes the bot never attack.
EDITS = {
    "python": ("bot.py", "not state.attacked", "False"),
    "c": ("bot.c", "!turn->attacked", "false"),
    "javascript": ("bot.js", "!state.attacked", "false"),
    "java": ("Bot.java", "!turn.attacked()", "false"),
    "rust": ("src/bot.rs", "(state.attacked,", "(true,"),
}
EVERY_MECHANIC = """
fog = true
turn_limit = 80
map = ["...T...", ".#..~#.", "..T*T..", ".#~..#.", "...T..."]
classes.archer = { luck = 30, sight = 2 }
classes.bomber = { mp = 4, abilities = ["frost"] }
abilities.frost = { cost = 1, range = 3, area = 1, on = "enemies", speed = -9, turns = 2 }
"""
PATIENT = ("--seed", 1, "--jobs", 1, "--turn-ms", 30_000)


@pytest.fixture(
    scope="module",
    params=[pytest.param(one, marks=pytest.mark.xdist_group(f"starter-{one}")) for one in TOOLS],
)
def made(request, tmp_path_factory):
    language = request.param
    need(*TOOLS[language])
    for pattern in LIBRARIES.get(language, ()):
        if not any(Path("/").glob(pattern[1:])):
            pytest.skip(f"needs {pattern}")
    folder = tmp_path_factory.mktemp(language) / "with space"
    done = arena("new", folder / "rookie", "--language", language)
    assert "Warning" not in done.stderr
    arena("new", folder / "twin")
    return language, folder


@pytest.fixture
def language(made, monkeypatch):
    """Works beside ./rookie. The tests of one language share a store, and so a build."""
    monkeypatch.chdir(made[1])
    return made[0]


def play(bot, *flags, games=4):
    summary = arena_json("match", bot, "random", "--games", games, *PATIENT, *flags)
    assert summary["forfeits"] == []
    return summary


def test_it_beats_random_nine_games_in_ten(language):
    summary = play("./rookie", games=40)
    assert summary["bots"] == ["rookie", "random"]
    assert summary["wins"] >= 36


@pytest.mark.parametrize("suite", ["placement", "variety-1"])
def test_it_plays_move_for_move_like_the_python_starter(language, suite):
    rookie, twin = (play(bot, "--setups", suite, games=10) for bot in ("./rookie", "./twin"))
    assert rookie["digest"] == twin["digest"]


def test_it_plays_like_the_python_starter_under_every_mechanic(language):
    rules = write("all.toml", EVERY_MECHANIC)
    rookie, twin = (play(bot, "--rules", rules, games=8) for bot in ("./rookie", "./twin"))
    assert rookie["digest"] == twin["digest"]


def test_it_plays_on_the_largest_board(language):
    rules = write("large.toml", "width = 32\nheight = 32\ndeploy_columns = 16\nturn_limit = 20\n")
    assert play("./rookie", "--rules", rules, games=2)["games"] == 2


def test_it_builds_and_plays_in_the_sandbox(language):
    need("bwrap")
    assert play("./rookie", "--sandbox")["digest"] == play("./twin", "--sandbox")["digest"]


def test_it_builds_when_saved_with_crlf(language):
    files = [one for one in Path("rookie").rglob("*") if one.is_file()]
    own = {one: one.read_bytes() for one in files if "node_modules" not in one.parts}
    try:  # in place, so that a compiler's cache still serves
        for file, content in own.items():
            file.write_bytes(content.replace(b"\n", b"\r\n"))
        assert play("./rookie")["wins"] > 0
    finally:
        for file, content in own.items():
            file.write_bytes(content)


def test_it_conforms(language):
    report = arena_json("check", "./rookie", "--turn-ms", 30_000)
    assert [one for one in report["checks"] if not one["passed"]] == []
    assert report["passed"]
    quiet = {one["name"] for one in report["checks"] if not one["warning"]}
    assert quiet >= {"critical hits", "terrain", "abilities", "fog"}


def test_an_edit_plays_even_with_an_old_date_and_a_slip_is_shown(language):
    name, old, new = EDITS[language]
    file = Path("rookie", name)
    source = file.read_text()
    assert play("./rookie")["wins"] > 0
    try:
        file.write_text(source.replace(old, new))
        os.utime(file, (1e9, 1e9))
        assert play("./rookie")["wins"] == 0
        file.write_text(source.replace(old, "oops oops"))
        message = refused("match", "./rookie", "random")
        assert name in message
        assert "oops oops" in message
    finally:
        file.write_text(source)


@pytest.mark.parametrize(
    ("starter", "command", "package"),
    [
        ("c", ["make", "CC=cc"], "gcc"),
        ("javascript", ["sh", "build.sh"], "nodejs"),
        ("java", ["sh", "build.sh"], "default-jdk-headless"),
        ("rust", ["sh", "build.sh"], "cargo"),
    ],
)
def test_a_build_names_the_package_of_a_missing_tool(starter, command, package):
    need(command[0])
    bare = os.environ | {"PATH": "/nowhere"}
    arena("new", "rookie", "--language", starter, env=bare)
    command = [shutil.which(command[0]), *command[1:]]
    done = subprocess.run(command, cwd="rookie", env=bare, capture_output=True, text=True)
    assert done.returncode != 0
    assert f"is missing (Debian package: {package})" in done.stderr
