"""Bots whose turn reads as a script, and is sent in as few answers as the dice allow."""

from abc import abstractmethod
from collections.abc import Iterator

from arena.game import damage
from arena.sdk import Action, Attack, End, Move, State

from .reference import Reference

# A script yields its actions, and None where it needs the exact HP that its attack left.
Script = Iterator[Move | Attack | None]


class Scripted(Reference):
    # As the script's actions have left it. HP lags behind an attack that can knock nobody out.
    state: State
    _paused: tuple[int, Script] | None = None

    @abstractmethod
    def script(self) -> Script:
        """The rest of the turn in `self.state`."""

    def act(self, state: State) -> list[Action]:
        self.state, paused, self._paused = state, self._paused, None
        script = paused[1] if paused and paused[0] == state.turn else self.script()
        actions: list[Action] = []
        for action in script:
            if action is None:
                must_look = bool(actions)
            else:
                actions.append(action)
                must_look = self._foresee(action)
            if self.state.moved and self.state.attacked:
                return actions
            if must_look:
                self._paused = state.turn, script
                return actions
        return [*actions, End()]

    def _foresee(self, action: Move | Attack) -> bool:
        """Note the action in `self.state`. Returns whether it may knock someone out."""
        state, square = self.state, (action.x, action.y)
        if isinstance(action, Move):
            self.state = state.after_move(square)
            return False
        self.state = state._replace(attacked=True)
        hardest = state.actor.kind.attack + state.rules.attack_jitter
        return any(damage(hardest, one.kind.defense) >= one.hp for one in state.hit_by(square))
