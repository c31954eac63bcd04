"""What a position is worth to the left side: a hand-made race, which a small network corrects.

Only + − × ÷ are used, in a fixed order, so that every machine plays the same game.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from arena import sim

from .turns import MAX_UNITS, focus_fire, play, toughness

FEATURES, HIDDEN = 32, 32
WON = 30.0  # values are log-odds of a win
RACE_ODDS = 6.0
_SPLASH = 1.35  # enemies hit by an attack with an area, roughly

# What `race` works out on its way.
RACE_FIELDS: list[Any] = [
    *((name, np.float64, (MAX_UNITS,)) for name in ("power", "rate", "life", "wait")),
    *((name, np.float64, (2,)) for name in ("rates", "lives", "standing", "hp")),
]

# One NumPy record, which compiled code passes as a bare pointer: the weights, and room to work.
Valuer: TypeAlias = Any
_VALUER = np.dtype(
    [
        ("weights", np.float32, (FEATURES + 1, HIDDEN)),  # the last row is the output layer
        ("features", np.float32, (MAX_UNITS, FEATURES)),
        ("hidden", np.float32, (MAX_UNITS, HIDDEN)),
        ("sums", np.float32, (HIDDEN,)),
        *RACE_FIELDS,
        ("learned", np.bool_),
    ],
    align=True,
)


def make_valuer(weights: NDArray[np.float32] | None) -> Valuer:
    """Return what `value` works with. With no weights, its value is the race alone."""
    valuer = np.zeros(1, _VALUER).view(np.recarray)[0]
    if weights is not None:
        valuer.weights[:], valuer.learned = weights, True
    return valuer


@sim.jit
def playout(position: sim.Position, valuer: Valuer, turns: int) -> float:
    """Return the value after `turns` turns of focus fire, from -1 to 1 so that it averages well."""
    for _ in range(turns):
        if sim.winner(position) == sim.ONGOING:
            play(position, focus_fire(position))
    odds = value(position, valuer)
    return odds / (2 + abs(odds))


@sim.jit
def value(position: sim.Position, valuer: Valuer) -> float:
    """Return the left side's log-odds of a win."""
    winner = sim.winner(position)
    if winner != sim.ONGOING:
        return 0.0 if winner == sim.DRAW else WON if winner == sim.LEFT else -WON
    lead = race(position, valuer)
    if valuer.learned:
        return min(max(RACE_ODDS * lead + _correction(position, valuer, lead), 1 - WON), WON - 1)
    return RACE_ODDS * lead


@sim.jit
def race(position: sim.Position, valuer: Valuer) -> float:
    """Return the left's lead by Lanchester's square law, from -1 to 1. The dangerous fall first."""
    for side in range(2):
        valuer.rates[side] = valuer.lives[side] = valuer.standing[side] = valuer.hp[side] = 0
    left = right = left_due = right_due = 0.0
    for number in range(position.unit_count):
        unit = position.units[number]
        if not unit.hp:
            continue
        power = max(unit.attack, 1) * (_SPLASH if unit.area else 1.0)
        # The last hit on a unit is partly wasted, which is worth some HP.
        rate, life = power * unit.speed, (unit.hp + 0.04 * unit.max_hp) * toughness(unit.defense)
        valuer.power[number], valuer.rate[number], valuer.life[number] = power, rate, life
        valuer.wait[number] = (position.bar_full - unit.bar) / unit.speed
        valuer.rates[unit.side] += rate
        valuer.lives[unit.side] += life
        valuer.standing[unit.side] += 1
        valuer.hp[unit.side] += unit.hp
        strength, due = rate * life, power * min(unit.bar / position.bar_full, 1.0)
        for friend in range(position.left_count * unit.side, number):
            if position.units[friend].hp:
                strength += min(rate * valuer.life[friend], valuer.rate[friend] * life)
        if unit.side == sim.LEFT:
            left, left_due = left + strength, left_due + due
        else:
            right, right_due = right + strength, right_due + due
    # A bar that is part full is part of a hit.
    left, right = left + left_due * valuer.rates[1], right + right_due * valuer.rates[0]
    return float((left - right) / (left + right))


@sim.jit
def _correction(position: sim.Position, valuer: Valuer, lead: float) -> float:
    """One network scores each standing unit: the left's scores less the right's."""
    for node in range(HIDDEN):
        valuer.sums[node] = 0
    for number in range(position.unit_count):
        if not position.units[number].hp:
            continue
        sign = np.float32(1 - 2 * position.units[number].side)
        _describe(position, valuer, number, float(sign) * lead)
        _describe_contact(position, valuer, number)
        for node in range(HIDDEN):
            valuer.hidden[number, node] = 0
        for first in range(0, FEATURES, 8):
            _accumulate(valuer, number, first)
        for node in range(HIDDEN):
            valuer.sums[node] += sign * max(valuer.hidden[number, node], np.float32(0))
    total = np.float32(0)
    for node in range(HIDDEN):
        total += valuer.sums[node] * valuer.weights[FEATURES, node]
    return float(total)


@sim.jit
def _accumulate(valuer: Valuer, number: int, first: int) -> None:
    """Eight features at a time, spelt out so that the loop over the nodes is vectorised."""
    x, w = valuer.features[number, first:], valuer.weights[first:]
    a, b, c, d, e, f, g, h = x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7]
    for n in range(HIDDEN):
        low = (a * w[0, n] + b * w[1, n]) + (c * w[2, n] + d * w[3, n])
        high = (e * w[4, n] + f * w[5, n]) + (g * w[6, n] + h * w[7, n])
        valuer.hidden[number, n] += low + high


@sim.jit
def _describe(position: sim.Position, valuer: Valuer, number: int, lead: float) -> None:
    """Features are shares or are capped, so that other rule sets stay within their range."""
    unit, x = position.units[number], valuer.features[number]
    own, other = unit.side, 1 - unit.side
    ahead = valuer.standing[own] - valuer.standing[other] or valuer.hp[own] - valuer.hp[other]
    idle = position.inactive_turns / position.inactive_limit
    x[0] = 1
    x[1] = 2 * lead
    x[2] = 3 * valuer.life[number] / (valuer.lives[0] + valuer.lives[1]) - 0.5
    x[3] = 3 * valuer.rate[number] / (valuer.rates[0] + valuer.rates[1]) - 0.5
    x[4] = unit.hp / unit.max_hp - 0.5
    x[5] = min(unit.bar / position.bar_full, 1.0) - 0.5
    x[6] = number == position.active
    x[7] = 0.5 * (min(unit.range, 3) - 1)
    x[8] = unit.area > 0
    x[9] = min(max(unit.move, 1), 3) - 2
    x[10] = 0.5 * (min(valuer.standing[own], 3) - 2)
    x[11] = 0.5 * (min(valuer.standing[other], 3) - 2)
    x[12] = idle if ahead > 0 else -idle if ahead < 0 else 0.0
    off_centre = abs(2 * unit.x + 1 - position.width) + abs(2 * unit.y + 1 - position.height)
    x[13] = 2 * off_centre / (position.width + position.height) - 1


@sim.jit
def _describe_contact(position: sim.Position, valuer: Valuer, number: int) -> None:
    """Who can hit this unit, whom it can hit, and who acts first."""
    unit, x = position.units[number], valuer.features[number]
    near = reached = early = exposed = blows = power = speed = 0.0
    best = best_near = best_reached = kill = splash = mortars = 0.0
    nearest, friend, crowd = 8, 8, 0
    for other in range(position.unit_count):
        one = position.units[other]
        if not one.hp or other == number:
            continue
        away = abs(one.x - unit.x) + abs(one.y - unit.y)
        if one.side == unit.side:
            friend, crowd = min(friend, away), crowd + (away <= 2)
            continue
        gap, rate = away - one.range - one.area, valuer.rate[other]
        sooner = valuer.wait[other] < valuer.wait[number]
        near += rate * (gap <= 0)
        reached += rate * (gap <= one.move)
        early += rate * ((gap <= one.move) & sooner)
        exposed += rate * (gap + unit.move <= one.move)  # even if it runs
        blows += valuer.power[other] * ((gap <= one.move) & sooner)
        power, speed = power + valuer.power[other], speed + one.speed
        mortars += one.area > 0
        gap, worth = away - unit.range - unit.area, rate / valuer.life[other]
        best, nearest = max(best, worth), min(nearest, away)
        best_near = max(best_near, worth * (gap <= 0))
        best_reached = max(best_reached, worth * (gap <= unit.move))
        left = one.hp * toughness(one.defense)
        kill = max(kill, (gap <= unit.move) * (unit.attack >= left) * (1.0 - 0.5 * sooner))
        splash += gap <= unit.move
    share, enemies = 1 / valuer.rates[1 - unit.side], valuer.standing[1 - unit.side]
    life, worth = unit.hp * toughness(unit.defense), valuer.rate[number] / valuer.life[number]
    x[14], x[15], x[16], x[17] = near * share, reached * share - 0.5, early * share, exposed * share
    x[18], x[19] = blows >= life, min(blows / life, 1.0)
    x[20] = 2 * power / (power + life) - 0.5
    x[21], x[22], x[23] = best_near / best, best_reached / best - 0.5, kill
    x[24], x[25], x[26] = splash / enemies - 0.5, 0.25 * nearest - 0.6, 0.25 * friend - 0.6
    x[27] = 0.5 * min(mortars * crowd, 3)
    x[28] = 4 * unit.speed / (unit.speed + speed / enemies) - 2
    x[29] = 2 * worth / (worth + best) - 1
    x[30] = 2 * worth / (worth + valuer.rates[unit.side] / valuer.lives[unit.side]) - 1
    x[31] = x[30] * reached * share
