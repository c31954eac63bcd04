"""What a side may know under fog: the one place that decides it."""

from arena.game.board import Side, opponent
from arena.game.events import Attacked, Casted, Event, Lost, Moved, Sighted, apply
from arena.game.state import State, with_unseen_hidden


class View:
    """A side's `state`, and the `events` that it has been told, which alone lead to it."""

    def __init__(self, opening: State, side: Side) -> None:
        self.side, self.state = side, with_unseen_hidden(opening, side)
        self.events: list[Event] = []

    def follow(self, event: Event, truth: State) -> None:
        """Tell the side what it may know of `event`, which has led to `truth`."""
        if not isinstance(event, Moved | Attacked | Casted):
            self._tell(event)  # nothing else can change who sees whom
            return
        own = truth.units[event.unit].side == self.side
        known = own or (event.square and self.state.sees(self.side, event.square))
        self._tell(event if known else event.replace(x=None, y=None))
        for enemy in truth.standing(opponent(self.side)):
            seen, hidden = truth.sees(self.side, enemy.square), self.state.units[enemy.id].hidden
            if seen and hidden:
                self._tell(Sighted(enemy.id, enemy.x, enemy.y))
            elif not seen and not hidden:
                self._tell(Lost(enemy.id))

    def _tell(self, event: Event) -> None:
        self.events.append(event)
        self.state = apply(self.state, event)
