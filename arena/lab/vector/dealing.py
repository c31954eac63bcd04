"""New games from a suite, by the chances of the AEC environment's `reset`."""

from dataclasses import replace
from typing import Any

import numpy as np

from arena import sim
from arena.game import Dice, Setup, random_setup
from arena.game.board import SIDES
from arena.game.play import opening
from arena.lab.encoding import STATS
from arena.lab.vector import belief
from arena.lab.vector.records import SCALED, SCENARIO, Numbers, Records
from arena.setups.suite import Scenario, Suite
from arena.sim._play import begin_turn
from arena.sim._position import UNIT, unit_at
from arena.sim.dealing import DRAWN, class_rows, deploy


class Dealer:
    """Begins games from the scenarios of a suite."""

    def __init__(self, suite: Suite) -> None:
        self.scenarios = suite.scenarios or (Scenario(suite.rules, random_setup(suite.rules, 0)),)
        self.numbers = np.array([_numbers(scenario) for scenario in self.scenarios], SCENARIO)
        self._openings = sim.positions(len(self.scenarios))
        for number, scenario in enumerate(self.scenarios):
            self._openings[number] = _opening(scenario, placed=bool(suite.scenarios))
        self._classes = np.zeros(0, UNIT) if suite.scenarios else class_rows(suite.rules)

    def deal(self, positions: Records, seats: Records, games: Numbers) -> None:
        """Begin these games anew, with the learner on the other side. Each keeps its dice."""
        _deal(positions, seats, games, self._openings, self.numbers, self._classes)


def _numbers(scenario: Scenario) -> tuple[Any, ...]:
    rules = scenario.rules
    kinds = [kind for _, kind in sorted(rules.classes.items())]
    stats = np.array([[getattr(kind, stat) for stat in SCALED] for kind in kinds])
    greatest, planes = abs(stats).max(0, initial=1), np.zeros(SCENARIO["class_planes"].shape)
    planes[: len(kinds)] = (stats / greatest)[:, : len(STATS)]
    return rules.deploy_columns, *rules.start_bar, *greatest, planes


def _opening(scenario: Scenario, placed: bool) -> sim.Position:
    rules, teams = scenario.rules, [scenario.setup.team(side) for side in SIDES]
    left, right = (
        replace(team, squares=team.squares or tuple(rules.deploy_squares(side)[: len(team.lineup)]))
        for side, team in zip(SIDES, teams, strict=True)
    )
    position = sim.from_state(opening(rules, Setup(left, right), Dice(0)))
    team_of_unit = [team for team in teams for _ in team.lineup]
    for number, team in enumerate(team_of_unit):
        if not (placed and team.squares):
            position["units"]["x"][number] = DRAWN
        if team.bars is None:
            position["units"]["bar"][number] = DRAWN
    return position


@sim.jit
def _deal(
    positions: Records,
    seats: Records,
    games: Numbers,
    openings: Records,
    scenarios: Records,
    classes: Records,
) -> None:
    for game in games:
        position, seat = positions[game], seats[game]
        seat.side, seat.scenario = 1 - seat.side, sim.roll(position, 0, len(openings) - 1)
        dice, scenario = position.dice, scenarios[seat.scenario]
        sim.copy(openings[seat.scenario], position)
        position.dice = dice
        for number in range(position.left_count if len(classes) else 0):  # one lineup for both
            kind = classes[sim.roll(position, 0, len(classes) - 1)]
            position.units[number] = position.units[position.left_count + number] = kind
        columns = scenario.deploy_columns
        for number in range(position.unit_count):
            deploy(position, number, columns, scenario.lowest_bar, scenario.highest_bar)
            unit = unit_at(position, number)
            seat.seen_x[number], seat.seen_y[number] = unit.x, unit.y
        if position.fog:
            belief.forget(position, seat)
        begin_turn(position)
