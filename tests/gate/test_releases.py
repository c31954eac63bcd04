"""Which release a gate meets, and on what, with real git and duels of a few turns."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from arena import api
from arena.catalog.finder import Finder
from arena.catalog.frozen import freeze
from arena.competitions.gate.baseline import Baselines
from arena.competitions.gate.release import release_bot
from arena.competitions.gate.settings import GateSettings
from arena.errors import SetupError
from arena.observer import Observer
from arena.releases.file import RELEASE_FILE, Record, add_record, read_records
from arena.releases.history import head_commit
from arena.releases.known import withdraw
from arena.releases.versions import same_version, version_order
from arena.setups.choice import find_suite
from arena.store.database import Store
from arena.store.releases import Release, add_release
from arena.store.runs import get_run, now, save_run
from arena.store.suites import suite_hash
from harness import arena, arena_json, need, refused, write, write_bot

pytestmark = pytest.mark.bots_in_process

DUEL = """
    seed = 7
    rules = { turn_limit = 12 }
    [[setup]]
    lineup = ["archer"]
    left.squares = [[1, 0]]
    right.squares = [[4, 0]]
"""
SHOOTS = """
self.turns = getattr(self, "turns", 0) + 1
enemy = state.enemies[0]
return [Attack(*enemy.square), End()] if self.turns <= ({}) else End()
"""
QUICK = {"jobs": 1, "turn_ms": 0}


def archer(shots, path="mine.py"):
    """The more shots it takes, the stronger it is."""
    return write_bot(path, SHOOTS.format(shots))


def git(*args):
    need("git")
    identity = ("-c", "user.name=test", "-c", "user.email=test@localhost")
    return subprocess.check_output(["git", *identity, *args], text=True).strip()


def commit(*flags):
    git("add", "-A")
    git("commit", "-qm", "Work", *flags)


@pytest.fixture
def clone(monkeypatch, tmp_path):
    """The test begins in a new repository, and this moves it to a clone."""
    git("init", "-q", "first")
    monkeypatch.chdir("first")
    write(".gitignore", "__pycache__\n")
    commit()

    def move(*flags):
        git("clone", "-q", *flags, (tmp_path / "first").as_uri(), "../second")
        monkeypatch.chdir("../second")

    return move


def record(bot, version, **changes):
    """Record a release without playing its gate."""
    with Store.from_environment() as store:
        found = Finder(store, print).find(bot)
        snapshot = freeze(store, found.source)
    source, folder = found.source, Path(bot).parent if bot.endswith(".py") else Path(bot)
    facts = {
        "name": found.name,
        "version": version,
        "created": now(),
        "snapshot": snapshot,
        "commit": head_commit(Path()),
        "form": source.form,
        "main": source.main,
        "files": list(source.files) if source.form == "file" else [],
        "suite": "smoke",
        "policy": "beat",
        "stronger": True,
    }
    with Store.from_environment() as store:
        add_record(store, Path() if source.form == "plugin" else folder, Record(**facts | changes))
    return snapshot


def settled(bot="./mine.py", version=None, **flags):
    """The settings that a gate would be played with."""
    with Store.from_environment().create() as store:
        finder = Finder(store, print)
        baselines = Baselines(store, finder, finder.find(bot), version, Observer())
        return baselines.for_new_gate(GateSettings.read(flags))


def content_of(text):
    with Store.from_environment() as store:
        return Finder(store, print).find(text).content


def test_a_clone_meets_the_release_on_its_suite_and_knows_of_its_withdrawal(clone):
    rules, suite = write("ci/rules.toml", "turn_limit = 10"), write("ci/duel.toml", DUEL)
    flags = ("--opponent", write_bot("idle.py"), "--policy", "strict", "--jobs", 1, "--turn-ms", 0)
    own = ("--rules", rules, "--setups", suite, "--version", "1.0")
    arena("release", archer(2, "bots/mine.py"), *own, *flags)
    commit()
    clone()
    assert [row["version"] for row in arena_json("releases")["releases"]] == ["1.0"]
    assert "mine@1.0" in arena("releases").stdout
    assert "never overwritten" in refused("release", "./bots/mine.py", "--version", "1.0.0")
    weaker = arena_json("regress", archer(1, "bots/mine.py"), *flags, status=1)
    assert (weaker["baseline"], weaker["suite"]) == ("mine@1.0", "duel")
    assert weaker["turns"] == 10 * weaker["games"]
    assert weaker["opponents"][0]["verdict"] == "fail"
    assert arena_json("withdraw", "mine@1.0")["baseline"] is None
    shutil.rmtree(".arena")
    assert settled("./bots/mine.py").baseline is None


@pytest.mark.parametrize("history", ["before", "with", "after", "rewritten"])
@pytest.mark.parametrize("bot", ["./mine.py", "./mine/"])
def test_a_release_is_rebuilt_whenever_its_files_were_committed(clone, history, bot):
    script = "mine.py" if bot.endswith(".py") else "mine/bot.py"
    archer(2, script)
    if history in ("before", "rewritten"):
        commit()
    snapshot = record(bot, "1.0")
    if history == "after":
        git("add", str(Path(script).with_name(RELEASE_FILE)))
        git("commit", "-qm", "The record alone")
    commit(*["--amend"] * (history == "rewritten"))
    archer(3, script)
    commit()
    clone()
    write(Path(script).with_name("new.txt"), "Git does not track this yet.")
    assert settled(bot).baseline == "mine@1.0"
    assert content_of("mine@1.0") == snapshot


def test_a_plugin_is_rebuilt_from_any_folder_of_the_clone(clone, monkeypatch):
    hook = "[BotSpec(name='archer', version='0', target='gated_archers.main:Mine')]"
    offer = f"from arena.sdk import *\narena_bots = hookimpl(lambda: {hook})"
    write("src/gated_archers/__init__.py", offer)
    write("src/gated-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: gated\nVersion: 1\n")
    write("src/gated-1.dist-info/entry_points.txt", "[atb_arena]\ngated = gated_archers\n")
    archer(2, "src/gated_archers/main.py")
    monkeypatch.syspath_prepend(Path("src").absolute())
    snapshot = record("archer", "1.0")
    commit()
    archer(1, "src/gated_archers/main.py")
    clone()
    monkeypatch.chdir("src")
    assert settled("archer").baseline == "archer@1.0"
    assert content_of("archer@1.0") == snapshot


def test_a_bot_that_is_named_after_the_clones_folder_keeps_its_releases(clone):
    archer(2, "bot.py")
    record("./", "1.0")
    commit()
    clone()
    archer(1, "bot.py")
    assert settled("./").baseline == "first@1.0"


def test_a_named_release_is_rebuilt_and_brings_its_suite(clone):
    snapshot = record(archer(1), "1.0", suite="variety-1")
    record(archer(5, "other.py"), "3.0")
    commit()
    record(archer(2), "2.0")
    commit()
    clone()
    settings = settled(baseline="mine@1.0")
    assert (settings.baseline, settings.setups) == ("mine@1.0", "variety-1")
    assert content_of("mine@1.0") == snapshot
    assert settled().baseline == "mine@2.0"
    assert content_of(settled(baseline="other@3.0").baseline) == content_of("./other.py")


def test_a_shallow_clone_is_told_what_to_fetch_and_that_mends_it(clone):
    record(archer(2), "1.0")
    commit()
    archer(1)
    commit()
    clone("--depth", "1")
    assert "git fetch --unshallow" in refused("regress", "./mine.py")
    git("fetch", "-q", "--unshallow")
    assert settled().baseline == "mine@1.0"


def test_files_that_were_never_committed_stop_the_gate(clone):
    record(archer(2), "1.0")
    archer(1)
    commit()
    clone()
    with pytest.raises(SetupError, match=r"must meet mine@1\.0.*git fetch.*arena withdraw"):
        settled()
    shutil.rmtree(".git")
    with pytest.raises(SetupError, match="no repository"):
        settled()


def test_a_release_warns_of_files_that_no_clone_would_have(clone, capsys, context):
    write(".gitignore", "*.bin\n")
    write("mine/weights.bin", "1")
    archer(2, "mine/bot.py")
    flags = {"setups": write("../duel.toml", DUEL), "opponents": [write_bot("idle.py")], **QUICK}
    assert release_bot(
        context,
        "./mine/",
        "1",
        GateSettings.read(flags | {"policy": "strict"}),
    ).released
    warning = capsys.readouterr().err
    assert "weights.bin" in warning
    assert "duel.toml" in warning
    assert "bot.py" not in warning
    assert content_of("./mine/") == read_records(Path("mine"))[0].snapshot


def test_the_baseline_is_the_highest_version_and_for_a_release_the_highest_below_it(store):
    for shots, version in enumerate(["1.0", "2.0", "1.0.1", "10.0rc1"]):
        record(archer(shots), version)
    assert withdraw(store.create(), "mine@10.0rc1")[1].version == "2.0"
    assert settled().baseline == "mine@2.0"
    below = {"2.1": "2.0", "1.0.2": "1.0.1", "10.0": "2.0", "2.0b1": "1.0.1", "final": "2.0"}
    for version, baseline in below.items():
        assert settled(version=version).baseline == f"mine@{baseline}"
    assert settled("mine@2.0").baseline == "mine@1.0.1"


def test_a_version_that_is_no_number_ranks_just_above_the_highest_before_it():
    versions = ["draft", "2.0", "1.0", "final", "2.1", "0.1"]
    ranked = [versions[index] for index in version_order(versions)]
    assert ranked == ["draft", "0.1", "1.0", "2.0", "final", "2.1"]
    assert same_version("v1.0", "1")
    assert not same_version("final", "draft")


def test_a_release_that_only_the_store_has_stays_a_baseline(store):
    snapshot = freeze(store, Finder(store, print).find(archer(2)).source)
    evidence = {"name": "gone", "policy": "beat", "suite": "smoke", "seed": 1, "opponents": []}
    add_release(store.create(), Release("mine", "2.0", snapshot, now(), {}, evidence))
    record(archer(1), "1.0", suite="variety-1")
    settings = settled()
    assert (settings.baseline, settings.setups) == ("mine@2.0", "smoke")
    recorded = record(archer(3), "2.0")
    assert content_of(settled().baseline) == recorded
    assert content_of("mine@2.0") == snapshot


def test_a_release_of_another_branch_is_forgotten_with_its_record():
    record(archer(1), "1.0")
    before = Path(RELEASE_FILE).read_text()
    record(archer(2), "2.0")
    assert settled().baseline == "mine@2.0"
    Path(RELEASE_FILE).write_text(before)
    assert settled().baseline == "mine@1.0"


def test_a_renamed_bot_is_warned_of(capsys):
    record(archer(1), "1.0")
    assert settled(archer(1, "renamed.py")).baseline is None
    assert "has releases of mine, but none of renamed" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("gated", "flags", "played"),
    [
        (None, {}, (None, "regression-1")),
        (None, {"rules": "tactics"}, ("tactics", "regression-tactics-1")),
        (None, {"rules": "fog"}, ("fog", "regression-fog-1")),
        (("tactics", "random"), {}, ("tactics", "random")),
        (("tactics", "random"), {"baseline": "ninja"}, ("tactics", "random")),
        (("tactics", "random"), {"rules": "tactics"}, ("tactics", "random")),
        (("tactics", "random"), {"rules": "classic"}, ("classic", "regression-1")),
        (("tactics", "random"), {"setups": "regression-fog-1"}, (None, "regression-fog-1")),
        (("tactics", "regression-tactics-1"), {"setups": "random"}, ("tactics", "random")),
        ((None, "smoke"), {"rules": "classic"}, ("classic", "smoke")),
        ((None, "smoke"), {"rules": "tactics"}, ("tactics", "regression-tactics-1")),
    ],
)
def test_the_rules_and_suite_are_the_baselines_unless_others_are_named(gated, flags, played):
    archer(1)
    if gated:
        record("./mine.py", "1.0", rules=gated[0], suite=gated[1])
    settings = settled(**flags)
    assert (settings.rules, settings.setups) == played


def test_a_suite_that_has_changed_or_is_gone_is_not_played_in_silence(capsys):
    suite = write("duel.toml", DUEL)
    record(archer(1), "1.0", suite="duel.toml", suite_hash=suite_hash(find_suite(suite)))
    write(suite, f"{DUEL}    # A comment changes nothing.\n")
    assert settled().setups == suite
    write(suite, DUEL.replace("12", "2"))
    with pytest.raises(SetupError, match="has changed since"):
        settled()
    assert settled(setups=suite).setups == suite
    assert "does not play what mine@1.0 was gated on" in capsys.readouterr().err
    os.remove(suite)
    with pytest.raises(SetupError, match="no such file"):
        settled()


def test_under_ratchet_a_first_version_must_beat_random(store):
    flags = {"policy": "ratchet", "setups": write("duel.toml", DUEL), **QUICK}
    result = api.regress(write_bot("mine.py"), opponents=[write_bot("idle.py")], **flags)
    verdicts = {row["bot"]: row["verdict"] for row in result["opponents"]}
    assert (result["verdict"], verdicts) == ("fail", {"idle": "pass", "random": "fail"})
    # A gate that was stored without that test gets it when it goes on.
    run = get_run(store, result["name"])
    del run.settings["must_beat"]
    run.settings["opponents"].append("random")
    save_run(store, run)
    assert api.regress("./mine.py", name=run.name, jobs=1)["verdict"] == "fail"


def test_keep_also_holds_against_the_last_release_that_was_shown_stronger(context):
    record(archer(0), "0.9")
    record(archer(2), "1.0", stronger_against=["./rival.py"])
    record(archer(1), "1.1", policy="keep", stronger=False)
    flags = {"setups": write("duel.toml", DUEL), "opponents": [archer(2, "rival.py")], **QUICK}
    flags["rules"] = write("short.toml", "turn_limit = 4")
    flags |= {"policy": "keep", "bounds": (-300, 0)}
    result = api.regress("./mine.py", **flags)
    assert [(row["bot"], row["verdict"], row["reason"]) for row in result["opponents"]] == [
        ("mine@1.1", "pass", "it played move for move like the baseline"),
        ("mine@1.0", "fail", "it is weaker"),
        ("rival", "fail", "it does worse than mine@1.0"),
    ]
    assert settled(baseline="mine@1.1", policy="keep").earlier_releases == []
    assert settled(version="1.2", baseline="mine@1.1", policy="keep").last_stronger == "mine@1.0"

    assert release_bot(context, archer(2), "1.2", GateSettings.read(flags)).released
    level = read_records(Path())[-1]
    assert (level.stronger, level.policy) == (False, "keep")


def test_a_ratchet_that_gained_nothing_against_a_reference_does_not_set_its_standard():
    record(archer(1), "1.0", stronger_against=["offensive"])
    record(archer(2), "2.0", policy="ratchet", stronger_against=["ninja"])
    settings = settled(policy="ratchet", opponents=["offensive", "ninja"])
    assert settings.last_stronger is None
    assert settings.last_stronger_against == {"offensive": "mine@1.0"}


def test_a_pass_from_before_the_last_release_releases_nothing(context):
    flags = {"setups": write("duel.toml", DUEL), "opponents": [write_bot("idle.py")], **QUICK}
    assert api.regress(archer(1), name="early", policy="strict", **flags)["verdict"] == "pass"
    record(archer(3), "1.0")
    with pytest.raises(SetupError, match=r"baseline of this release is mine@1\.0"):
        release_bot(
            context,
            archer(1),
            "1.1",
            GateSettings.read({"name": "early"}),
        )


@pytest.mark.parametrize(
    ("damage", "complaint"),
    [
        (lambda text: f"{text}<<<<<<< HEAD\n=======\n>>>>>>> theirs\n", "merge conflict"),
        (lambda text: "", "'format' is missing"),
        (lambda text: text + text[text.index("[[") :], r"mine@1\.0 is there twice"),
        (lambda text: text.replace('"1.0"', "1.0"), "version is 1.0, but must be text in quotes"),
        (lambda text: text.replace('["mine.py"]', '["../x.py"]'), "outside the bot's folder"),
        (lambda text: text + 'commit = "--all"\n', "commit"),
        (lambda text: text + 'withdrawn = "no"\n', "must be a time"),
    ],
)
def test_a_damaged_release_file_stops_the_gate(damage, complaint):
    record(archer(1), "1.0", commit=None)
    Path(RELEASE_FILE).write_text(damage(Path(RELEASE_FILE).read_text()))
    with pytest.raises(SetupError, match=f"{RELEASE_FILE}: .*{complaint}"):
        settled()


def test_the_file_keeps_its_comments_line_endings_and_options(store):
    options = {"depth": 3, "risk": 1.0, "eager": True, "odd key": 'a "b"\n\x1b\\'}
    record(archer(1), "1.0", options=options)
    file = Path(RELEASE_FILE)
    file.write_text(f"# Ours\n{file.read_text()}", encoding="utf-8-sig", newline="\r\n")
    record(archer(2), "2.0")
    withdraw(store, "mine@1.0")
    first, second = read_records(Path())
    assert (first.options, bool(first.withdrawn), second.withdrawn) == (options, True, None)
    assert file.read_bytes().startswith(b"# Ours\r\n")
    assert file.read_bytes().count(b"\n") == file.read_bytes().count(b"\r\n")
