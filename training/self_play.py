"""Trains the champion's network by self-play, with TD(λ). See docs/champion.md."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click
import numpy as np
from numpy.typing import NDArray

from arena import sim
from arena.game import CLASSIC, Dice, Game, UnitClass, random_setup
from arena_bots.champion.turns import MAX_TURNS, Turns, list_turns, play
from arena_bots.champion.value import FEATURES, HIDDEN, Judge, make_judge, value

Floats = NDArray[np.float64]

OPENINGS = 10_000
LONGEST = 300  # turns; a longer game is cut short and judged
LAMBDA = 0.7
EXPLORE = 3  # turns in a hundred that are played at random
FIRST_STEP, LAST_STEP = 2e-3, 5e-5  # of Adam, which takes one step after each game
BATCH = 1000  # games


@click.command(help=__doc__)
@click.argument("output", type=click.Path(dir_okay=False, writable=True, path_type=Path))
@click.option("--games", default=110_000, show_default=True, type=click.IntRange(1))
@click.option("--seed", default=1, show_default=True, type=click.IntRange(0, 2**32))
def main(output: Path, games: int, seed: int) -> None:
    rng = np.random.default_rng(seed)
    weights = rng.normal(0, 0.15, (FEATURES + 1, HIDDEN)).astype(np.float32)
    weights[FEATURES] *= 0.2
    judge, openings = make_judge(weights), sim.positions(OPENINGS)
    for index, opening in enumerate(openings):
        sim.copy(deal(Dice(int(rng.integers(2**62))), classic=index % 5 > 0), opening)
    line, turns = sim.positions(LONGEST + 1), np.empty(MAX_TURNS, np.int64)
    slope, mean, square = np.zeros((3, *weights.shape))
    trial, errors = sim.positions(1)[0], []
    for game in range(games):
        sim.copy(openings[game % OPENINGS], line[0])
        sim.seed(line[0], int(rng.integers(2**62)))
        slope[:] = 0
        errors.append(learn(line, self_play(line, trial, judge, turns), judge, slope))
        mean += 0.1 * (slope - mean)
        square += max(0.001, 1 / (game + 1)) * (slope * slope - square)
        step = FIRST_STEP + (LAST_STEP - FIRST_STEP) * game / games
        judge.weights[:] += step * mean / (np.sqrt(square) + 1e-6)
        if len(errors) == BATCH or game == games - 1:
            click.echo(f"{game + 1} games: squared error {np.mean(errors):.5f}", err=True)
            errors.clear()
            np.save(output, judge.weights)


def deal(dice: Dice, classic: bool) -> sim.Position:
    """An opening. Some have other boards, classes and teams, so that it learns those too."""
    rules, size, seed = CLASSIC, 3, dice.draw()
    if not classic:
        classes = {
            name: UnitClass(
                name,
                hp=dice.roll(100, 500),
                attack=dice.roll(20, 80),
                defense=dice.roll(-20, 60),
                range=dice.pick([1, 1, 2, 3, 4]),
                area=dice.pick([0, 0, 0, 1, 2]),
                speed=dice.roll(20, 80),
                move=dice.roll(1, 4),
            )
            for name in "abc"
        }
        rules = replace(CLASSIC, width=dice.roll(5, 12), height=dice.roll(4, 10), classes=classes)
        size = dice.roll(1, 5)
    return sim.from_state(Game(rules, random_setup(rules, seed, size=size), seed).state)


@sim.jit
def self_play(line: NDArray[Any], trial: sim.Position, judge: Judge, turns: Turns) -> int:
    """Plays on from `line[0]`, looking one turn ahead. Returns the index of the last position."""
    for last in range(LONGEST):
        position = line[last]
        if sim.winner(position) != sim.ONGOING:
            return last
        count, sign = list_turns(position, turns), 1 - 2 * position.units[position.active].side
        best, highest = turns[sim.roll(position, 0, count - 1)], -np.inf
        # Other dice than the game's, or it would learn to count on knowing its luck.
        dice = sim.roll(position, 0, 2**62)
        for index in range(count if sim.roll(position, 1, 100) > EXPLORE else 0):
            sim.copy(position, trial)
            sim.seed(trial, dice)
            play(trial, turns[index])
            worth = sign * value(trial, judge)
            if worth > highest:
                best, highest = turns[index], worth
        sim.copy(position, line[last + 1])
        play(line[last + 1], best)
    return LONGEST


@sim.jit
def learn(line: NDArray[Any], last: int, judge: Judge, slope: Floats) -> float:
    """Adds to `slope` the way to a lower cross-entropy against each position's λ-return."""
    target, squares = 1 / (1 + np.exp(-value(line[last], judge))), 0.0
    for index in range(last - 1, -1, -1):
        position = line[index]
        chance = 1 / (1 + np.exp(-value(position, judge)))
        error = target - chance
        for node in range(HIDDEN):
            slope[FEATURES, node] += error * judge.sums[node]
        for number in range(position.unit_count):
            signed = error * (1 - 2 * position.units[number].side)
            for node in range(HIDDEN if position.units[number].hp else 0):
                back = signed * judge.weights[FEATURES, node]
                judge.hidden[number, node] = back * (judge.hidden[number, node] > 0)
            for feature in range(FEATURES if position.units[number].hp else 0):
                given = judge.features[number, feature]
                for node in range(HIDDEN):
                    slope[feature, node] += given * judge.hidden[number, node]
        target, squares = chance + LAMBDA * error, squares + error * error
    return float(squares / last)


if __name__ == "__main__":
    main()
