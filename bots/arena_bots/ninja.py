"""AI 3 of the report."""

from collections.abc import Callable

from arena.sdk import Attack, Move, Square, option

from .hunter import Hunter
from .scripted import Script


class Ninja(Hunter):
    """Hits as many as it can, and then steps away."""

    name = "ninja"

    danger: int = option(2, min=0, max=62, help="Distance within which it shuns an enemy")

    def script(self) -> Script:
        """Attack and retreat, or else approach and attack."""
        yield from self.attack_most()
        if self.wants_new_target():
            if len(self.state.enemies) > 1:
                yield None  # which is best depends on the damage just rolled
            self.target = self.best(self.state.enemies).id
        if self.state.attacked:
            yield from self.retreat()
        else:
            yield from self.approach()
            yield from self.attack_most()

    def attack_most(self) -> Script:
        """Cast if that is useful, or else attack the square that hits most enemies."""
        yield from self.cast_if_useful()
        if squares := self.state.legal_attacks():
            hits = self.enemies_within(self.state.actor.kind.area)
            yield Attack(*self.least(squares, lambda square: -hits(square)))

    def retreat(self) -> Script:
        """Move to a square that has the fewest enemies near it."""
        if squares := self.state.legal_moves():
            yield Move(*self.least(squares, self.enemies_within(self.danger)))

    def enemies_within(self, reach: int) -> Callable[[Square], int]:
        """Return a function that counts the enemies in sight within `reach` of a square."""
        enemies = self.state.enemies_in_sight()
        return lambda square: sum([enemy.distance_to(square) <= reach for enemy in enemies])
