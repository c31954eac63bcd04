"""Runs git on an author's own repository. Never on a hand-in's, whose settings could run code."""

import os
import subprocess
from functools import cache
from pathlib import Path

from arena.errors import Invalid, SetupError
from arena.text import one_line


def git(folder: Path, failure: str, *args: str, **variables: str) -> str:
    """What git prints. If it fails, raises `SetupError` with `failure` and git's own words."""
    try:
        unset = {*_repository_variables(), "GIT_LFS_SKIP_SMUDGE"}
        env = {key: value for key, value in os.environ.items() if key not in unset} | variables
        settings = [f"core.{key}=false" for key in ("fsmonitor", "sparseCheckout", "splitIndex")]
        command = ["git", *(word for setting in settings for word in ("-c", setting)), *args]
        done = subprocess.run(
            command, cwd=folder, env=env, stdin=subprocess.DEVNULL, capture_output=True
        )
    except FileNotFoundError:
        raise Invalid(f"{failure} (git is not installed)") from None
    if done.returncode:
        raise Invalid(f"{failure} ({one_line(os.fsdecode(done.stderr))})")
    return os.fsdecode(done.stdout).rstrip("\n")


def listed_by_git(folder: Path, *args: str) -> list[str]:
    """The paths that `git ls-files` gives with these flags; none outside a repository."""
    try:
        return git(folder, "", "ls-files", "-z", *args).split("\0")[:-1]
    except SetupError:
        return []


@cache
def _repository_variables() -> list[str]:
    """A hook is run with these set, and they would override the folder that we name."""
    asked = subprocess.run(["git", "rev-parse", "--local-env-vars"], capture_output=True, text=True)
    return [name for name in asked.stdout.split() if "CONFIG" not in name]
