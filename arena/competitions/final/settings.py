"""The settings of a final."""

from typing import Annotated, Literal, Self

from pydantic import model_validator

from arena.competitions.league import MAX_BOTS, LeagueSettings
from arena.errors import Invalid
from arena.settings.model import Setting

Format = Literal["swiss", "knockout"]


class FinalSettings(LeagueSettings):
    """All the settings of `arena league`, which plays a final if there is a `format`."""

    kind = "final"
    benches = False  # that takes back a bot's games, and later rounds were paired by those

    format: Annotated[
        Format | None, Setting("Play a final, seeded in the bots' order; a folder's by lot.")
    ] = None
    from_run: Annotated[
        str | None,
        Setting(
            "Take a final's bots from this league or ladder.",
            flag="--from",
            key="from",
            metavar="RUN",
        ),
    ] = None
    top: Annotated[
        int | None,
        Setting(
            "How many of its best. A tie at the cut is played off.",
            within=(2, MAX_BOTS),
            default_text="all",
            metavar="N",
        ),
    ] = None
    rounds: Annotated[
        int | None,
        Setting("Of a Swiss.", within=(1, 100), default_text="as many as a knockout has"),
    ] = None
    extra_pairs: Annotated[int, Setting("The most that a level tie gets.", within=(0, 1000))] = 10

    @model_validator(mode="after")
    def _check_format(self) -> Self:
        if self.gauntlet and self.format:
            raise Invalid(f"--gauntlet and --format {self.format} each choose who meets whom")
        if self.rounds and self.format == "knockout":
            raise Invalid("--rounds is for a Swiss: a knockout goes on until one bot is left")
        return self
