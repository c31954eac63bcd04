"""The state of a game, and the questions that a bot asks of it."""

from collections.abc import Callable, Iterable
from types import MethodType
from typing import NamedTuple

from arena.game.abilities import Ability
from arena.game.board import Side, Square
from arena.game.rules import Rules
from arena.game.unit import Unit


# Bots unpack it into eight values, so it cannot gain one.
class State(NamedTuple):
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
        """The unit whose turn it is."""
        return self.units[self.active]

    @property
    def friends(self) -> list[Unit]:
        """The actor's standing teammates, without itself."""
        return [unit for unit in self.standing(self.actor.side) if unit.id != self.active]

    @property
    def enemies(self) -> list[Unit]:
        """The other side's standing units, the hidden too."""
        side = self.units[self.active].side
        return [unit for unit in self.units if unit.hp and unit.side != side]

    def standing(self, side: Side) -> list[Unit]:
        return [unit for unit in self.units if unit.hp and unit.side == side]

    def attack_of(self, unit: Unit) -> int:
        """With its effects."""
        return max(0, unit.kind.attack + self._bonus(unit, "attack"))

    def defense_of(self, unit: Unit) -> int:
        """With its effects and its square."""
        cover = self.rules.board.terrain(unit.square).defense if self.rules.map else 0
        return unit.kind.defense + self._bonus(unit, "defense") + cover

    def speed_of(self, unit: Unit) -> int:
        """With its effects."""
        if not unit.effects:
            return unit.kind.speed
        return max(1, unit.kind.speed + self._bonus(unit, "speed"))

    def _bonus(self, unit: Unit, stat: str) -> int:
        if not unit.effects:
            return 0
        return sum(getattr(self.rules.abilities[name], stat) for name in unit.effects)

    def sees(self, side: Side, square: Square) -> bool:
        """Always, without fog."""
        if not self.rules.fog:
            return True
        in_line = self.rules.board.in_line
        return any(square in in_line(one.square, one.kind.sight) for one in self.standing(side))

    def seen_by(self, side: Side) -> set[Square]:
        rules = self.rules
        if not rules.fog:
            return set(rules.within(rules.width + rules.height, (0, 0)))
        sights = (rules.board.in_line(one.square, one.kind.sight) for one in self.standing(side))
        return set().union(*sights)

    def enemies_in_sight(self) -> list[Unit]:
        if not self.rules.fog:
            return self.enemies
        side = self.actor.side
        return [one for one in self.enemies if not one.hidden and self.sees(side, one.square)]

    def enemies_in_range(self) -> list[Unit]:
        """Those on whose squares the actor can aim an attack."""
        actor = self.actor
        near = within(self.enemies_in_sight(), actor.kind.range, actor.square)
        if not self.rules.map:
            return near
        return [one for one in near if self.rules.board.clear_line(actor.square, one.square)]

    def hit_by(self, square: Square, ability: str | None = None) -> list[Unit]:
        """Who, of those in sight, the actor's attack or cast there would hit, at any range."""
        if ability is None:
            return within(self.enemies_in_sight(), self.actor.kind.area, square)
        cast = self.rules.abilities[ability]
        return within(self._targets(cast), cast.area, square)

    def _targets(self, ability: Ability) -> list[Unit]:
        on_friends = ability.on == "friends"
        return self.standing(self.actor.side) if on_friends else self.enemies_in_sight()

    def legal_moves(self) -> list[Square]:
        """By column and then row. Empty once the actor has moved."""
        if self.moved:
            return []
        actor = self.actor
        taken = {(unit.x, unit.y) for unit in self.units if unit.hp and not unit.hidden}
        reach = self.rules.board.reach(actor.square, actor.kind.move)
        free = [one for one in reach if one not in taken]
        return sorted(self.seen_by(actor.side).intersection(free)) if self.rules.fog else free

    def legal_attacks(self) -> list[Square]:
        """By column and then row. Empty once the actor has attacked."""
        kind = self.actor.kind
        return [] if self.attacked else self._aims(kind.range, kind.area, self.enemies_in_sight())

    def legal_casts(self) -> dict[str, list[Square]]:
        """The squares for each ability that the actor can cast now."""
        actor, casts = self.actor, {}
        for name in () if self.attacked else actor.kind.abilities:
            one = self.rules.abilities[name]
            if one.cost <= actor.mp and (
                aims := self._aims(one.range, one.area, self._targets(one))
            ):
                casts[name] = aims
        return casts

    def _aims(self, reach: int, area: int, targets: list[Unit]) -> list[Square]:
        hits = {square for one in targets for square in self.rules.within(area, one.square)}
        return sorted(hits & self.rules.board.in_line(self.actor.square, reach))

    def after_move(self, square: Square) -> "State":
        """The state with the actor on `square`, to plan the rest of a turn. Checks nothing.

        Under fog it is a view: enemies may be lost from sight, but none is found.
        """
        rules, units, turn, tick, active, _, attacked, inactive = self
        units = self.units_with(units[active].on(*square))
        moved = make_state((rules, units, turn, tick, active, True, attacked, inactive))
        return with_unseen_hidden(moved, self.actor.side) if self.rules.fog else moved

    def units_with(self, unit: Unit) -> tuple[Unit, ...]:
        """The units, with this one in place of its former self."""
        units = list(self.units)
        units[unit.id] = unit
        return tuple(units)


make_state: Callable[[Iterable[object]], State] = MethodType(tuple.__new__, State)  # as `make_unit`


def within(units: list[Unit], reach: int, centre: Square) -> list[Unit]:
    return [one for one in units if one.distance_to(centre) <= reach]


def with_unseen_hidden(state: State, side: Side) -> State:
    """The enemies that `side` does not see are marked as hidden, where they stand."""
    units = tuple(
        one._replace(hidden=True) if one.hp and not state.sees(side, one.square) else one
        for one in state.units
    )
    return state._replace(units=units)


def require_whole(state: State) -> None:
    """A game cannot go on from a view, in which a hidden unit's square is out of date."""
    for unit in state.units:
        if unit.hidden:
            raise ValueError(
                f"unit {unit.id} is hidden by fog, so this state is only a view. "
                "In a bot, search on self.belief.draw(state, seed)"
            )
