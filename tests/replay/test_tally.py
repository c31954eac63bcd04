from dataclasses import replace

from arena.game import CLASSIC, Ability, Attack, Cast, End, Game, Move, Setup, Team
from arena.replay.narration import narrate
from arena.replay.record import GameRecord
from arena.replay.tally import ClassFigures, tally_game
from records import random_replay
from staged import kind

RULES = replace(
    CLASSIC,
    width=4,
    height=2,
    deploy_columns=2,
    attack_jitter=0,
    classes={
        "monk": kind("monk", attack=40, luck=100, range=3, mp=9, abilities=("cure", "fire")),
        "pawn": kind("pawn", attack=10, range=3),
    },
    abilities={
        "cure": Ability("cure", cost=1, range=1, area=0, on="friends", heal=50),
        "fire": Ability("fire", cost=1, range=3, area=1, on="enemies", power=30),
    },
)
SETUP = Setup(Team(("monk",), ((0, 0),)), Team(("pawn", "pawn"), ((2, 0), (2, 1))))


def test_a_game_worked_out_by_hand():
    game = Game(RULES, SETUP, 1)
    plans = {
        0: [[Cast("fire", 2, 0)], [Attack(2, 0)], [], [Move(1, 0)], [Cast("cure", 1, 0)]],
        1: [],
        2: [[Attack(0, 0)]],
    }
    plans[0].append([Attack(2, 1)])
    pawn_turns = 0
    while not game.outcome:
        turn, plan = game.state.turn, plans[game.state.active]
        pawn_turns += game.state.active > 0
        for action in plan.pop(0) if plan else []:
            game.play(action)
        if game.state.turn == turn:
            game.play(End())
    # Fire takes 30 from both pawns. Each critical hit of 80 then finds only 70 HP, and the cure
    # of 50 finds only 10 missing.
    assert tally_game(GameRecord(RULES, SETUP, 1, game.events)) == {
        ("left", "monk"): ClassFigures(
            units=1,
            turns=6,
            idle_turns=1,
            attacks=2,
            casts=2,
            dealt=200,
            taken=10,
            healed=10,
            knock_outs=2,
        ),
        ("right", "pawn"): ClassFigures(
            units=2,
            turns=pawn_turns,
            idle_turns=pawn_turns - 1,
            attacks=1,
            dealt=10,
            taken=200,
            knocked_out=2,
        ),
    }


def test_the_figures_of_any_game_add_up():
    endings = set()
    for replay in map(random_replay, range(80)):
        record, turns = replay.record, narrate(replay)
        endings.add(record.outcome and record.outcome.reason)
        sides = {"left": ClassFigures(), "right": ClassFigures()}
        for (side, _), figures in tally_game(record).items():
            sides[side].add(figures)
        left, right = sides.values()
        units = turns[-1].after.units if turns else ()
        assert (left.dealt, left.knock_outs) == (right.taken, right.knocked_out)
        assert (right.dealt, right.knock_outs) == (left.taken, left.knocked_out)
        left.add(right)
        assert (left.units, left.turns) == (len(units), record.turns)
        assert left.knocked_out == sum(not unit.standing for unit in units)
        assert left.taken - left.healed == sum(unit.kind.hp - unit.hp for unit in units)
        assert left.idle_turns == sum("does nothing" in turn.sentences[-1] for turn in turns)
    assert endings >= {None, "forfeit", "annihilation", "turn_limit"}
