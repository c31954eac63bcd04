"""Suites in the terminal."""

from typing import Any

from arena.cli.output import count, say, say_table
from arena.formats.suite import Scenario, Suite
from arena.formats.text import one_line
from arena.game import CLASSIC, Square
from arena.game.board import SIDES


def describe(suite: Suite) -> dict[str, Any]:
    return {
        "suite": suite.name,
        "description": suite.description,
        "seed": suite.seed,
        "count": len(suite.scenarios),
    }


def say_scenario(scenario: Scenario) -> None:
    rules, setup = scenario.rules, scenario.setup
    kind = "classic" if rules == CLASSIC else "custom"
    say(f"\n{setup.name}  ({rules.width}×{rules.height}, {kind} rules)")
    cells: dict[Square, str] = {}
    legend: list[str] = []
    for side in SIDES:
        team = setup.team(side)
        if team.squares is None:
            cells |= dict.fromkeys(rules.deploy_squares(side), "?")
        for slot, name in enumerate(team.lineup):
            tag = f"{side[0].upper()}{len(legend)}"
            if team.squares:
                cells[team.squares[slot]] = tag
            place = f"on {list(team.squares[slot])}" if team.squares else "placed by its bot"
            legend.append(f"{tag} {name} {place}{f', bar {team.bars[slot]}' if team.bars else ''}")
    columns = range(rules.width)
    board = ["    " + "".join(f"{x:<4}" for x in columns)]
    for y in range(rules.height):
        board.append(f"{y:>2}  " + "".join(f"{cells.get((x, y), '.'):<4}" for x in columns))
    for row in range(max(len(board), len(legend) + 1)):
        drawn = board[row] if row < len(board) else " " * len(board[0])
        say(f"{drawn}  {legend[row - 1] if 0 < row <= len(legend) else ''}".rstrip())


def say_analysis(analysis: dict[str, Any], decided: int) -> None:
    verdicts = {"left": "left decides", "right": "right decides", "untested": "too few pairs"}
    say_table(
        ["Setup", ">Pairs", ">Left won both", ">Right won both", ">Forfeited", ">p", ""],
        [
            [
                *(row[key] for key in ("setup", "pairs", "left", "right", "forfeited")),
                f"{row['p']:.2g}",
                verdicts.get(row["verdict"], ""),
            ]
            for row in analysis["setups"]
        ],
    )
    say(
        f"\nThe side was found to decide {decided:,} of {count(len(analysis['setups']), 'setup')}, "
        f"for {one_line(', '.join(analysis['bots']))}."
    )
    say(f"Run {analysis['name']}: {count(analysis['games'], 'game')}, seed {analysis['seed']}.")
