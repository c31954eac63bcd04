"""Trains a network of champion 3.0 by self-play, with TD(λ)."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click
import numpy as np
from numpy.typing import NDArray

from arena import sim
from arena.game import CLASSIC, Dice, Game, Rules, State, UnitClass, random_setup
from arena.setups.maps import generate_maps
from arena.setups.suite import find_rules
from arena_bots.champion import tree
from arena_bots.champion.casts import MOST_TURNS
from arena_bots.champion.network import OUTPUT, ROWS, Network, make_network, meet, value
from arena_bots.champion.rows import NODES
from arena_bots.champion.turns import Turns

Floats = NDArray[np.float64]

OPENINGS = 3000
MAPS = 12
LONGEST = 200  # turns; a longer game is cut short and judged
LAMBDA = 0.7
EXPLORE = 4  # turns in a hundred that are played at random
BATCH = 64  # games, whose positions are shuffled together
FIRST_STEP = 0.3  # of Adagrad, for each row; it falls to nothing by the last game
_SETTING = ("role", "luck", "to_goal", "cover", "mapped")  # what `meet` tells a network


@click.command(help=__doc__)
@click.argument("output", type=click.Path(dir_okay=False, writable=True, path_type=Path))
@click.option("--games", default=160_000, show_default=True, type=click.IntRange(1))
@click.option("--seed", default=1, show_default=True, type=click.IntRange(0, 2**32))
@click.option("--mechanics", is_flag=True, help="Play tactics and fog, and not flat boards.")
def main(output: Path, games: int, seed: int, mechanics: bool) -> None:
    rng = np.random.default_rng(seed)
    network = make_network(rng.normal(0, 0.06, (ROWS, NODES)))
    openings, settings = deal(network, Dice(seed), mechanics, min(games, OPENINGS))
    line, scratch = sim.positions(BATCH * LONGEST), sim.positions(3)
    nodes, turns = tree.make_nodes(0), np.empty(MOST_TURNS, np.int64)
    targets, squares, errors = np.empty(len(line)), np.full(ROWS, 0.01), []
    for played in range(0, games, BATCH):
        chosen = rng.integers(len(openings), size=min(BATCH, games - played))
        owners: list[int] = []
        for number in chosen.tolist():
            at = len(owners)
            sim.copy(openings[number], line[at])
            sim.seed(line[at], int(rng.integers(2**62)))
            room = line[at : at + LONGEST], targets[at : at + LONGEST]
            length = self_play(*room, scratch, network, settings[number], nodes, turns)
            owners += [number] * length
        order, size = rng.permutation(len(owners)), FIRST_STEP * (1 - played / games)
        errors.append(
            learn(line, targets, settings, np.array(owners), order, network, squares, size)
        )
        if len(errors) == 200 or played + BATCH >= games:
            click.echo(f"{played + len(chosen)} games: error {np.mean(errors):.5f}", err=True)
            errors.clear()
            np.save(output, network.weights.astype(np.float16))


def deal(
    network: Network, dice: Dice, mechanics: bool, count: int
) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return openings, and what the network must be told of each."""
    mapped: list[Rules] = []
    for rules in map(find_rules, ("tactics", "fog") if mechanics else ()):
        mapped += [rules] * MAPS + generate_maps(rules, dice.draw(), MAPS, None, 3)
    openings = sim.positions(count)
    settings = np.zeros(count, [(name, network.dtype[name]) for name in _SETTING])
    for number in range(count):
        rules, size = dice.pick(mapped) if mechanics else CLASSIC, 3
        if number % 8 == 7:  # so that it learns other boards, classes and teams too
            rules, size = rules if mechanics else _any_flat_rules(dice), dice.roll(1, 5)
        seed = dice.draw()
        state: State = Game(rules, random_setup(rules, seed, size=size), seed).state
        sim.copy(sim.from_state(state), openings[number])
        meet(network, state)
        settings[number] = tuple(network[name] for name in _SETTING)
    return openings, settings


def _any_flat_rules(dice: Dice) -> Rules:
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
    return replace(CLASSIC, width=dice.roll(5, 12), height=dice.roll(4, 10), classes=classes)


@sim.jit
def _tell(network: Network, setting: Any) -> None:
    for number in range(len(network.role)):
        network.role[number], network.luck[number] = setting.role[number], setting.luck[number]
    for square in range(len(network.cover) if network.mapped or setting.mapped else 0):
        network.to_goal[square] = setting.to_goal[square]
        network.cover[square] = setting.cover[square]
    network.mapped = setting.mapped


@sim.jit
def _chance(odds: float) -> float:
    return float(1 / (1 + np.exp(-odds)))


@sim.jit
def self_play(
    line: NDArray[Any],
    targets: Floats,
    scratch: NDArray[Any],
    network: Network,
    setting: Any,
    nodes: tree.Nodes,
    turns: Turns,
) -> int:
    """Play on from `line[0]`, give each position its λ-return, and return their number."""
    _tell(network, setting)
    explored, length = np.zeros(LONGEST, np.bool_), 0
    while length < LONGEST - 1 and sim.winner(line[length]) == sim.ONGOING:
        position, after = line[length], line[length + 1]
        chosen = tree.search(position, scratch, network, nodes, turns, 0, 0)
        targets[length] = _chance(nodes[0].value)
        explored[length] = sim.roll(position, 1, 100) <= EXPLORE
        if explored[length]:
            chosen = sim.roll(position, 1, nodes[0].count)
        sim.copy(position, after)
        tree.play(after, nodes[chosen].turn)
        if after.turn == position.turn:
            sim.end_turn(after)
        length += 1
    later = _chance(value(line[length], network))
    for index in range(length - 1, -1, -1):
        searched = targets[index]
        # What follows a random turn says nothing of the position before it.
        targets[index] = searched if explored[index] else later
        later = searched + LAMBDA * (targets[index] - searched)
    return length


@sim.jit
def learn(
    line: NDArray[Any],
    targets: Floats,
    settings: NDArray[Any],
    owners: NDArray[np.int64],
    order: NDArray[np.int64],
    network: Network,
    squares: Floats,
    step: float,
) -> float:
    """Step towards a lower cross-entropy for each position. Return the mean squared error."""
    total, slope = 0.0, np.empty(NODES, np.float32)
    for index in order:
        position = line[index]
        _tell(network, settings[owners[index]])
        error = targets[index] - _chance(value(position, network))
        total += error * error
        for number in range(position.unit_count):
            if not position.units[number].hp:
                continue
            signed, hidden = error * (1 - 2 * position.units[number].side), network.hidden[number]
            output = OUTPUT + network.role[number]
            for node in range(len(slope)):
                slope[node] = network.weights[output, node] * (hidden[node] > 0)
            _nudge(network, squares, output, hidden, signed, step)
            for fact in range(network.facts[number]):
                size = signed * network.scales[number, fact]
                _nudge(network, squares, network.rows[number, fact], slope, size, step)
    return float(total / len(order))


@sim.jit
def _nudge(
    network: Network, squares: Floats, row: int, slope: Any, size: float, step: float
) -> None:
    squares[row] += size * size
    scale, weights = np.float32(step * size / np.sqrt(squares[row] + 1)), network.weights[row]
    for node in range(len(slope)):
        weights[node] += scale * slope[node]


if __name__ == "__main__":
    main()
