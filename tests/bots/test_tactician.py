"""Each of the tactician's tactics, in a position that calls for it."""

import pytest

from arena.game import CLASSIC, Attack, End, Move, State, Unit
from arena_bots.tactician import TACTICS
from harness import ROOT, refused
from in_process import start_bot


def turn(left, right, style="balanced", inactive=0):
    """The note and the actions of the first unit. A unit is a class, a square and perhaps HP."""
    units = []
    for side, team in (("left", left), ("right", right)):
        for name, square, *hp in team:
            kind = CLASSIC.classes[name]
            units.append(Unit(len(units), side, kind, hp[0] if hp else kind.hp, *square, 0))
    bot = start_bot("tactician", style=style)
    actions = bot.act(State(CLASSIC, tuple(units), inactive_turns=inactive))
    return bot.note, actions


def test_a_knockout_is_worth_a_move():
    enemies = [("assassin", (1, 0), 60), ("fighter", (0, 3), 5)]
    assert turn([("fighter", (0, 0))], enemies) == ("knock_out", [Move(0, 2), Attack(0, 3)])


def test_it_strikes_the_most_dangerous_for_each_hp_and_stays_put():
    enemies = [("fighter", (1, 0), 200), ("assassin", (0, 1), 250)]
    assert turn([("fighter", (0, 0))], enemies) == ("strike", [Attack(0, 1), End()])


def test_a_bomb_lands_between_two():
    enemies = [("fighter", (4, 1)), ("fighter", (4, 3))]
    assert turn([("bomber", (2, 2))], enemies) == ("splash", [Attack(4, 2), End()])


def test_an_archer_shoots_and_steps_out_of_reach():
    note, (attack, move) = turn([("archer", (2, 0))], [("fighter", (0, 0))])
    assert (note, attack) == ("keep_distance", Attack(0, 0))
    assert move.x + move.y > 3


@pytest.mark.parametrize(
    ("style", "hp", "note"),
    [
        ("aggressive", 20, "strike"),
        ("balanced", 20, "flee"),
        ("balanced", 250, "strike"),
        ("defensive", 250, "flee"),
    ],
)
def test_the_style_says_when_to_flee(style, hp, note):
    team = [("assassin", (1, 0), hp), ("fighter", (5, 5))]
    assert turn(team, [("black_belt", (0, 0))], style)[0] == note


def test_it_waits_for_a_while_and_then_advances():
    teams = [("fighter", (0, 0))], [("fighter", (5, 0))]
    assert turn(*teams) == ("lie_in_wait", [End()])
    assert turn(*teams, inactive=10) == ("advance", [Move(2, 0), End()])


def test_an_unknown_style_is_refused():
    assert "aggressive, balanced" in refused("match", "tactician:style=bold", "random", "--jobs", 1)


def test_the_manual_names_every_tactic():
    manual = (ROOT / "docs/tactician.md").read_text()
    assert all(f"| `{tactic.__name__}` |" in manual for tactic in TACTICS)
