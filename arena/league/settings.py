"""The settings that every command which plays games shares."""

import os
import secrets
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

from arena.errors import SetupError
from arena.game.dice import SEED_LIMIT
from arena.referee.launch import Transport

MAX_GAMES = 10**9
_MAX_JOBS = 1024
_MAX_BATCH = 256
_MAX_MS = 24 * 60 * 60 * 1000


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    seed: int | None = None
    jobs: int | None = None
    turn_ms: int = 2000
    startup_ms: int = 60_000
    transport: Transport = "ipc"
    rules: str | None = None
    setups: str = "random"
    overrides: Sequence[str] = ()
    sandbox: bool = False
    memory_mb: int = 1024
    trace: str | None = None
    batch: int = 1
    cluster: str | None = None

    @classmethod
    def among(cls, flags: Mapping[str, Any], besides: Container[str] = ()) -> Self:
        return cls(**{key: flags[key] for key in flags if key in SHARED or key not in besides})

    def kept(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in sorted(SHARED - PASSING)}

    def passing_words(self) -> list[str]:
        """The flags that a run does not keep, and that going on with it would want again."""
        batch = ["--batch", str(self.batch)] if self.batch > 1 else []
        return [*batch, "--cluster", self.cluster] if self.cluster else batch

    def __post_init__(self) -> None:
        if self.seed is not None:
            require("--seed", self.seed, 0, SEED_LIMIT - 1)
        if self.jobs is not None:
            require("--jobs", self.jobs, 1, _MAX_JOBS)
        require("--turn-ms", self.turn_ms, 0, _MAX_MS)
        require("--startup-ms", self.startup_ms, 1, _MAX_MS)
        require("--batch", self.batch, 1, _MAX_BATCH)
        require("--memory-mb", self.memory_mb, 16, 2**20)
        if self.trace and self.trace.lower().endswith((".py", ".toml")):
            raise SetupError(
                f"--trace {self.trace} would overwrite that file. Give it one such as wire.jsonl"
            )
        if self.transport not in ("ipc", "tcp"):
            raise SetupError(f"--transport is {self.transport!r}, but must be ipc or tcp")


SHARED = frozenset(one.name for one in fields(Settings))

# These belong to one command, and are not kept with its run.
PASSING = frozenset({"seed", "jobs", "trace", "batch", "cluster"})


def given(flags: Mapping[str, Any]) -> dict[str, Any]:
    """Only the flags that the user typed, so that they can override a file or a stored run."""
    return {key: one for key, one in flags.items() if one not in (None, ()) and one is not False}


def require(flag: str, value: int, low: int, high: int) -> None:
    if type(value) is not int or not low <= value <= high:
        raise SetupError(f"{flag} is {value!r}, but must be a whole number from {low} to {high}")


def pairs_in(games: int) -> int:
    require("--games", games, 1, MAX_GAMES)
    return (games + 1) // 2


def draw_seed() -> int:
    return secrets.randbelow(SEED_LIMIT)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
