"""What `offensive` and `ninja` share: a team that closes in on one target."""

from arena.sdk import Move, Unit, option

from .scripted import Script, Scripted


class Hunter(Scripted):
    distance_weight: int = option(
        30, min=0, max=1_000_000, help="HP that a square of distance is worth in a target"
    )
    retarget: float = option(0.1, min=0, max=1, help="Chance to reconsider a standing target")

    target: int | None = None

    def best(self, enemies: list[Unit]) -> Unit:
        here, weight = self.state.actor.square, self.distance_weight
        return self.least(enemies, lambda enemy: enemy.hp + weight * enemy.distance_to(here))

    def has_target(self) -> bool:
        return self.target is not None and self.state.units[self.target].standing

    def wants_new_target(self) -> bool:
        return not self.has_target() or self.chance(self.retarget)

    def approach(self) -> Script:
        assert self.target is not None
        actor, target = self.state.actor, self.state.units[self.target]
        away = target.distance_to(actor.square)
        if away <= actor.kind.range:
            return
        if nearer := [one for one in self.state.legal_moves() if target.distance_to(one) < away]:
            yield Move(*self.least(nearer, target.distance_to))
