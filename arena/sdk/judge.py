"""The base class of a judge, which `arena review` asks about each action of a game."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from arena.game import Action, Belief, State


@dataclass(frozen=True, kw_only=True)
class Judgement:
    """What an action was worth. A chance is the acting side's expected score, from 0 to 1."""

    chance: float  # if it finishes the turn in the best way
    chance_after: float  # if it plays the action, and then finishes the turn in the best way
    best: Sequence[Action]  # that best way; under fog, perhaps only its first action


class Judge(ABC):
    """Subclass this and write `judge`. One instance serves every game of a review."""

    @abstractmethod
    def judge(self, state: State, belief: Belief, action: Action) -> Judgement:
        """Judge `action`. `state` and `belief` are what the acting side knew when it chose it."""
