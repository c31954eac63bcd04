"""The wheel, a git URL and a third party's plugin, each installed with pip."""

import shutil
import subprocess
import sys
import zipfile

import pytest

from harness import ROOT, arena, arena_json, need, write

pytestmark = pytest.mark.xdist_group("install")


def run(*command, **options):
    subprocess.run(list(map(str, command)), check=True, **options)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    copy = tmp_path_factory.mktemp("source") / "atb-arena"
    litter = shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__")
    return shutil.copytree(ROOT, copy, ignore=litter)


@pytest.fixture(scope="module")
def wheel(source):
    run(sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", source.parent, source)
    return next(source.parent.glob("*.whl"))


@pytest.fixture(scope="module")
def clean(wheel):
    """The bin folder of an environment with the wheel and its declared dependencies alone."""
    folder = wheel.parent / "env"
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    install(folder / "bin", "--no-compile", wheel, "-c", ROOT / "requirements.lock")
    return folder / "bin"


def install(bin_folder, *args):
    run(sys.executable, "-m", "pip", "--python", bin_folder / "python", "install", "-q", *args)


def test_the_wheel_holds_every_file_and_no_name_that_users_have(source, wheel):
    names = set(zipfile.ZipFile(wheel).namelist())
    places = {
        "arena": "arena",
        "arena_bots": "bots/arena_bots",
        "arena_protocol": "protocol/arena_protocol",
        "arena_setups": "setups",
        "arena_starters": "bots/starters",
    }
    assert {name.split("/")[0] for name in names if "dist-info" not in name} == set(places)
    for package, folder in places.items():
        files = (path for path in (source / folder).rglob("*") if path.is_file())
        assert {f"{package}/{path.relative_to(source / folder)}" for path in files} <= names


def test_the_wheel_plays_from_another_folder(clean):
    args = ("match", "offensive", "random", "--games", 2, "--setups", "placement")
    assert arena_json(*args, command=clean / "arena")["games"] == 2


def test_a_third_partys_plugin_is_found_and_plays(clean):
    project = """
        [project]
        name = "sloths"
        version = "2.1"
        [project.entry-points.atb_arena]
        sloths = "sloths"
    """
    hook = """
        from arena.sdk import BotSpec, hookimpl
        @hookimpl
        def arena_bots():
            return [BotSpec(name="sloth", version="2.1", target="sloths.sloth:Sloth")]
    """
    bot = """
        from arena.sdk import Bot, End
        class Sloth(Bot):
            def act(self, state):
                return End()
    """
    write("plugin/pyproject.toml", project)
    write("plugin/sloths/__init__.py", hook)
    write("plugin/sloths/sloth.py", bot)
    install(clean, "./plugin")
    listed = arena_json("bots", command=clean / "arena")["bots"]
    assert ("sloth", "2.1") in [(one["name"], one["version"]) for one in listed]
    summary = arena_json("match", "offensive", "sloth", "--games", 2, command=clean / "arena")
    assert (summary["wins"], summary["forfeits"]) == (2, [])


def test_the_wheel_writes_a_plugin_that_installs_and_plays(clean):
    command = clean / "arena"
    assert (
        "arena match Red-Fox random" in arena("new", "Red-Fox", "--plugin", command=command).stdout
    )
    install(clean, "--editable", "./Red-Fox")
    summary = arena_json("match", "Red-Fox", "random", "--games", 2, "--seed", 1, command=command)
    assert (summary["wins"], summary["forfeits"]) == (2, [])
    run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        clean / "python",
        "uninstall",
        "-qy",
        "red-fox-plugin",
    )


def test_it_installs_from_a_git_url(source, clean):
    need("git")
    git = ("git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@localhost")
    run(*git, "init", "-q")
    run(*git, "add", ".")
    run(*git, "commit", "-qm", "All")
    install(clean, "--force-reinstall", "--no-deps", f"git+file://{source}")
    assert (
        arena_json("match", "ninja", "random", "--games", 2, command=clean / "arena")["games"] == 2
    )
