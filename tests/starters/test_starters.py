"""Every starter is written, built and played for real."""

import contextlib
import functools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from unittest import mock

import msgpack
import pytest

from arena.catalog import builds
from arena.catalog.starters import write_starter
from harness import ROOT, arena, arena_json, executor, need, refused, write
from local_executor import LocalExecutor

pytestmark = pytest.mark.worker_in_process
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
    "c": ("bot.c", "!state->attacked", "false"),
    "javascript": ("bot.js", "!state.attacked", "false"),
    "java": ("Bot.java", "!state.attacked", "false"),
    "rust": ("src/bot.rs", "(state.attacked,", "(true,"),
}
VECTOR_TESTS = {
    "c": ["make", "test"],
    "javascript": ["npm", "test"],
    "java": ["sh", "build.sh", "test"],
    "rust": ["sh", "build.sh", "test"],
}
# No setup has squares, so the bots place their units.
EVERY_MECHANIC = """
[rules]
fog = true
turn_limit = 80
map = ["...T...", ".#..~#.", "..T*T..", ".#~..#.", "...T..."]
classes.archer = { luck = 30, sight = 2 }
classes.bomber = { mp = 4, abilities = ["frost"] }
abilities.frost = { cost = 1, range = 3, area = 1, on = "enemies", speed = -9, turns = 2 }
[[setup]]
lineup = ["archer", "bomber", "fighter"]
[[setup]]
lineup = ["assassin", "archer", "archer"]
[[setup]]
lineup = ["bomber", "black_belt", "bomber"]
[[setup]]
rules = "classic"
lineup = ["archer", "assassin", "bomber"]
[[setup]]
rules = { width = 32, height = 32, deploy_columns = 16, turn_limit = 20 }
lineup = ["fighter", "archer", "assassin"]
"""
# A classic game, a long way to the enemy, and the largest of everything.
FOR_A_SEARCH = f"""
[[setup]]
rules = {{ classes.bomber.luck = 30 }}
lineup = ["archer", "assassin", "bomber"]
[[setup]]
rules = {{ width = 32, height = 2, classes.fighter = {{ hp = 90, defense = -30 }} }}
lineup = ["fighter"]
[[setup]]
lineup = {["giant"] * 8}
[setup.rules]
width = 32
height = 32
turn_limit = 2
bar_full = 1_000_000_000
[setup.rules.classes.giant]
hp = 1_000_000
attack = 100_000
defense = -1_000_000
range = 12
area = 8
speed = 1_000_000
move = 1_000_000
"""
# One store's builds share a cache only if all are confined, or none. Rust's takes long to fill.
CONFINED = ("--sandbox",)
PATIENT = ("--seed", 1, "--jobs", 1, "--turn-ms", 30_000)


def need_language(language):
    need(*TOOLS[language])
    for pattern in LIBRARIES.get(language, ()):
        if not any(Path("/").glob(pattern[1:])):
            pytest.skip(f"needs {pattern}")


@pytest.fixture(
    scope="module",
    params=[pytest.param(one, marks=pytest.mark.xdist_group(f"starter-{one}")) for one in TOOLS],
)
def made(request, tmp_path_factory):
    language = request.param
    need_language(language)
    need("bwrap")
    folder = tmp_path_factory.mktemp(language) / "with space"
    done = arena("new", folder / "rookie", "--language", language)
    assert "Warning" not in done.stderr
    if language == "c":  # unoptimised, as compiling takes longer than these few games
        makefile = folder / "rookie/Makefile"
        makefile.write_text(makefile.read_text().replace("-O2 -g", "-O0"))
    if language == "java":  # the optimising compiler costs more than it gains in these few games
        manifest = folder / "rookie/bot.toml"
        manifest.write_text(manifest.read_text().replace("-Xmx", "-XX:TieredStopAtLevel=1 -Xmx"))
    if language == "rust":
        write(folder / "rookie/.cargo/config.toml", "[profile.release]\nopt-level = 0\n")
    with kept_crates() if language == "rust" else contextlib.nullcontext():
        yield language, folder


@contextlib.contextmanager
def kept_crates():
    """Builds start from the crates that an earlier run compiled. A fresh clone compiles them."""
    kept, build = ROOT / "build/tests/crates", builds._build_in

    def build_with_crates(root, bot, *rest):
        cache, is_rust = root.with_name("cache"), "Cargo.toml" in bot.source.files
        if is_rust and kept.exists() and not cache.exists():
            shutil.copytree(kept, cache)
        build(root, bot, *rest)
        if is_rust and not kept.exists():
            shutil.copytree(cache, kept.with_suffix(".draft"), dirs_exist_ok=True).rename(kept)

    with mock.patch.object(builds, "_build_in", build_with_crates):
        yield


@pytest.fixture
def language(made, monkeypatch):
    """Works beside ./rookie. The tests of one language share a store, and so a build."""
    monkeypatch.chdir(made[1])
    return made[0]


def play(bot, setups, games, *flags):
    setups = write("suite.toml", setups) if "\n" in setups else setups
    flags = "--setups", setups, "--games", games, *PATIENT, *flags
    summary = arena_json("match", bot, "random", *flags)
    assert summary["forfeits"] == []
    return summary


def twin(language, search=False):
    need_language(language)
    folder = Path(tempfile.mkdtemp(dir="."), "twin").absolute()
    write_starter(folder, language, search=search)
    return folder


@functools.cache
def python_digest(setups, games):
    with mock.patch.object(executor, "start", LocalExecutor):
        return play(twin("python"), setups, games, *CONFINED)["digest"]


@functools.cache
def c_search_digest():
    return play(twin("c", search=True), FOR_A_SEARCH, 6, *CONFINED)["digest"]


@contextlib.contextmanager
def changed(files):
    """In place, so that a compiler's cache still serves."""
    before = {file: file.read_bytes() for file in files}
    try:
        for file, content in files.items():
            file.write_bytes(content)
        yield
    finally:
        for file, content in before.items():
            file.write_bytes(content)


def test_it_builds_in_the_sandbox_and_plays_varied_rules_like_the_python_starter(language):
    summary = play("./rookie", "variety-1", 6, *CONFINED)
    assert summary["bots"] == ["rookie", "random"]
    assert summary["digest"] == python_digest("variety-1", 6)


def test_it_places_and_plays_like_the_python_starter_under_every_mechanic(language):
    summary = play("./rookie", EVERY_MECHANIC, 10, *CONFINED)
    assert summary["digest"] == python_digest(EVERY_MECHANIC, 10)


def test_it_conforms(language):
    report = arena_json("check", "./rookie", "--turn-ms", 30_000, *CONFINED)
    assert [one for one in report["checks"] if not one["passed"]] == []
    assert report["passed"]
    quiet = {one["name"] for one in report["checks"] if not one["warning"]}
    assert quiet >= {"critical hits", "terrain", "abilities", "fog"}


def test_an_edit_plays_even_with_crlf_and_an_old_date_and_a_slip_is_shown(language):
    name, old, new = EDITS[language]
    file, duel = Path("rookie", name), '[[setup]]\nlineup = ["archer"]'
    source = file.read_text()
    assert play("./rookie", duel, 2, *CONFINED)["wins"] > 0
    flags = CONFINED if language == "rust" else ()
    texts = {
        one: source.replace(old, new) if one == file else one.read_text()
        for one in Path("rookie").rglob("*")
        if one.is_file() and one.suffix != ".msgpack"
        if not {"node_modules", "out", "target"} & set(one.parts)
    }
    with changed({one: text.replace("\n", "\r\n").encode() for one, text in texts.items()}):
        os.utime(file, (1e9, 1e9))
        assert play("./rookie", duel, 2, *flags)["wins"] == 0
    with changed({file: source.replace(old, "oops oops").encode()}):
        message = refused("match", "./rookie", "random", *flags)
    assert name in message
    assert "oops oops" in message


def test_the_search_bot_plays_like_that_in_c_and_refuses_what_its_model_lacks(language):
    flags = () if language == "python" else CONFINED  # or Numba would compile for each store
    file = write_starter(Path("search/rookie"), language, search=True)
    with changed({file.relative_to("search"): file.read_bytes()}):
        summary = play("./rookie", FOR_A_SEARCH, 6, *flags)
        suite = write("s.toml", EVERY_MECHANIC)
        message = refused("match", "./rookie", "random", "--setups", suite, *flags)
    assert all(mechanic in message for mechanic in ("terrain", "abilities", "fog"))
    assert summary["wins"] >= 4
    assert summary["endings"]["annihilation"] >= 2
    if language != "python":  # whose playouts roll the simulator's dice
        assert summary["digest"] == c_search_digest()


def test_the_model_passes_the_vectors_and_its_test_names_a_case_that_differs(language):
    if language == "python":  # its model is the simulator
        assert not Path("rookie/vectors.msgpack").exists()
        return

    for cache in Path(".arena/builds").glob("*/cache") if language == "rust" else ():
        shutil.copytree(cache, "rookie/target", dirs_exist_ok=True)

    def run():
        return subprocess.run(VECTOR_TESTS[language], cwd="rookie", capture_output=True, text=True)

    file = Path("rookie/vectors.msgpack")
    cases, done = msgpack.unpackb(file.read_bytes()), run()
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"{len(cases)} of {len(cases)} vectors pass" in done.stdout
    assert len(cases) > 150
    assert any(kind.get("luck") for one in cases for kind in one["rules"]["classes"].values())

    case = next(one for one in cases if one["outcome"])
    wrong = {
        "legal": False,
        "rolls": [*case["rolls"], 0],
        "after": case["after"] | {"tick": 12345},
        "outcome": None,
    }
    with changed({file: msgpack.packb([case | {key: value} for key, value in wrong.items()])}):
        done = run()
    assert done.returncode != 0
    assert all(f"{case['name']}: wrong {key}\n" in done.stdout for key in wrong)


@pytest.mark.bots_in_process
def test_the_python_starter_beats_random_nine_games_in_ten():
    arena("new", "rookie")
    assert arena_json("match", "./rookie", "random", "--games", 40, *PATIENT)["wins"] >= 36


def test_the_search_bot_beats_the_plain_starter():
    need_language("c")
    arena("new", "seeker", "--language", "c", "--search")
    arena("new", "rookie")
    assert arena_json("match", "./seeker", "./rookie", "--games", 10, *PATIENT)["wins"] >= 9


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
    write_starter(Path("rookie"), starter)
    command = [shutil.which(command[0]), *command[1:]]
    done = subprocess.run(command, cwd="rookie", env=bare, capture_output=True, text=True)
    assert done.returncode != 0
    assert f"is missing (Debian package: {package})" in done.stderr
