"""What the three searchers share: a turn decided in phases, seeing the result of each."""

import gc
from abc import abstractmethod

import numpy as np

from arena import sim
from arena.game import CLASSIC, Game, random_setup
from arena.sdk import Action, Attack, Cast, End, Move, State, option

from .candidates import MAX_CANDIDATES, Candidates, as_action, list_phase
from .reference import Reference, way


class Searcher(Reference):
    """Subclass this and write `choose`."""

    draws: int = option(
        6, min=0, max=1000, help="Squares drawn as moves when none has an enemy in range"
    )

    @abstractmethod
    def choose(self, position: sim.Position, candidates: Candidates) -> int:
        """Return the best of `candidates`, and of equals the first."""

    @classmethod
    def warm_up(cls) -> None:
        """Compile the search."""
        bot = cls()
        bot.seed = 0
        bot.start()
        position = sim.from_state(Game(CLASSIC, random_setup(CLASSIC, 0), 0).state)
        bot.choose(position, bot._candidates(position))
        gc.freeze()  # so that no collection walks through Numba on a turn's time

    def act(self, state: State) -> list[Action]:
        """Decide one action, or a move and what follows it."""
        action = self._close_in(state) or self._decide(state)
        if isinstance(action, Move) and not (state.attacked or state.rules.fog):
            # No dice come between a move and what follows it, so one answer holds both.
            return [action, self._decide(state.after_move((action.x, action.y)))]
        return [action]

    def _close_in(self, state: State) -> Move | None:
        """A short search finds no way round a wall, and nobody in fog."""
        if not (state.rules.map or state.rules.fog) or state.legal_attacks():
            return None
        goal, kind = self.nearest_enemy(state), state.actor.kind
        near = way(state, goal)(state.actor.square) <= kind.move + kind.range + 1
        return None if near and state.enemies_in_sight() else self.head_for(state, goal)

    def _decide(self, state: State) -> Move | Attack | Cast | End:
        whole = self.belief.draw(state, self.dice.draw()) if state.rules.fog else state
        position = sim.from_state(whole, self.dice.draw())
        candidates = self._candidates(position)
        best = candidates[0] if len(candidates) == 1 else self.choose(position, candidates)
        return as_action(int(best), state.rules)

    def _candidates(self, position: sim.Position) -> Candidates:
        found = np.empty(MAX_CANDIDATES, np.int64)
        return found[: list_phase(position, self.draws, found)]
