"""The bot to learn from: no search and no chance, only tactics tried in order.

A tactic returns a whole turn, or None to leave it to the next. See docs/tactician.md.
"""

from typing import NamedTuple

from arena.game import damage
from arena.sdk import Action, Attack, Bot, End, Move, Square, State, Unit, distance, option

Turn = list[Action]


class Style(NamedTuple):
    fear: float  # flee when the time to die is less than this many times the time to kill
    patience: float  # the share of the inactive limit to spend on waiting for the first blow


STYLES = {
    "aggressive": Style(fear=0, patience=0),
    "balanced": Style(fear=1, patience=0.3),
    "defensive": Style(fear=3, patience=0.8),
}


def damage_rate(attacker: Unit, target: Unit) -> float:
    """In proportion to the damage of each tick, if the attacker never stops."""
    return damage(attacker.kind.attack, target.kind.defense) * attacker.kind.speed


def threatens(enemy: Unit, square: Square) -> bool:
    return enemy.distance_to(square) <= enemy.kind.move + enemy.kind.range + enemy.kind.area


class Field:
    """What the acting unit sees at the start of its turn."""

    def __init__(self, state: State, style: Style) -> None:
        self.state, self.style = state, style
        self.me, self.enemies = state.actor, state.enemies
        self.team = state.standing(self.me.side)
        self.squares = [self.me.square, *state.legal_moves()]
        self.prey = max(self.enemies, key=self.priority)
        self.aims = self._aims()

    def _aims(self) -> list[Square]:
        """The squares that it can attack this turn, moving first if need be: the best first."""
        rules, kind = self.state.rules, self.me.kind
        board = [(x, y) for x in range(rules.width) for y in range(rules.height)]
        aims = [
            aim
            for aim in board
            if self.me.distance_to(aim) <= kind.move + kind.range
            and any(enemy.distance_to(aim) <= kind.area for enemy in self.enemies)
            and any(distance(square, aim) <= kind.range for square in self.squares)
        ]
        return sorted(aims, key=self.worth, reverse=True)

    def priority(self, enemy: Unit) -> float:
        """The most dangerous for each HP: the harm that it does, over the time to stop it."""
        return sum(damage_rate(enemy, friend) for friend in self.team) / self.time_to_kill(enemy)

    def time_to_kill(self, enemy: Unit) -> float:
        return enemy.hp / sum(damage_rate(friend, enemy) for friend in self.team)

    def worth(self, aim: Square) -> float:
        """Of an attack there. One that needs a move is worth less, as the next turn is later."""
        worth = sum(self.priority(enemy) for enemy in self.state.hit_by(aim))
        return worth if self.in_range(aim) else 0.8 * worth

    def in_range(self, aim: Square) -> bool:
        return self.me.distance_to(aim) <= self.me.kind.range

    def danger(self, square: Square) -> float:
        """The damage rate of all the enemies that could hit it there on their next turn."""
        return sum(damage_rate(one, self.me) for one in self.enemies if threatens(one, square))

    def safest(self, squares: list[Square]) -> Square:
        """The least danger, and then the most room."""

        def risk(square: Square) -> tuple[float, int]:
            return self.danger(square), -min(one.distance_to(square) for one in self.enemies)

        return min(squares, key=risk)

    def attack(self, aim: Square) -> Turn:
        """Without a move if it can, since one action brings the next turn sooner than two."""
        if self.in_range(aim):
            return [Attack(*aim), End()]
        stands = [one for one in self.squares if distance(one, aim) <= self.me.kind.range]
        return [Move(*self.safest(stands)), Attack(*aim)]

    def hit_and_run(self) -> Turn | None:
        """An attack from here and then a move, if that gets it away from some danger."""
        refuge = self.safest(self.squares)
        aim = next(filter(self.in_range, self.aims), None)
        if aim and self.danger(refuge) < self.danger(self.me.square):
            return [Attack(*aim), Move(*refuge)]
        return None

    def go(self, square: Square) -> Turn:
        return [End()] if square == self.me.square else [Move(*square), End()]


def knock_out(field: Field) -> Turn | None:
    """Finish an enemy that even the weakest roll would finish."""
    weakest = field.me.kind.attack - field.state.rules.attack_jitter
    for aim in field.aims:
        if any(one.hp <= damage(weakest, one.kind.defense) for one in field.state.hit_by(aim)):
            return field.attack(aim)
    return None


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
    """A ranged unit shoots and steps back."""
    return field.hit_and_run() if field.me.kind.range > 1 else None


def strike(field: Field) -> Turn | None:
    """Make the attack that is worth most."""
    return field.attack(field.aims[0]) if field.aims else None


def lie_in_wait(field: Field) -> Turn | None:
    """Before the fight, let the enemy walk into reach. Doing nothing refills the bar most."""
    patient = field.state.inactive_turns < field.style.patience * field.state.rules.inactive_limit
    if patient and not any(field.danger(friend.square) for friend in field.team):
        return [End()]
    return None


def advance(field: Field) -> Turn:
    """Head for the prey."""
    return field.go(min(field.squares, key=field.prey.distance_to))


TACTICS = (knock_out, splash, flee, keep_distance, strike, lie_in_wait, advance)


class Tactician(Bot):
    name = "tactician"
    version = "1.0"

    style: str = option("balanced", help="aggressive, balanced or defensive")

    def start(self) -> None:
        if self.style not in STYLES:
            raise ValueError(f"style is {self.style!r}, but must be one of {', '.join(STYLES)}")

    def place(self, squares: list[Square]) -> list[Square]:
        """Together, so that all join the fight at once."""
        middle = squares[len(squares) // 2][0], squares[-1][1] // 2
        nearest = sorted(squares, key=lambda square: distance(square, middle))
        return nearest[: len(self.lineups[self.side])]

    def act(self, state: State) -> Turn:
        field = Field(state, STYLES[self.style])
        self.note, turn = next((one.__name__, turn) for one in TACTICS if (turn := one(field)))
        return turn
