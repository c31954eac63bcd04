"""What `offensive` and `ninja` share: a team that closes in on one target."""

from arena.sdk import Cast, Unit, option

from .scripted import Script, Scripted


class Hunter(Scripted):
    """A team that keeps one enemy as its target."""

    distance_weight: int = option(
        30, min=0, max=1_000_000, help="HP that a square of distance is worth in a target"
    )
    retarget: float = option(0.1, min=0, max=1, help="Chance to reconsider a standing target")

    target: int | None = None

    def best(self, enemies: list[Unit]) -> Unit:
        """Return the weakest and nearest of these units."""
        here, weight = self.state.actor.square, self.distance_weight
        return self.least(enemies, lambda enemy: enemy.hp + weight * enemy.distance_to(here))

    def has_target(self) -> bool:
        """Tell whether the team has a target that still stands."""
        return self.target is not None and self.state.units[self.target].standing

    def wants_new_target(self) -> bool:
        """Tell whether to choose a target, for want of one or by chance."""
        return not self.has_target() or self.chance(self.retarget)

    def approach(self) -> Script:
        """Move towards the target, unless the actor can attack it already."""
        assert self.target is not None
        actor, target = self.state.actor, self.state.units[self.target]
        if actor.distance_to(target.square) <= actor.kind.range and (
            not self.state.rules.mechanics or target in self.state.enemies_in_range()
        ):
            return
        if move := self.head_for(self.state, self.whereabouts(self.state, target)):
            yield move

    def cast_if_useful(self) -> Script:
        """Cast the first ability, by name, that harms someone or that someone in reach needs."""
        actor = self.state.actor
        for name in () if self.state.attacked else sorted(actor.kind.abilities):
            ability, targets = self.state.rules.abilities[name], self.cast_targets(name)
            if ability.heal and not ability.power:
                targets = [unit for unit in targets if _needs(unit, ability.heal)]
            elif not ability.power:
                targets = [
                    unit for unit in targets if unit.id != actor.id and name not in unit.effects
                ]
            if targets:
                yield Cast(name, *self.best(targets).square)
                return


def _needs(unit: Unit, heal: int) -> bool:
    return unit.kind.hp - unit.hp >= min(heal, (unit.kind.hp + 1) // 2)
