"""The state of a game, and the questions that a bot asks of it."""

from arena.game.abilities import Ability
from arena.game.board import Side, Square
from arena.game.rules import Rules
from arena.game.unit import Unit
from arena.game.value import Value


class State(Value, frozen=True):
    """A whole position. `friends`, `enemies` and what is legal are those of the `actor`."""

    rules: Rules
    units: tuple[Unit, ...]
    turn: int = 0
    tick: int = 0
    active: int = 0
    moved: bool = False
    attacked: bool = False
    inactive_turns: int = 0

    @property
    def actor(self) -> Unit:
        """Return the unit whose turn it is."""
        return self.units[self.active]

    @property
    def friends(self) -> list[Unit]:
        """Return the actor's standing teammates, without itself."""
        return [unit for unit in self.standing(self.actor.side) if unit.id != self.active]

    @property
    def enemies(self) -> list[Unit]:
        """Return the other side's standing units, the hidden too."""
        side = self.units[self.active].side
        return [unit for unit in self.units if unit.hp and unit.side != side]

    def standing(self, side: Side) -> list[Unit]:
        """Return the units of a side that have not been knocked out."""
        return [unit for unit in self.units if unit.hp and unit.side == side]

    def attack_of(self, unit: Unit) -> int:
        """Return a unit's attack, with its effects."""
        return max(0, unit.kind.attack + self._bonus(unit, "attack"))

    def defense_of(self, unit: Unit) -> int:
        """Return a unit's defense, with its effects and the cover of its square."""
        cover = self.rules.board.terrain(unit.square).defense if self.rules.map else 0
        return unit.kind.defense + self._bonus(unit, "defense") + cover

    def speed_of(self, unit: Unit) -> int:
        """Return a unit's speed, with its effects."""
        if not unit.effects:
            return unit.kind.speed
        return max(1, unit.kind.speed + self._bonus(unit, "speed"))

    def _bonus(self, unit: Unit, stat: str) -> int:
        if not unit.effects:
            return 0
        return sum(getattr(self.rules.abilities[name], stat) for name in unit.effects)

    def sees(self, side: Side, square: Square) -> bool:
        """Tell whether a side sees a square. Without fog it always does."""
        if not self.rules.fog:
            return True
        in_line = self.rules.board.in_line
        return any(square in in_line(unit.square, unit.kind.sight) for unit in self.standing(side))

    def seen_by(self, side: Side) -> set[Square]:
        """Return all the squares that a side sees."""
        rules = self.rules
        if not rules.fog:
            return set(rules.within(rules.width + rules.height, (0, 0)))
        sights = (rules.board.in_line(unit.square, unit.kind.sight) for unit in self.standing(side))
        return set().union(*sights)

    def enemies_in_sight(self) -> list[Unit]:
        """Return the enemies that the actor's side sees."""
        if not self.rules.fog:
            return self.enemies
        side = self.actor.side
        return [
            enemy for enemy in self.enemies if not enemy.hidden and self.sees(side, enemy.square)
        ]

    def enemies_in_range(self) -> list[Unit]:
        """Return the enemies on whose squares the actor can aim an attack."""
        actor = self.actor
        near = within(self.enemies_in_sight(), actor.kind.range, actor.square)
        if not self.rules.map:
            return near
        return [enemy for enemy in near if self.rules.board.clear_line(actor.square, enemy.square)]

    def hit_by(self, square: Square, ability: str | None = None) -> list[Unit]:
        """Return the units in sight that an attack or a cast there would hit, at any range."""
        if ability is None:
            return within(self.enemies_in_sight(), self.actor.kind.area, square)
        cast = self.rules.abilities[ability]
        return within(self._targets(cast), cast.area, square)

    def _targets(self, ability: Ability) -> list[Unit]:
        on_friends = ability.on == "friends"
        return self.standing(self.actor.side) if on_friends else self.enemies_in_sight()

    def legal_moves(self) -> list[Square]:
        """Return the squares to which the actor can move now, by column and then row."""
        if self.moved:
            return []
        actor = self.actor
        taken = {(unit.x, unit.y) for unit in self.units if unit.hp and not unit.hidden}
        reach = self.rules.board.reach(actor.square, actor.kind.move)
        free = [square for square in reach if square not in taken]
        return sorted(self.seen_by(actor.side).intersection(free)) if self.rules.fog else free

    def legal_attacks(self) -> list[Square]:
        """Return the squares that the actor can attack now, by column and then row."""
        kind = self.actor.kind
        return [] if self.attacked else self._aims(kind.range, kind.area, self.enemies_in_sight())

    def legal_casts(self) -> dict[str, list[Square]]:
        """Return the squares for each ability that the actor can cast now."""
        actor, casts = self.actor, {}
        for name in () if self.attacked else actor.kind.abilities:
            ability = self.rules.abilities[name]
            if ability.cost <= actor.mp and (
                aims := self._aims(ability.range, ability.area, self._targets(ability))
            ):
                casts[name] = aims
        return casts

    def _aims(self, reach: int, area: int, targets: list[Unit]) -> list[Square]:
        hits = {square for target in targets for square in self.rules.within(area, target.square)}
        return sorted(hits & self.rules.board.in_line(self.actor.square, reach))

    def after_move(self, square: Square) -> "State":
        """Return the state with the actor on `square`, legal or not, to plan the rest of a turn.

        Under fog it is a view: enemies may be lost from sight, but none is found.
        """
        actor = self.actor.replace(x=square[0], y=square[1])
        moved = self.replace(units=self.units_with(actor), moved=True)
        return with_unseen_hidden(moved, actor.side) if self.rules.fog else moved

    def units_with(self, unit: Unit) -> tuple[Unit, ...]:
        """Return the units, with this one in place of its former self."""
        units = list(self.units)
        units[unit.id] = unit
        return tuple(units)


def within(units: list[Unit], reach: int, centre: Square) -> list[Unit]:
    """Return those of `units` that stand at most `reach` from `centre`."""
    x, y = centre
    return [unit for unit in units if abs(unit.x - x) + abs(unit.y - y) <= reach]


def with_unseen_hidden(state: State, side: Side) -> State:
    """Return the state with the enemies that `side` does not see marked as hidden."""
    units = tuple(
        unit.replace(hidden=True) if unit.hp and not state.sees(side, unit.square) else unit
        for unit in state.units
    )
    return state.replace(units=units)


def require_whole(state: State) -> None:
    """Raise `ValueError` for a view, in which a hidden unit's square is out of date."""
    for unit in state.units:
        if unit.hidden:
            raise ValueError(
                f"unit {unit.id} is hidden by fog, so this state is only a view. "
                "In a bot, search on self.belief.draw(state, seed)"
            )
