"""The settings of a gate."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from arena.errors import Invalid
from arena.releases.file import Policy
from arena.runs.settings_file import read_settings_file
from arena.settings.model import Kept, Setting
from arena.settings.shared import REFERENCES, SEED, SETUPS, Settings, sequential_test

MAX_GATE_GAMES = 100_000
USUAL_SUITE = "regression-1"


class GateSettings(Settings):
    """The settings of `arena regress` and `arena release`."""

    kind = "gate"

    seed: Annotated[int | None, replace(SEED, default_text="the suite's")] = None
    setups: Annotated[str, replace(SETUPS, default_text=f"the baseline's, or {USUAL_SUITE}")] = (
        USUAL_SUITE
    )
    baseline: Annotated[
        str | None,
        Setting(
            "The version to compare with.",
            default_text="the bot's highest release",
            metavar="BOT|git:REV",
            names="bot",
        ),
    ] = None
    policy: Annotated[
        Policy,
        Setting(
            "beat: stronger than every opponent. ratchet: stronger than the baseline, and no worse "
            "than it against each reference. keep: no worse against any. strict: win every game."
        ),
    ] = "beat"
    bounds: Annotated[
        Sequence[float] | None,
        Setting(
            "The lead that should fail, and the lead that should pass.",
            default_text="0 20; under keep, -60 0",
            metavar="ELO0 ELO1",
        ),
    ] = None
    max_games: Annotated[
        int | None,
        Setting(
            "For each opponent.",
            Kept.LATEST,
            within=(1, MAX_GATE_GAMES),
            default_text="4000; under ratchet and keep, 20000",
        ),
    ] = None
    fail_fast: Annotated[bool, Setting("Stop at the first opponent that it fails.", Kept.NEVER)] = (
        False
    )
    opponents: Annotated[
        Sequence[str],
        Setting("In place of the six references.", flag="--opponent", metavar="BOT", names="bot"),
    ] = Field(default=list(REFERENCES))
    positions: Annotated[
        str | None,
        Setting(
            "Also fail on a test position that only the baseline solves.",
            metavar="NAME|FILE",
            names="file",
        ),
    ] = None
    config: Annotated[
        str | None, Setting("A TOML file of these settings.", Kept.NEVER, metavar="FILE", key=None)
    ] = None

    @model_validator(mode="after")
    def _check_gate(self) -> Self:
        # An unset variable in a CI script must not make the gate easier to pass.
        for name in "config", "baseline", "positions":
            if getattr(self, name) == "":
                raise Invalid(f"--{name} is empty. Give it a value, or leave it out.")
        if self.bounds is not None:
            sequential_test("--bounds", self.bounds)
            if self.policy == "strict":
                raise Invalid("--bounds sets a sequential test, and the policy strict has none")
            if self.policy == "keep" and self.bounds[0] >= 0:
                raise Invalid(
                    "--bounds: under keep, ELO0 is the loss that must not pass, so it is below 0, "
                    "as in --bounds -30 0"
                )
        return self

    @property
    def most_games(self) -> int:
        """Return how many games it may play against each opponent."""
        # A difference of two scores is noisier than one, and seven tests must all end.
        return self.max_games or (20_000 if self.policy in ("ratchet", "keep") else 4000)

    def stored_form(self) -> dict[str, Any]:
        """Return what a run keeps, with the limit of games that it was played under."""
        return super().stored_form() | {"max_games": self.most_games}

    def with_config(self) -> Self:
        """Return these settings over those of their `config` file, if they name one."""
        if not self.config:
            return self
        keywords = read_settings_file(Path(os.path.expanduser(self.config)), GateSettings)
        return self.read(keywords | self.typed | {"config": None})


class GatePlan(GateSettings):
    """What a gate's run keeps: its settings, and what it worked out from the bot's releases."""

    must_beat: str | None = None  # under ratchet, with no baseline
    last_stronger: str | None = None  # a release, unless it is the baseline
    last_stronger_against: dict[str, str] = Field(default={})  # by opponent, likewise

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
