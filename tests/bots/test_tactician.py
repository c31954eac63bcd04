"""Each of the tactician's tactics, in a position that calls for it."""

from dataclasses import replace

import pytest

from arena.game import CLASSIC, Ability, Attack, Cast, End, Game, Move, State, Unit
from arena.game.rules import with_map
from arena_bots.tactician import TACTICS
from harness import ROOT, refused
from in_process import play_turn, start_bot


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
    manual = (ROOT / "docs/05-stronger.md").read_text()
    assert all(f"| `{tactic.__name__}` |" in manual for tactic in TACTICS)


SPELLS = {
    "cure": Ability("cure", 1, 2, 0, "friends", heal=100),
    "fire": Ability("fire", 1, 3, 0, "enemies", power=90),
    "haste": Ability("haste", 1, 2, 0, "friends", speed=10, turns=2),
}


def turn_on(rows, left, right, *, knows=(), fog=False):
    """As `turn`, on a map and after a lull. Archers have the abilities `knows`."""
    archer = replace(CLASSIC.classes["archer"], mp=5, abilities=knows)
    classes = {**CLASSIC.classes, "archer": archer}
    rules = replace(with_map(CLASSIC, rows), classes=classes, abilities=SPELLS, fog=fog)
    units = []
    for side, team in (("left", left), ("right", right)):
        for name, square, *hp in team:
            kind = classes[name]
            units.append(Unit(len(units), side, kind, *hp or [kind.hp], *square, 0, mp=kind.mp))
    game = Game.from_state(State(rules, tuple(units), turn=20, inactive_turns=20), 0)
    bot = start_bot("tactician")
    return play_turn(game, bot)[0], bot.note


def test_it_heals_only_the_hurt():
    def healer(hp):
        team = [("archer", (0, 0)), ("fighter", (1, 0), hp)]
        return turn_on(["." * 12], team, [("fighter", (11, 0))], knows=("cure",))

    assert healer(300) == ([Cast("cure", 1, 0), End()], "heal")
    assert healer(490)[1] == "advance"


def test_it_casts_when_that_beats_its_attack_and_prepares_when_nobody_is_in_reach():
    archer = [("archer", (0, 0))]
    blasted = turn_on(["." * 9], archer, [("fighter", (3, 0))], knows=("fire", "haste"))
    assert blasted == ([Cast("fire", 3, 0), End()], "blast")
    team = [*archer, ("fighter", (5, 0))]
    assert turn_on(["." * 9], team, [("fighter", (8, 0))], knows=("haste",))[1] == "prepare"


def test_it_fights_from_the_forest():
    done = turn_on([".....", "..T.."], [("fighter", (1, 1))], [("fighter", (2, 0))])
    assert done == ([Move(2, 1), Attack(2, 0)], "take_cover")


def test_it_makes_for_the_larger_group_of_goals_and_holds_one():
    rows, enemy = ["*....**........."], [("fighter", (15, 0))]
    assert turn_on(rows, [("fighter", (2, 0))], enemy) == ([Move(4, 0), End()], "pick_cluster")
    assert turn_on(rows, [("fighter", (5, 0))], enemy) == ([End()], "hold_goal")


def test_it_scouts_with_a_move_alone_so_that_it_can_decide_again():
    teams = [("archer", (0, 0))], [("fighter", (5, 0))]
    (move,), _ = turn_on(["." * 9], *teams, fog=True)
    assert move in (Move(1, 0), Move(2, 0))
