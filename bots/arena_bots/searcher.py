"""What the three searchers share: a turn decided in phases, seeing the result of each."""

import gc
from abc import abstractmethod

import numpy as np

from arena import sim
from arena.game import CLASSIC, Game, random_setup
from arena.sdk import Action, Attack, End, Move, State, option

from .candidates import MAX_CANDIDATES, Candidates, as_action, list_phase
from .reference import Reference


class Searcher(Reference):
    draws: int = option(
        6, min=0, max=1000, help="Squares drawn as moves when none has an enemy in range"
    )

    @abstractmethod
    def choose(self, position: sim.Position, candidates: Candidates) -> int:
        """The best of `candidates`, and of equals the first."""

    @classmethod
    def warm_up(cls) -> None:
        bot = cls()
        bot.seed = 0
        bot.start()
        position = sim.from_state(Game(CLASSIC, random_setup(CLASSIC, 0), 0).state)
        bot.choose(position, bot._candidates(position))
        gc.freeze()  # so that no collection walks through Numba on a turn's time

    def act(self, state: State) -> list[Action]:
        action = self._decide(state)
        if isinstance(action, Move) and not state.attacked:
            # No dice come between a move and what follows it, so one answer holds both.
            return [action, self._decide(state.after_move((action.x, action.y)))]
        return [action]

    def _decide(self, state: State) -> Move | Attack | End:
        position = sim.from_state(state, self.dice.draw())
        candidates = self._candidates(position)
        best = candidates[0] if len(candidates) == 1 else self.choose(position, candidates)
        return as_action(int(best))

    def _candidates(self, position: sim.Position) -> Candidates:
        found = np.empty(MAX_CANDIDATES, np.int64)
        return found[: list_phase(position, self.draws, found)]
