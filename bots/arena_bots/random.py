"""AI 1 of the report."""

from arena.sdk import Attack, Cast, Move, distance, option

from .scripted import Script, Scripted


class Random(Scripted):
    """Wanders, and attacks whoever is in range."""

    name = "random"

    attack_first: float = option(0.75, min=0, max=1, help="Chance to attack before moving")
    draws: int = option(10, min=0, max=1000, help="Squares drawn in search of a move")

    def script(self) -> Script:
        """Wander, with an attack before or after."""
        if not self.state.attacked and self.chance(self.attack_first):
            yield from self.attack_anyone()
        yield from self.wander()
        yield from self.attack_anyone()

    def attack_anyone(self) -> Script:
        """Attack or cast on anyone in range, at random."""
        if self.state.attacked:
            return
        actor, enemies = self.state.actor, self.state.enemies_in_range()
        if actor.mp and (names := list(filter(self.cast_targets, sorted(actor.kind.abilities)))):
            # Each ability that has a target is as likely as the attack.
            choice = self.dice.roll(0, len(names) - (not enemies))
            if choice < len(names):
                yield Cast(names[choice], *self.dice.pick(self.cast_targets(names[choice])).square)
                return
        if enemies:
            yield Attack(*self.dice.pick(enemies).square)

    def wander(self) -> Script:
        """Move to a random square or, with no enemy in sight, towards the nearest."""
        state, roll = self.state, self.dice.roll
        if state.moved:
            return
        if state.rules.fog and not state.enemies_in_sight():
            if move := self.head_for(state, self.nearest_enemy(state)):
                yield move
            return
        (x, y), reach = state.actor.square, state.actor.kind.move
        left, right = max(0, x - reach), min(state.rules.width - 1, x + reach)
        top, bottom = max(0, y - reach), min(state.rules.height - 1, y + reach)
        taken = [(unit.x, unit.y) for unit in state.units if unit.hp and not unit.hidden]
        for _ in range(self.draws):
            square = roll(left, right), roll(top, bottom)
            free = distance(square, (x, y)) <= reach and square not in taken
            if free and (not state.rules.mechanics or square in state.legal_moves()):
                yield Move(*square)
                return
