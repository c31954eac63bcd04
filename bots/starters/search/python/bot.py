"""How mybot plays: flat Monte Carlo on the simulator. The SDK does the talking.

A function under `sim.jit` is compiled, and an action there is `(type, x, y)`.
"""

from arena import sim
from arena.game import CLASSIC, Game, random_setup
from arena.sdk import Action, Attack, Bot, End, Move, State

WORK = 2400  # playouts × units for a decision
MAX_PLAYOUTS = 12  # for one candidate
HORIZON = 8  # turns in a playout
WIDTH = 24  # moves, or attacks, tried from one state
END, MOVE, ATTACK = range(3)


# No terrain, abilities or fog: the simulator has them, but these playouts do not.
class Player(Bot, mechanics=[]):
    @classmethod
    def warm_up(cls) -> None:
        """Compile before the clock starts."""
        choose(Game(CLASSIC, random_setup(CLASSIC, 0), 0).state, 0)

    def act(self, state: State) -> Action:
        """Edit this. It gives the best turn's first action, and is called again for the second."""
        kind, x, y = choose(state, self.seed)
        return Move(x, y) if kind == MOVE else Attack(x, y) if kind == ATTACK else End()

    def place(self, squares: list[tuple[int, int]]) -> list[tuple[int, int]]:
        """A square for each unit, where the setup leaves that to the bot."""
        return squares[: len(self.lineups[self.side])]


def choose(state, seed):
    return search(sim.from_state(state), sim.positions(1)[0], seed + state.turn * MAX_PLAYOUTS)


@sim.jit
def search(position, trial, seed):
    # Far from every enemy, playouts end before the fight and tell nothing.
    me, prey = position.units[position.active], position.units[choose_prey(position)]
    if distance(prey, me.x, me.y) > 4 * me.move + me.range + me.area:
        return greedy(position)

    candidates = list_candidates(position, trial)
    playouts = min(1 + WORK // (len(candidates) * position.unit_count), MAX_PLAYOUTS)
    best, highest = candidates[0][0], -1e9
    for first, second in candidates:
        # Every candidate meets the same dice, so that few playouts tell them apart.
        total = 0.0
        for n in range(playouts):
            total += playout(position, trial, first, second, seed + n)
        if total > highest:
            best, highest = first, total
    return best


@sim.jit
def list_candidates(position, trial):
    """The ways to play the rest of the turn."""
    candidates = []
    for first in list_options(position):
        sim.copy(position, trial)
        apply(trial, first)
        for second in list_options(trial) if trial.turn == position.turn else [(END, 0, 0)]:
            candidates.append((first, second))
    return candidates


@sim.jit
def list_options(position):
    """The legal actions. Where there are very many, an even spread of them."""
    options = []
    for kind, legal in (ATTACK, sim.legal_attacks(position)), (MOVE, sim.legal_moves(position)):
        kept = min(len(legal), WIDTH)
        for i in range(kept):
            row = i * len(legal) // kept
            options.append((kind, legal[row, 0], legal[row, 1]))
    options.append((END, 0, 0))
    return options


@sim.jit
def playout(start, trial, first, second, seed):
    sim.copy(start, trial)
    sim.seed(trial, seed)
    apply(trial, first)
    # With other dice, the square of a unit that was to be knocked out may not be free.
    kind, x, y = second
    if trial.turn == start.turn and (kind != MOVE or sim.can_move(trial, x, y)):
        apply(trial, second)
    while sim.winner(trial) == sim.ONGOING and trial.turn <= start.turn + HORIZON:
        apply(trial, greedy(trial))
    return value(trial, start.units[start.active].side)


@sim.jit
def apply(position, action):
    kind, x, y = action
    if kind == MOVE:
        sim.move(position, x, y)
    elif kind == ATTACK:
        sim.attack(position, x, y)
    else:
        sim.end_turn(position)


@sim.jit
def greedy(position):
    """How both sides play in a playout: go to where the prey is just in range, and hit it."""
    if position.attacked:
        return END, 0, 0
    me, prey = position.units[position.active], position.units[choose_prey(position)]
    miss = distance(prey, me.x, me.y) - me.range
    if miss <= 0:
        return ATTACK, prey.x, prey.y
    # The first free square on a shortest way: quicker than a list of all moves.
    dx, dy = prey.x - me.x, prey.y - me.y
    for steps in range(0 if position.moved else min(me.move, miss), 0, -1):
        for across in range(min(abs(dx), steps), max(0, steps - abs(dy)) - 1, -1):
            x = me.x + (across if dx > 0 else -across)
            y = me.y + (steps - across if dy > 0 else across - steps)
            if sim.can_move(position, x, y):
                return MOVE, x, y
    return END, 0, 0


@sim.jit
def choose_prey(position):
    """Of the enemies that the actor can reach, the most dangerous for its life, or the nearest."""
    me, prey, highest = position.units[position.active], 0, -1e9
    reach = me.range + (0 if position.moved else me.move)
    for number in range(position.unit_count):
        unit = position.units[number]
        if unit.hp and unit.side != me.side:
            away = distance(unit, me.x, me.y)
            worth = rate(unit) / life(unit) if away <= reach else -away
            if worth > highest:
                prey, highest = number, worth
    return prey


@sim.jit
def value(position, side):
    """From -1 to 1, by Lanchester's square law: a side's strength is its damage rate × its life."""
    winner = sim.winner(position)
    if winner != sim.ONGOING:
        return 0.0 if winner == sim.DRAW else 1.0 if winner == side else -1.0
    own, own_rate, own_due = measure(position, side)
    other, other_rate, other_due = measure(position, 1 - side)
    ratio = (own + own_due * other_rate) / (other + other_due * own_rate)
    return (ratio - 1) / (ratio + 1)


@sim.jit
def measure(position, side):
    """The side loses its most dangerous units first. A part-full bar is part of a hit."""
    strength = rates = due = 0.0
    for number in range(position.unit_count):
        unit = position.units[number]
        if unit.hp and unit.side == side:
            for earlier in range(number + 1):
                other = position.units[earlier]
                if other.hp and other.side == side:
                    strength += min(rate(unit) * life(other), rate(other) * life(unit))
            rates += rate(unit)
            due += unit.bar / position.bar_full * unit.attack
    return strength, rates, due


@sim.jit
def rate(unit):
    return (unit.attack + 1.0) * unit.speed


@sim.jit
def life(unit):
    """The attack needed to knock it out. The last hit is partly wasted: that adds some HP."""
    return (unit.hp + unit.max_hp / 25) * 10000 / sim.damage(10000, unit.defense)


@sim.jit
def distance(unit, x, y):
    return abs(unit.x - x) + abs(unit.y - y)
