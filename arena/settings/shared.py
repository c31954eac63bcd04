"""The settings of a command that plays games: those that all share, and each kind's own."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any, ClassVar, Literal, Self, get_args

from arena.errors import Invalid, require
from arena.game.dice import SEED_LIMIT
from arena.referee.launch import Transport
from arena.stats.sprt import Sprt

REFERENCES = ("random", "offensive", "ninja", "montecarlo", "minimax", "mcts")
MAX_GAMES, MAX_GATE_GAMES = 10**9, 100_000
Policy = Literal["beat", "ratchet", "keep", "strict"]
POLICIES: tuple[Policy, ...] = get_args(Policy)
Format = Literal["swiss", "knockout"]
FORMATS: tuple[Format, ...] = get_args(Format)
MAX_BOTS = 1000  # in a league
_MAX_ROUNDS = 100
_MAX_EXTRA_PAIRS = 1000
_MAX_JOBS = 1024
_MAX_BATCH = 256
_MAX_MS = 24 * 60 * 60 * 1000


@dataclass(frozen=True, kw_only=True)
class Settings:
    kind: ClassVar[str] = ""
    name: str | None = None
    seed: int | None = None
    jobs: int | None = None
    turn_ms: int = 2000
    bank_ms: int = 0
    startup_ms: int = 60_000
    transport: Transport = "ipc"
    rules: str | None = None
    setups: str = "random"
    overrides: Sequence[str] = ()
    sandbox: bool | None = None  # None: for hand-ins alone
    hide_built_ins: bool | None = None  # likewise
    memory_mb: int = 1024
    trace: str | None = None
    batch: int = 1
    cluster: str | None = None

    @classmethod
    def of(cls, *layers: Mapping[str, Any]) -> Self:
        """From flags or stored settings, of which the later win."""
        known = {one.name for one in fields(cls)}
        return cls(**{key: one for layer in layers for key, one in layer.items() if key in known})

    def kept(self) -> dict[str, Any]:
        """What is stored with a run."""
        return {key: one for key, one in asdict(self).items() if key not in PASSING}

    @property
    def most_games(self) -> int:
        """For each pairing."""
        return 2

    def confines(self, hand_in: bool) -> bool:
        """Whether a bot plays in the sandbox: a hand-in, or else a bot of one's own."""
        return (hand_in or bool(self.hide_built_ins)) if self.sandbox is None else self.sandbox

    def hides_built_ins(self, hand_in: bool) -> bool:
        """Whether such a bot's sandbox lacks the built-in bots."""
        return hand_in if self.hide_built_ins is None else self.hide_built_ins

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
        require("--bank-ms", self.bank_ms, 0, _MAX_MS)
        if self.bank_ms and not self.turn_ms:
            raise Invalid("--bank-ms is a reserve for the clock, which --turn-ms 0 turns off")
        if self.hide_built_ins and self.sandbox is False:
            raise Invalid("--hide-built-ins needs the sandbox: outside it a bot reads any file")
        for key, (flag, _) in PROTECTIONS.items():
            if not isinstance(getattr(self, key), bool | None):
                raise Invalid(f"{flag} is {getattr(self, key)!r}, but must be True or False")
        require("--startup-ms", self.startup_ms, 1, _MAX_MS)
        require("--batch", self.batch, 1, _MAX_BATCH)
        require("--memory-mb", self.memory_mb, 16, 2**20)
        if self.trace and self.trace.lower().endswith((".py", ".toml")):
            raise Invalid(
                f"--trace {self.trace} would overwrite that file. Give it one such as wire.jsonl"
            )
        if self.transport not in ("ipc", "tcp"):
            raise Invalid(f"--transport is {self.transport!r}, but must be ipc or tcp")


@dataclass(frozen=True, kw_only=True)
class _Scheduled(Settings):
    games: int = 20  # for each pairing

    @property
    def most_games(self) -> int:
        return self.games

    def __post_init__(self) -> None:
        super().__post_init__()
        pairs_in(self.games)


@dataclass(frozen=True, kw_only=True)
class MatchSettings(_Scheduled):
    kind = "match"
    games: int = 100
    first_pair: int = 0
    sprt: Sequence[float] | None = None

    @property
    def test(self) -> Sprt | None:
        return Sprt(*self.sprt) if self.sprt else None

    def __post_init__(self) -> None:
        super().__post_init__()
        require("--first-pair", self.first_pair, 0, MAX_GAMES)
        try:
            _ = self.test
        except ValueError as error:
            raise Invalid(f"--sprt: {error}") from None


@dataclass(frozen=True, kw_only=True)
class LeagueSettings(_Scheduled):
    kind = "league"
    gauntlet: bool = False  # of the first bot
    skip_broken: bool = False


@dataclass(frozen=True, kw_only=True)
class FinalSettings(LeagueSettings):
    """`games` are for each tie."""

    format: Format
    rounds: int | None = None  # of a Swiss
    extra_pairs: int = 10  # at most, for a level tie
    from_run: str | None = None
    top: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.format not in FORMATS:
            raise Invalid(f"--format is {self.format!r}, but must be swiss or knockout")
        if self.gauntlet:
            raise Invalid(f"--gauntlet and --format {self.format} each choose who meets whom")
        require("--extra-pairs", self.extra_pairs, 0, _MAX_EXTRA_PAIRS)
        if self.rounds is not None:
            require("--rounds", self.rounds, 1, _MAX_ROUNDS)
            if self.format == "knockout":
                raise Invalid("--rounds is for a Swiss: a knockout goes on until one bot is left")
        if not isinstance(self.from_run, str | None):
            raise Invalid(f"--from is {self.from_run!r}, but must be the name of a run")
        if self.top is not None:
            require("--top", self.top, 2, MAX_BOTS)
            if self.from_run is None:
                raise Invalid("--top needs --from, which names the run whose best bots play")


@dataclass(frozen=True, kw_only=True)
class GateSettings(Settings):
    kind = "gate"
    setups: str = "regression-1"
    baseline: str | None = None
    policy: Policy = "beat"
    bounds: Sequence[float] | None = None
    max_games: int | None = None
    fail_fast: bool = False
    opponents: Sequence[str] = REFERENCES
    positions: str | None = None
    # The gate works these out from the bot's releases, and keeps them so that it can go on.
    must_beat: str | None = None  # under ratchet, with no baseline
    last_stronger: str | None = None  # a release, unless it is the baseline
    last_stronger_against: Mapping[str, str] = field(default_factory=dict)  # by opponent, likewise

    @property
    def references(self) -> list[str]:
        """Return the opponents that are not there as earlier versions of the candidate."""
        added = [self.must_beat] if self.must_beat and self.must_beat not in self.opponents else []
        return [*self.opponents, *added]

    @property
    def earlier_releases(self) -> list[str]:
        """Return the releases beside the baseline that the candidate must be no worse than."""
        releases = [self.last_stronger, *self.last_stronger_against.values()]
        return list(dict.fromkeys(filter(None, releases)))

    @property
    def most_games(self) -> int:
        if self.max_games is not None:
            return self.max_games
        # A difference of two scores is noisier than one, and seven tests must all end.
        return 20_000 if self.policy in ("ratchet", "keep") else 4000

    def kept(self) -> dict[str, Any]:
        return super().kept() | {"max_games": self.most_games}

    def __post_init__(self) -> None:
        super().__post_init__()
        require("--max-games", self.most_games, 1, MAX_GATE_GAMES)
        if self.policy not in POLICIES:
            raise Invalid(f"--policy is {self.policy!r}, but must be one of {', '.join(POLICIES)}")
        if self.bounds is not None:
            self._check_bounds(self.bounds)

    def _check_bounds(self, bounds: Sequence[float]) -> None:
        two = isinstance(bounds, list | tuple) and len(bounds) == 2
        if not (two and all(isinstance(one, int | float) for one in bounds)):
            raise Invalid(f"--bounds is {bounds!r}, but must be two numbers: ELO0 and ELO1")
        try:
            Sprt(*bounds)
        except ValueError as error:
            raise Invalid(f"--bounds: {error}") from None
        if self.policy == "strict":
            raise Invalid("--bounds sets a sequential test, and the policy strict has none")
        if self.policy == "keep" and bounds[0] >= 0:
            raise Invalid(
                "--bounds: under keep, ELO0 is the loss that must not pass, so it is below 0, "
                "as in --bounds -30 0"
            )


@dataclass(frozen=True, kw_only=True)
class TuneSettings(_Scheduled):
    games: int = 100
    against: Sequence[str] = ()
    options: Sequence[str] = ()
    trials: int = 40

    def __post_init__(self) -> None:
        super().__post_init__()
        require("--trials", self.trials, 1, 2000)


# These belong to one command, and are not among the settings kept with its run.
PASSING = frozenset({"name", "seed", "jobs", "trace", "batch", "cluster", "fail_fast"})


# Each is on for hand-ins alone, unless one of its two flags turns it on or off for all.
PROTECTIONS = {
    "sandbox": ("--sandbox", "--no-sandbox"),
    "hide_built_ins": ("--hide-built-ins", "--show-built-ins"),
}


def given(flags: Mapping[str, Any]) -> dict[str, Any]:
    """Only the flags that the user typed, so that they can override a file or a stored run."""
    typed = {key: value for key, value in flags.items() if value not in (None, ())}
    return {key: value for key, value in typed.items() if value is not False or key in PROTECTIONS}


def pairs_in(games: int) -> int:
    require("--games", games, 1, MAX_GAMES)
    return (games + 1) // 2


def draw_seed() -> int:
    return secrets.randbelow(SEED_LIMIT)
