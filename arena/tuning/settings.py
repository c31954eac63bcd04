"""The settings of a tuning."""

from typing import Annotated

from pydantic import Field

from arena.settings.model import Setting
from arena.settings.shared import MAX_GAMES, Settings


class TuneSettings(Settings):
    """The settings of `arena tune`."""

    against: Annotated[
        list[str],
        Setting("An opponent.", default_text="the bot, untuned", alias="--opponent", metavar="BOT"),
    ] = Field(default=[])
    options: Annotated[
        list[str],
        Setting(
            "An option to search.",
            default_text="all that have bounds",
            flag="--option",
            metavar="NAME[=LOW:HIGH|=a,b,c]",
        ),
    ] = Field(default=[])
    trials: Annotated[int, Setting("Sets of options to try.", within=(1, 2000))] = 40
    games: Annotated[int, Setting("In a trial, against each opponent.", within=(1, MAX_GAMES))] = (
        100
    )

    @property
    def most_games(self) -> int:
        """Return how many games a trial plays against one opponent."""
        return self.games
