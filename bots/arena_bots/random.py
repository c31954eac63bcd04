"""AI 1 of the report."""

from arena.sdk import Attack, Move, option

from .scripted import Script, Scripted


class Random(Scripted):
    name = "random"

    attack_first: float = option(0.75, min=0, max=1, help="Chance to attack before moving")
    draws: int = option(10, min=0, max=1000, help="Squares drawn in search of a move")

    def script(self) -> Script:
        if not self.state.attacked and self.chance(self.attack_first):
            yield from self.attack_anyone()
        yield from self.wander()
        yield from self.attack_anyone()

    def attack_anyone(self) -> Script:
        if not self.state.attacked and (enemies := self.state.enemies_in_range()):
            yield Attack(*self.dice.pick(enemies).square)

    def wander(self) -> Script:
        if self.state.moved:
            return
        actor, rules = self.state.actor, self.state.rules
        reach = actor.kind.move
        columns = max(0, actor.x - reach), min(rules.width - 1, actor.x + reach)
        rows = max(0, actor.y - reach), min(rules.height - 1, actor.y + reach)
        taken = [(unit.x, unit.y) for unit in self.state.units if unit.hp]
        for _ in range(self.draws):
            square = self.dice.roll(*columns), self.dice.roll(*rows)
            if actor.distance_to(square) <= reach and square not in taken:
                yield Move(*square)
                return
