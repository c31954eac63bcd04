"""The sentence that ends a replay says what decided a game that ran into a limit."""

from dataclasses import replace

import pytest

from arena.game import CLASSIC, End, Game, Setup, Team
from arena.game.terrain import BUILT_IN
from arena.replay.narration import tell_outcome
from arena.replay.record import GameRecord, Player, Replay

CLASSES = {
    name: replace(CLASSIC.classes["fighter"], name=name, hp=hp)
    for name, hp in [("big", 1200), ("small", 90)]
}
PLAIN = replace(CLASSIC, width=4, height=2, deploy_columns=1, inactive_limit=3, classes=CLASSES)
WITH_GOAL = replace(PLAIN, map=("*...", "...."), terrain=BUILT_IN)
IDLE = "after 3 turns: nobody attacked in the last 3, and"


@pytest.mark.parametrize(
    ("rules", "left", "right", "told"),
    [
        (PLAIN, "big", "small small", f"B (right) wins {IDLE} it has 2 units left to 1."),
        (PLAIN, "big", "small", f"A (left) wins {IDLE} it has 1,200 HP to 90, with 1 unit each."),
        (PLAIN, "big", "big", f"A draw {IDLE} each side has 1 unit and 1,200 HP."),
        (WITH_GOAL, "small", "big big", f"A (left) wins {IDLE} it holds 1 goal to 0."),
        (
            replace(PLAIN, turn_limit=2),
            "small small",
            "big",
            "A (left) wins after 2 turns: the turn limit is reached, and it has 2 units left to 1.",
        ),
    ],
)
def test_an_ending_at_a_limit_names_what_decided_it(rules, left, right, told):
    def team(names, x):
        lineup = tuple(names.split())
        return Team(lineup, tuple((x, y) for y in range(len(lineup))))

    setup = Setup(team(left, 0), team(right, 3))
    game = Game(rules, setup, 1)
    while not game.outcome:
        game.play(End())
    record = GameRecord(rules, setup, 1, game.events, game.outcome, game.state.turn)
    assert tell_outcome(Replay({"left": Player("A"), "right": Player("B")}, record)) == told
