"""`git:REV` is what a checkout of that revision has."""

import os
import re
from pathlib import Path

import pytest

from arena.catalog.finder import Finder, with_revisions
from arena.errors import SetupError
from arena.store.database import Store
from harness import refused
from shooters import SDK, WORDS, commit, duel, git, lay_out, lay_out_duel, shooter

pytestmark = pytest.mark.worker_in_process
READS = "open('weights.txt').read() == '1'"
POINTER = "version https://git-lfs.github.com/spec/v1\\noid sha256:0\\nsize 1\\n"


def files_at(revision, bot="./b"):
    with Store.from_environment() as store:
        source = Finder(store, print).find(f"{bot}@git:{revision}").source
    return {name: (source.root / name).read_text() for name in source.files}


@pytest.mark.bots_in_process
def test_a_match_against_the_last_commit():
    lay_out_duel()
    lay_out({"b/bot.py": shooter("False"), "b/lib/__init__.py": 'f"__{__name__}__"'})
    commit()
    lay_out({"b/bot.py": shooter("True"), "b/lib/__pycache__/x.pyc": ""})
    match = duel("match", "./b/", "git:HEAD")
    assert (match["bots"], match["wins"]) == (["b", "git:HEAD"], 2)


def test_a_bare_revision_is_of_the_one_other_bot():
    assert with_revisions(["git:origin/main:depth=2", "random", "./b:depth=3"])[0] == (
        "./b@git:origin/main:depth=2"
    )
    for others in ["./a", "./b"], []:
        with pytest.raises(SetupError, match="say which bot"):
            with_revisions([*others, "git:HEAD"])
    lay_out({"bot.py": ""})
    assert with_revisions(["random", "git:HEAD@{1}"]) == ["random", "./@git:HEAD@{1}"]


def test_it_has_its_own_attributes():
    lay_out({"b/bot.py": "", "b/weights.txt": "1", ".gitattributes": "weights.txt filter=big"})
    git("init")
    git("config", "filter.big.clean", "sed s/^/POINTER:/")
    git("config", "filter.big.smudge", "sed s/^POINTER://")
    commit()
    lay_out({".gitattributes": "", "b/weights.txt": "2"})
    commit()
    assert [files_at(one)["weights.txt"] for one in ("HEAD~1", "HEAD")] == ["1", "2"]


def test_it_has_its_lfs_files_or_is_refused(monkeypatch):
    monkeypatch.setenv("GIT_LFS_SKIP_SMUDGE", "1")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    lay_out({"b/bot.py": "", "b/weights.txt": "1", ".gitattributes": "weights.txt filter=lfs"})
    git("init")
    git("config", "filter.lfs.clean", f"cat >/dev/null; printf '{POINTER}'")
    commit()
    with pytest.raises(SetupError, match=r"weights\.txt is only Git LFS's pointer"):
        files_at("HEAD")
    git("config", "filter.lfs.smudge", '[ "$GIT_LFS_SKIP_SMUDGE" ] && cat || printf 1')
    assert files_at("HEAD")["weights.txt"] == "1"


def test_an_untracked_file_is_given_only_as_data_and_else_refused_by_name():
    lay_out_duel()
    lay_out({"bot.py": shooter(READS), "bot.toml": SDK, "weights.txt": "1"}, "b")
    lay_out({".gitignore": "weights.txt"})
    commit()
    said = refused("match", "./b@git:HEAD", "./idle.py", *WORDS)
    assert re.search(r"git:HEAD: it reached for weights\.txt.*`data`", said)
    lay_out({"b/bot.toml": SDK + "data = ['*.txt']"})
    assert duel("match", "./b@git:HEAD", "./idle.py")["wins"] == 2


def test_a_shallow_clone_says_how_to_fetch_the_rest():
    for text in "1", "2":
        lay_out({"origin/b/bot.py": text})
        commit("origin")
    git("clone", "--depth", "1", Path("origin").absolute().as_uri(), "clone")
    with pytest.raises(SetupError, match=r"shallow clone.*git fetch --unshallow"):
        files_at("HEAD~1", "./clone/b")
    git("fetch", "--unshallow", "origin", "+refs/heads/*:refs/remotes/origin/*", folder="clone")
    assert files_at("HEAD~1", "./clone/b") == {"bot.py": "1"}
