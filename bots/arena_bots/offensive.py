"""AI 2 of the report."""

from arena.sdk import Attack

from .hunter import Hunter
from .scripted import Script


class Offensive(Hunter):
    """Hunts the weakest enemy nearby, as a team."""

    name = "offensive"

    def script(self) -> Script:
        """Attack if it can, and unless the target is still there to hit, approach one."""
        if self.state.actor.mp:
            yield from self.cast_if_useful()
        had_attacked = self.state.attacked
        yield from self.attack_best()
        if self.state.attacked and not had_attacked and self.has_target():
            return
        if self.wants_new_target():
            self.target = self.best(self.state.enemies).id
        yield from self.approach()
        if self.state.actor.mp:
            yield from self.cast_if_useful()
        yield from self.attack_best()

    def attack_best(self) -> Script:
        """Attack the weakest and nearest enemy in range, and make it the target."""
        if not self.state.attacked and (enemies := self.state.enemies_in_range()):
            enemy = self.best(enemies)
            self.target = enemy.id
            yield Attack(*enemy.square)
