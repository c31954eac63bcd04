"""Version 3.0's value: the hand-made race, corrected by a network of facts about each unit.

Each fact picks one row of the weights. A unit's rows are added up, and give it a score.
"""

from itertools import accumulate
from math import prod
from statistics import mean
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from arena import sim
from arena.game import Rules, State, UnitClass

from .rows import NODES, score_rows
from .turns import MAX_UNITS, SIDE, SQUARES, toughness
from .value import RACE_FIELDS, RACE_ODDS, race

WON = 12.0  # values are log-odds of a win
FAR = 8  # units farther apart look the same

TANK, STRIKER, RUNNER, SHOOTER, BOMBER, HEALER, MAGE, _ROLES = range(8)
_SHAPES = (
    (_ROLES,),  # the output layer
    (_ROLES, 3),  # scaled by the lead, its share of all HP, and its bar
    (_ROLES, 6),  # how many act before it
    (_ROLES, 9),  # its HP, in eighths
    (_ROLES, 3, 3),  # how many stand on each side
    (_ROLES, 5, 2, 2),  # its way to the edges; in cover; seen
    (3, 6, 8),  # who would win at a limit; its way to a goal; how near the limit is
    (_ROLES, 5, 2),  # its MP, in quarters; whether it has an effect
    (_ROLES, 6, 4),  # the share of its HP that it can lose before it acts; how many reach it
    (_ROLES, _ROLES, FAR, 3),  # an enemy's role and distance, and which acts first
    (3, 3, 2, 4, 4),  # an enemy: who reaches whom, who is first, and the hits that each can take
    (_ROLES, 3),  # an enemy, and whether this unit reaches it: scaled by its wounds
    (_ROLES, _ROLES, 4),  # a friend's role and distance
)
(
    OUTPUT,
    _SHARES,
    _ORDER,
    _HP,
    _TEAMS,
    _GROUND,
    _LIMIT,
    _MP,
    _THREAT,
    _ENEMY,
    _DUEL,
    _WOUNDS,
    _FRIEND,
    ROWS,
) = accumulate(map(prod, _SHAPES), initial=0)
_MOST_FACTS = 10 + 4 * MAX_UNITS // 2

# One NumPy record, which compiled code passes as a bare pointer: the weights, and room to work.
Network: TypeAlias = Any
_NETWORK = np.dtype(
    [
        ("weights", np.float32, (ROWS, NODES)),
        ("hidden", np.float32, (MAX_UNITS, NODES)),
        ("rows", np.int64, (MAX_UNITS, _MOST_FACTS)),
        ("scales", np.float32, (MAX_UNITS, _MOST_FACTS)),
        *((name, np.int64, (MAX_UNITS,)) for name in ("facts", "role", "luck", "reach")),
        ("body", np.float64, (MAX_UNITS,)),  # the attack that it takes to knock the unit out
        # From the first unit to the second:
        *((name, np.int64, (MAX_UNITS, MAX_UNITS)) for name in ("way", "contact")),
        ("to_goal", np.uint8, (SQUARES,)),  # 0 on one, up to 4; 5 with no goal to reach
        ("cover", np.int64, (SQUARES,)),
        ("mapped", np.bool_),
        *RACE_FIELDS,
    ],
    align=True,
)


def make_network(weights: NDArray[Any] | None) -> Network:
    """Return a network. With no weights, its value is the race alone."""
    room = np.zeros(_NETWORK.itemsize + 64, np.uint8)
    start = -room.ctypes.data % 64  # so that no row is split between more cache lines
    network = room[start : start + _NETWORK.itemsize].view((np.record, _NETWORK))[0]
    if weights is not None:
        network["weights"] = weights
    return network


def meet(network: Network, state: State) -> None:
    """Tell the network what stays the same through a game."""
    rules, board, count = state.rules, state.rules.board, len(state.units)
    network["role"][:count] = [_role(unit.kind, rules) for unit in state.units]
    network["luck"][:count] = [unit.kind.luck for unit in state.units]
    network["mapped"], network["to_goal"], network["cover"] = bool(rules.map), 5, 0
    for x, y in rules.within(2 * SIDE, (0, 0)) if rules.map else ():
        network["cover"][x * SIDE + y] = board.terrain((x, y)).defense
        # A few goals, as a map may have hundreds.
        near = sorted(board.goals, key=lambda goal: (abs(goal[0] - x) + abs(goal[1] - y), goal))
        ways = [way for goal in near[:3] if (way := board.path_cost((x, y), goal)) is not None]
        if ways:
            network["to_goal"][x * SIDE + y] = min(4, (min(ways) + 1) // 2)


def _role(kind: UnitClass, rules: Rules) -> int:
    if kind.mp and kind.abilities:
        return HEALER if any(rules.abilities[name].heal for name in kind.abilities) else MAGE
    if kind.area or kind.range > 1:
        return BOMBER if kind.area else SHOOTER
    if kind.speed > 1.25 * mean(other.speed for other in rules.classes.values()):
        return RUNNER
    strong = kind.attack > 1.25 * mean(other.attack for other in rules.classes.values())
    return STRIKER if strong else TANK


@sim.jit
def value(position: sim.Position, network: Network) -> float:
    """Return the left side's log-odds of a win."""
    winner = sim.winner(position)
    if winner != sim.ONGOING:
        return 0.0 if winner == sim.DRAW else WON if winner == sim.LEFT else -WON
    lead = race(position, network)
    goals = _survey(position, network)
    ahead = goals or network.standing[0] - network.standing[1] or network.hp[0] - network.hp[1]
    total = RACE_ODDS * lead
    for number in range(position.unit_count):
        if position.units[number].hp:
            sign = 1 - 2 * position.units[number].side
            _describe(position, network, number, sign * lead, sign * ahead)
            count = _describe_others(position, network, number)
            rows, scales = network.rows[number], network.scales[number]
            output, hidden = OUTPUT + network.role[number], network.hidden[number]
            total += sign * score_rows(network.weights, rows, scales, count, output, hidden)
    return float(min(max(total, 1 - WON), WON - 1))


@sim.jit
def _survey(position: sim.Position, network: Network) -> float:
    """Fills in what each unit can take, and who reaches whom. Returns the left's lead in goals."""
    goals = 0.0
    for number in range(position.unit_count):
        unit = position.units[number]
        square = unit.x * SIDE + unit.y
        network.body[number] = unit.hp * toughness(unit.defense + network.cover[square])
        goals += (unit.hp > 0) * (network.to_goal[square] == 0) * (1 - 2 * unit.side)
        network.reach[number] = unit.range + unit.area
        for known in range(position.ability_count if unit.mp else 0):
            ability = position.abilities[known]
            if unit.abilities >> known & 1 and ability.power and ability.cost <= unit.mp:
                network.reach[number] = max(network.reach[number], ability.range + ability.area)
    for left in range(position.left_count):
        for right in range(position.left_count, position.unit_count):
            one, other = position.units[left], position.units[right]
            way = away = abs(one.x - other.x) + abs(one.y - other.y)
            clear = True
            if network.mapped and one.hp and other.hp and away < FAR:
                clear = sim.clear_line(position, one.x, one.y, other.x, other.y)
                way = sim.path_cost(position, one.x, one.y, other.x, other.y)
                way = FAR if way == sim.NO_PATH else way
            for first, second in (left, right), (right, left):
                reach = network.reach[first]
                shoots = clear and (reach > 1 or away == 1)
                apart = away if shoots else max(way, reach + 1)
                network.way[first, second] = min(max(apart, 1), FAR) - 1
                gap = apart - reach
                network.contact[first, second] = (gap > 0) + (gap > position.units[first].move)
    return goals


@sim.jit
def _describe(
    position: sim.Position, network: Network, number: int, lead: float, ahead: float
) -> None:
    """The unit by itself. Facts are shares or are capped, so that they suit any rule set."""
    unit, role = position.units[number], network.role[number]
    rows, scales = network.rows[number], network.scales[number]
    square = unit.x * SIDE + unit.y
    own, other = min(network.standing[unit.side], 3), min(network.standing[1 - unit.side], 3)
    edges = min(unit.x, position.width - 1 - unit.x, 2)
    edges += min(unit.y, position.height - 1 - unit.y, 2)
    seen = not position.fog or sim.sees(position, 1 - unit.side, unit.x, unit.y)
    idle = position.inactive_turns
    left = min(position.inactive_limit - idle, position.turn_limit - position.turn)
    urgency = (idle > 1) + (idle > 5) + (left < 24) + (left < 16) + (left < 10) + (left < 6)
    urgency += left < 3
    leader = (ahead > 0) + (ahead >= 0)
    rows[0], scales[0] = _SHARES + 3 * role, 2 * lead
    rows[1] = _SHARES + 3 * role + 1
    scales[1] = 4 * network.life[number] / (network.lives[0] + network.lives[1]) - 0.7
    rows[2], scales[2] = _SHARES + 3 * role + 2, min(unit.bar / position.bar_full, 1.0) - 0.5
    rows[3] = _HP + 9 * role + int(8 * unit.hp / unit.max_hp)
    rows[4] = _TEAMS + 9 * role + int(3 * own + other) - 4
    rows[5] = _GROUND + 20 * role + 4 * edges + 2 * (network.cover[square] > 0) + seen
    rows[6] = _LIMIT + 48 * leader + 8 * network.to_goal[square] + urgency
    rows[7] = _MP + 10 * role + 2 * min((unit.mp + 1) // 2, 4) + (unit.effects != 0)
    for fact in range(3, 10):
        scales[fact] = 1


@sim.jit
def _describe_others(position: sim.Position, network: Network, number: int) -> int:
    """The unit beside each other one. Returns the number of its facts."""
    unit, role = position.units[number], network.role[number]
    rows, scales = network.rows[number], network.scales[number]
    enemy_scale = 3 / max(network.standing[1 - unit.side], 3)
    friend_scale = 3 / max(network.standing[unit.side], 3)
    count, before, reached, blows = 10, 0, 0, 0.0
    for other in range(position.unit_count):
        one = position.units[other]
        if not one.hp or other == number:
            continue
        sooner = network.wait[other] < network.wait[number]
        roles, before = _ROLES * role + network.role[other], before + sooner
        if one.side == unit.side:
            away = min(max(abs(one.x - unit.x) + abs(one.y - unit.y), 1), 4)
            rows[count], scales[count] = _FRIEND + 4 * roles + away - 1, friend_scale
            count += 1
            continue
        coming, going = network.contact[other, number], network.contact[number, other]
        reached += coming < 2
        blows += one.attack * ((coming < 2) & sooner)
        timing = sooner + (sooner & (other == position.active))
        rows[count] = _ENEMY + 3 * (FAR * roles + network.way[other, number]) + timing
        duel = 4 * (2 * (3 * coming + going) + sooner) + _hits(network.body[number], one.attack)
        rows[count + 1] = _DUEL + 4 * duel + _hits(network.body[other], unit.attack)
        rows[count + 2] = _WOUNDS + 3 * network.role[other] + going
        scales[count] = scales[count + 1] = enemy_scale
        scales[count + 2] = enemy_scale * (1 - one.hp / one.max_hp)
        count += 3
    lost = 0 if blows == 0 else 1 + min(int(4 * blows / network.body[number]), 4)
    rows[8] = _ORDER + 6 * role + min(before, 5)
    rows[9] = _THREAT + 24 * role + 4 * lost + min(reached, 3)
    network.facts[number] = count
    return count


@sim.jit
def _hits(body: float, attack: int) -> int:
    """That a unit outlasts, up to three."""
    return (body > attack) + (body > 2 * attack) + (body > 3 * attack)
