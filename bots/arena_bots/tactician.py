"""The bot to learn from: no search and no chance, only tactics tried in order.

A tactic returns a whole turn, or None to leave it to the next.
"""

from typing import NamedTuple

from arena.game import Ability, damage
from arena.sdk import Action, Attack, Bot, Cast, End, Move, Square, State, Unit, distance, option

Turn = list[Action]

NO_WAY = 10**9  # more than any path costs
CLUSTER_GAP = 2  # squares this near each other are in one cluster


class Style(NamedTuple):
    """How much a tactician shuns danger, and how long it waits for the enemy."""

    fear: float  # flee when the time to die is less than this many times the time to kill
    patience: float  # the share of the inactive limit to spend on waiting for the first blow


STYLES = {
    "aggressive": Style(fear=0, patience=0),
    "balanced": Style(fear=1, patience=0.3),
    "defensive": Style(fear=3, patience=0.8),
}


def clusters(squares: list[Square]) -> list[list[Square]]:
    """Return groups in which each square is near some other."""
    groups: list[list[Square]] = []
    for square in squares:
        near = [
            group for group in groups if any(distance(square, to) <= CLUSTER_GAP for to in group)
        ]
        joined = [square, *(member for group in near for member in group)]
        groups = [*(group for group in groups if group not in near), joined]
    return groups


class Field:
    """What the acting unit knows as it decides."""

    def __init__(self, state: State, style: Style, possible: dict[int, list[Square]]) -> None:
        """`possible` has the squares on which each hidden enemy can be."""
        self.state, self.style, self.possible = state, style, possible
        self.me, self.board = state.actor, state.rules.board
        self.team = state.standing(self.me.side)
        self.enemies = [self._guess(enemy) for enemy in state.enemies]
        self.squares = [self.me.square, *state.legal_moves()]
        self.prey = max(self.enemies, key=self.priority)
        self.aims = sorted(self.aims_of(None), key=self.worth, reverse=True)

    def _guess(self, enemy: Unit) -> Unit:
        """A hidden enemy is taken to be as near as it can be to where it was last seen."""
        if not enemy.hidden:
            return enemy
        x, y = min(self.possible[enemy.id], key=enemy.distance_to)
        return enemy.replace(x=x, y=y)

    def aims_of(self, ability: Ability | None) -> list[Square]:
        """Return the squares that it can attack or cast on this turn, moving first if need be."""
        how = ability or self.me.kind
        on_friends = ability and ability.on == "friends"
        targets = self.team if on_friends else self.state.enemies_in_sight()
        near = {aim for unit in targets for aim in self.state.rules.within(how.area, unit.square)}
        return [
            aim
            for aim in sorted(near)
            if self.me.distance_to(aim) <= self.me.kind.move + how.range
            and any(self.can_aim(square, aim, ability) for square in self.squares)
        ]

    def can_aim(self, square: Square, aim: Square, ability: Ability | None = None) -> bool:
        """Tell whether it could attack or cast on `aim` from `square`."""
        if distance(square, aim) > (ability or self.me.kind).range:
            return False
        if not self.board.clear_line(square, aim):
            return False
        # A move may lose sight of the target, or take the caster out of its own spell.
        if square != self.me.square and (ability or self.state.rules.fog):
            return bool(
                self.state.after_move(square).hit_by(aim, ability.name if ability else None)
            )
        return True

    def way(self, start: Square, goal: Square) -> int:
        """Return the cost of the way between two squares. With no path, the nearest costs least."""
        cost = self.board.path_cost(start, goal)
        return NO_WAY + distance(start, goal) if cost is None else cost

    def damage_rate(self, attacker: Unit, target: Unit) -> float:
        """Return a number in proportion to the damage of each tick, if the attacker never stops."""
        state = self.state
        return damage(state.attack_of(attacker), state.defense_of(target)) * state.speed_of(
            attacker
        )

    def threatens(self, enemy: Unit, square: Square) -> bool:
        """Tell whether an enemy could hit a square on its next turn."""
        reach = enemy.kind.range + enemy.kind.area
        if enemy.distance_to(square) <= reach and self.board.clear_line(enemy.square, square):
            return True
        return self.way(square, enemy.square) <= enemy.kind.move + reach

    def priority(self, enemy: Unit) -> float:
        """Return the harm that an enemy does, over the time that it takes to stop it."""
        harm = sum(self.damage_rate(enemy, friend) for friend in self.team)
        return harm / self.time_to_kill(enemy)

    def time_to_kill(self, enemy: Unit) -> float:
        """Return a number in proportion to the time that the team needs to knock an enemy out."""
        return enemy.hp / sum(self.damage_rate(friend, enemy) for friend in self.team)

    def worth(self, aim: Square) -> float:
        """Return the worth of an attack there, which is less if it needs a move."""
        worth = sum(self.priority(enemy) for enemy in self.state.hit_by(aim))
        return worth if self.in_range(aim) else 0.8 * worth

    def in_range(self, aim: Square) -> bool:
        """Tell whether it can attack a square without a move."""
        return self.can_aim(self.me.square, aim)

    def danger(self, square: Square) -> float:
        """Return the damage rate of all the enemies that could hit it there on their next turn."""
        me = self.me.replace(x=square[0], y=square[1]) if self.state.rules.map else self.me
        return sum(
            self.damage_rate(enemy, me) for enemy in self.enemies if self.threatens(enemy, square)
        )

    def safest(self, squares: list[Square]) -> Square:
        """Return the square with the least danger, and then the most room."""

        def risk(square: Square) -> tuple[float, int]:
            return self.danger(square), -min(enemy.distance_to(square) for enemy in self.enemies)

        return min(squares, key=risk)

    def attack(self, aim: Square, ability: Ability | None = None) -> Turn:
        """Return a turn that hits `aim`, without a move if it can, so the next comes sooner."""
        action = Cast(ability.name, *aim) if ability else Attack(*aim)
        if self.can_aim(self.me.square, aim, ability):
            return [action] if self.state.moved else [action, End()]
        stands = [square for square in self.squares if self.can_aim(square, aim, ability)]
        return [Move(*self.safest(stands)), action]

    def casts(self) -> list[tuple[Ability, Square, list[Unit]]]:
        """Return each cast that it can make this turn, with its targets."""
        known = (self.state.rules.abilities[name] for name in self.me.kind.abilities)
        return [
            (ability, aim, self.state.hit_by(aim, ability.name))
            for ability in known
            if ability.cost <= self.me.mp
            for aim in self.aims_of(ability)
        ]

    def hit_and_run(self) -> Turn | None:
        """Return an attack from here and then a move, if that gets it away from some danger."""
        refuge = self.safest(self.squares)
        aim = next(filter(self.in_range, self.aims), None)
        if aim and self.danger(refuge) < self.danger(self.me.square):
            return [Attack(*aim), Move(*refuge)]
        return None

    def go(self, square: Square) -> Turn:
        """Return the turn that takes it to a square."""
        if square == self.me.square:
            return [End()]
        # In fog the move may show an enemy to attack, so it asks to decide again.
        return [Move(*square)] if self.state.rules.fog else [Move(*square), End()]

    def goals_ahead(self) -> int:
        """Return how many more goals its side holds than the enemy may."""
        goals = self.board.goals
        held = sum(unit.square in goals for unit in self.team)
        squares = (self.possible.get(unit.id, [unit.square]) for unit in self.enemies)
        return held - sum(any(square in goals for square in some) for some in squares)


def step_back(field: Field) -> Turn | None:
    """Finish a turn whose attack is spent."""
    if not field.state.attacked:
        return None
    refuge = field.safest(field.squares)
    return [End()] if refuge == field.me.square else [Move(*refuge)]


def knock_out(field: Field) -> Turn | None:
    """Finish an enemy that even the weakest roll would finish."""
    state = field.state
    weakest = state.attack_of(field.me) - state.rules.attack_jitter
    for aim in field.aims:
        if any(unit.hp <= damage(weakest, state.defense_of(unit)) for unit in state.hit_by(aim)):
            return field.attack(aim)
    return None


def heal(field: Field) -> Turn | None:
    """Give back the most HP that it can, unless much of a heal would be wasted."""
    best, most = None, 0
    for ability, aim, friends in field.casts():
        healed = sum(min(ability.heal, unit.kind.hp - unit.hp) for unit in friends)
        if ability.on == "friends" and healed > most and healed >= 0.8 * ability.heal:
            best, most = field.attack(aim, ability), healed
    return best


def blast(field: Field) -> Turn | None:
    """Cast to do harm, if that does more than its attack."""
    state, best = field.state, None

    def harm(power: int, enemies: list[Unit]) -> float:
        return sum(field.priority(unit) * damage(power, state.defense_of(unit)) for unit in enemies)

    most = max([0, *(harm(state.attack_of(field.me), state.hit_by(aim)) for aim in field.aims)])
    for ability, aim, enemies in field.casts():
        if ability.power and (done := harm(ability.power, enemies)) > most:
            best, most = field.attack(aim, ability), done
    return best


def splash(field: Field) -> Turn | None:
    """Hit as many as it can, if that is more than one."""
    aim = max(field.aims, key=lambda aim: len(field.state.hit_by(aim)), default=None)
    return field.attack(aim) if aim and len(field.state.hit_by(aim)) > 1 else None


def flee(field: Field) -> Turn | None:
    """Leave the fight to its friends when it would fall before their prey does."""
    danger = field.danger(field.me.square)
    if not danger or len(field.team) == 1:
        return None
    time_to_die = field.me.hp / danger
    if time_to_die < field.style.fear * field.time_to_kill(field.prey):
        return field.hit_and_run()
    return None


def keep_distance(field: Field) -> Turn | None:
    """Shoot and step back, if it is a ranged unit."""
    return field.hit_and_run() if field.me.kind.range > 1 else None


def take_cover(field: Field) -> Turn | None:
    """Make its best attack from ground that protects it better."""
    for aim in field.aims[:1]:
        stands = [square for square in field.squares if field.can_aim(square, aim)]
        cover = max(stands, key=lambda square: field.board.terrain(square).defense)
        if field.board.terrain(cover).defense > field.board.terrain(field.me.square).defense:
            return [Move(*cover), Attack(*aim)]
    return None


def strike(field: Field) -> Turn | None:
    """Make the attack that is worth most."""
    return field.attack(field.aims[0]) if field.aims else None


def prepare(field: Field) -> Turn | None:
    """With the fight near and nobody to hit, cast what neither harms nor heals on most units."""
    best, most = None, 0
    if any(field.danger(friend.square) for friend in field.team):
        for ability, aim, targets in field.casts():
            fresh = sum(ability.name not in unit.effects for unit in targets)
            if not (ability.power or ability.heal) and fresh > most:
                best, most = field.attack(aim, ability), fresh
    return best


def hold_goal(field: Field) -> Turn | None:
    """Stay on a goal while that would win the game, so that the enemy has to come."""
    fighting = field.state.inactive_turns < len(field.state.units)
    if field.me.square in field.board.goals and field.goals_ahead() > 0 and not fighting:
        return [End()]
    return None


def lie_in_wait(field: Field) -> Turn | None:
    """Before the fight, let the enemy walk into reach. Doing nothing refills the bar most."""
    patient = field.state.inactive_turns < field.style.patience * field.state.rules.inactive_limit
    if patient and not any(field.danger(friend.square) for friend in field.team):
        return [End()]
    return None


def scout(field: Field) -> Turn | None:
    """With no enemy in sight, look from the square that is most likely to show one."""
    if field.state.enemies_in_sight():
        return None

    def found(square: Square) -> float:
        seen = field.board.in_line(square, field.me.kind.sight)
        return sum(len(seen.intersection(some)) / len(some) for some in field.possible.values())

    lookout = max(field.squares, key=found)
    return field.go(lookout) if found(lookout) >= 0.5 else None


def pick_cluster(field: Field) -> Turn | None:
    """Group the enemies and the free goals, and head for the group that is best for its way."""
    if not field.board.goals:
        return None
    worth = {
        unit.square: field.priority(unit) / field.priority(field.prey) for unit in field.enemies
    }
    # Goals matter only until the side leads, and not while its friends are in a fight.
    if field.goals_ahead() <= 0 and field.state.inactive_turns >= min(field.state.turn, 4):
        taken = {unit.square for unit in field.team}
        worth |= {goal: 1.0 for goal in field.board.goals if goal not in taken}

    def appeal(group: list[Square]) -> float:
        way = sum(min(field.way(unit.square, to) for to in group) for unit in field.team)
        return sum(worth[square] for square in group) / (1 + way)

    group = max(clusters(list(worth)), key=appeal)
    goal = min(group, key=lambda square: field.way(field.me.square, square))
    return field.go(min(field.squares, key=lambda to: (field.way(to, goal), field.danger(to))))


def advance(field: Field) -> Turn:
    """Head for the prey."""
    return field.go(min(field.squares, key=lambda square: field.way(square, field.prey.square)))


TACTICS = (
    step_back,
    knock_out,
    heal,
    blast,
    splash,
    flee,
    keep_distance,
    take_cover,
    strike,
    prepare,
    hold_goal,
    lie_in_wait,
    scout,
    pick_cluster,
    advance,
)


class Tactician(Bot):
    """Tries a short list of named tactics in order."""

    name = "tactician"
    version = "1.0"

    style: str = option("balanced", help="aggressive, balanced or defensive")

    def start(self) -> None:
        """Raise `ValueError` if the option `style` names none."""
        if self.style not in STYLES:
            raise ValueError(f"style is {self.style!r}, but must be one of {', '.join(STYLES)}")

    def place(self, squares: list[Square]) -> list[Square]:
        """Place the units together, so that all join the fight at once."""
        middle = squares[len(squares) // 2][0], squares[-1][1] // 2
        nearest = sorted(squares, key=lambda square: distance(square, middle))
        return nearest[: len(self.lineups[self.side])]

    def act(self, state: State) -> Turn:
        """Return the turn of the first tactic that has one, and note its name."""
        possible = {
            enemy.id: self.belief.squares(state, enemy) for enemy in state.enemies if enemy.hidden
        }
        field = Field(state, STYLES[self.style], possible)
        self.note, turn = next(
            (tactic.__name__, turn) for tactic in TACTICS if (turn := tactic(field))
        )
        return turn
