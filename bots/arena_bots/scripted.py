"""Bots whose turn reads as a script, and is sent in as few answers as the dice allow."""

from abc import abstractmethod
from collections.abc import Iterator

from arena.game import Attacked, Hit, apply, damage
from arena.sdk import Action, Attack, Cast, End, Move, State, Unit

from .reference import Reference

# A script yields its actions, and None where it needs the exact HP that its attack left.
Script = Iterator[Move | Attack | Cast | None]

_END = End()


class Scripted(Reference):
    """Subclass this and write `script`."""

    # As the script's actions have left it. HP lags behind an attack that can knock nobody out.
    state: State
    _paused: tuple[int, Script] | None = None

    @abstractmethod
    def script(self) -> Script:
        """Yield the rest of the turn in `self.state`."""

    def cast_targets(self, name: str) -> list[Unit]:
        """Return the units on whose own squares the actor can cast that ability."""
        state, actor, ability = self.state, self.state.actor, self.state.rules.abilities[name]
        if ability.cost > actor.mp:
            return []
        in_line = state.rules.board.in_line(actor.square, ability.range)
        team = state.standing(actor.side) if ability.on == "friends" else state.enemies_in_sight()
        return [unit for unit in team if unit.square in in_line]

    def act(self, state: State) -> list[Action]:
        """Follow the script for as long as the results of its actions can be foreseen."""
        self.state, paused, self._paused = state, self._paused, None
        script = paused[1] if paused and paused[0] == state.turn else self.script()
        actions: list[Action] = []
        for action in script:
            if action is None:
                foreseen = None if actions else state
            else:
                actions.append(action)
                if state.moved or state.attacked:
                    return actions  # that was its second
                foreseen = _foresee(state, action)
            if foreseen is None:
                self._paused = state.turn, script
                return actions
            self.state = state = foreseen
        actions.append(_END)
        return actions


def _foresee(state: State, action: Move | Attack | Cast) -> State | None:
    """The state after a first action. None if the dice, fog or the game's end may change plans."""
    square = action.x, action.y
    if isinstance(action, Move):
        return None if state.rules.fog else state.after_move(square)
    if isinstance(action, Cast) or state.rules.fog or state.actor.kind.luck:
        return None
    victims = state.hit_by(square)
    power, jitter = state.attack_of(state.actor), state.rules.attack_jitter
    if not [unit for unit in victims if damage(power + jitter, state.defense_of(unit)) >= unit.hp]:
        return state.replace(attacked=True)
    doomed = [unit for unit in victims if damage(power - jitter, state.defense_of(unit)) >= unit.hp]
    if doomed != victims or doomed == state.enemies:
        return None
    return apply(
        state, Attacked(state.active, *square, tuple(Hit(unit.id, unit.hp) for unit in doomed))
    )
