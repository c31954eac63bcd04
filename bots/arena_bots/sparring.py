"""An opponent for every level, from `offensive` up to the champion."""

from typing import TypeVar

from arena.game import Dice
from arena.sdk import Action, Bot, Square, State, option

from .champion.bot import Champion3
from .offensive import Offensive

B = TypeVar("B", bound=Bot)

# For each level: the turns in a hundred that the champion plays, and its work in them.
LEVELS = (
    *((share, 250) for share in (0, 16, 33, 49, 65, 78, 89, 98)),
    (100, 550),
    (100, Champion3.work),
)


class Sparring(Bot):
    """Lets the champion play a share of its turns, and `offensive` the rest."""

    name = "sparring"
    version = "1.0"

    level: int = option(5, min=1, max=len(LEVELS), help="1 is `offensive`, 10 the champion")

    @classmethod
    def warm_up(cls) -> None:
        """Compile the champion's search."""
        Champion3.warm_up()

    def start(self) -> None:
        """Start both players."""
        self._offensive, self._champion = self._started(Offensive()), self._started(Champion3())
        self._share, self._champion.work = LEVELS[self.level - 1]
        self._dice = Dice(Dice(self.seed).draw())  # or it would roll as the two of them do
        self._turn, self._player = -1, self._champion if self._share == 100 else self._offensive

    def place(self, squares: list[Square]) -> list[Square]:
        """Let the champion place if it plays every turn, and `offensive` if not."""
        player = self._player
        player.rules, player.side, player.lineups = self.rules, self.side, self.lineups
        return player.place(squares)

    def act(self, state: State) -> list[Action]:
        """Draw a player as each turn begins, and ask it."""
        if state.turn != self._turn:
            well = self._dice.roll(1, 100) <= self._share
            self._turn, self._player = state.turn, self._champion if well else self._offensive
        if state.rules.fog:
            self._player.belief = self.belief
        return self._player.act(state)

    def _started(self, bot: B) -> B:
        bot.seed = self.seed
        bot.start()
        return bot
