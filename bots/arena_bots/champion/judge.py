"""The judge that `arena review` uses by default: the search of the champion's version 3.0."""

from math import exp
from statistics import fmean

from arena import sim
from arena.game import Belief, Dice
from arena.sdk import Action, Judge, Judgement, State

from .planner import Planner, draw_positions, first_action
from .turns import as_actions, as_turn

_WORK = 1200
# Of the log-odds. The network learned from its own games, in which a lead is safer than in most.
_CAUTION = 0.8


class ChampionJudge(Judge):
    """Judges actions by the search of champion 3.0."""

    def __init__(self) -> None:
        self._planner = Planner()

    def judge(self, state: State, belief: Belief, action: Action) -> Judgement:
        """Give each action a search of its own, as that of the whole turn favours its choice."""
        self._planner.meet(state)
        drawn = draw_positions(state, belief, Dice(state.turn))
        positions, abilities = [*map(sim.from_state, drawn)], sorted(state.rules.abilities)
        turn, played = self._planner.best(positions, _WORK), as_turn(action, abilities)
        chance = after = self._chance(positions, first_action(turn))
        if played != first_action(turn):
            after = self._chance(positions, played)
        whole = not (state.rules.fog or state.moved or state.attacked)
        best = as_actions(turn, abilities)[: 2 if whole else 1]
        return Judgement(chance=max(chance, after), chance_after=after, best=best)

    def _chance(self, positions: list[sim.Position], action: int) -> float:
        work = _WORK // len(positions)
        found = (self._planner.odds_after(position, action, work) for position in positions)
        return fmean(1 / (1 + exp(-_CAUTION * odds)) for odds in found)
