"""A game's review: what the judge is told, and what is made of its answers."""

import math
from dataclasses import replace
from pathlib import Path

import numpy
import pytest

from any_rules import deep_scenario, legal_actions
from arena.errors import SetupError
from arena.game import CLASSIC, Attack, Dice, End, Game, Move, Setup, Team, Waited
from arena.positions.file import read_positions
from arena.positions.proof import GoalCheck
from arena.replay.file import read_replay
from arena.replay.record import Fault, GameRecord, Replay
from arena.review.game import review_game, worst_of
from arena.review.judging import CheckedJudge
from arena.review.saving import save_turns
from arena.sdk import JudgeSpec
from harness import ROOT
from judges import answering, greedy
from records import BOTS, random_replay

GOLDEN = read_replay(ROOT / "tests/data/replay-1.json")


def recorded(game, rules, setup, seed):
    """A game that is not over ends in a timeout."""
    record = GameRecord(rules, setup, seed, game.events, game.outcome, game.state.turn)
    if not game.outcome:
        side = game.state.actor.side
        record.faults = [Fault(side, "timeout", "turn", game.state.turn, "too slow", "")]
        winner = "right" if side == "left" else "left"
        record.outcome = replace(GOLDEN.record.outcome, winner=winner, reason="forfeit")
    return Replay(BOTS, record)


def deep_game(seed, **switches):
    """Random play under any mechanics, and the truth and the view at each action."""
    (rules, setup), dice, moments = deep_scenario(5 * seed, 25, **switches), Dice(seed), []
    game = Game(rules, setup, seed)
    while not game.outcome:
        view = game.view(game.state.actor.side)
        action = dice.pick(legal_actions(view))
        moments.append((game.state, view, action))
        game.play(action)
    return recorded(game, rules, setup, seed), moments


def test_the_judge_is_told_each_action_with_what_its_side_knew():
    asked, hidden = [], 0

    def note(answer, state, belief, action):
        asked.append((state, action, {one.id: belief.squares(state, one) for one in state.units}))
        return answer

    for seed in range(8):
        replay, moments = deep_game(seed, fog=True)
        asked.clear()
        review_game("g", replay, answering(note))
        for (truth, view, action), (state, judged, possible) in zip(moments, asked, strict=True):
            assert (state, judged) == (view, action)
            assert all(one.square in possible[one.id] for one in truth.units if one.hp)
            hidden += any(one.hidden for one in state.units)
    assert hidden > 20


def test_games_of_every_kind_are_reviewed_turn_by_turn():
    met = set()
    for seed in range(60):
        replay = random_replay(seed)
        record, turns = replay.record, review_game("g", replay, greedy()).turns
        fault = next((one for one in record.faults if one.forfeits and record.events), None)
        assert [one.turn for one in turns] == list(range(fault.turn + 1 if fault else record.turns))
        for one in turns:
            assert 0 <= one.loss <= one.chance <= 1
            assert (one.better is None) == (one.loss == 0)
            assert (one.mistake == "forfeit") == (bool(fault) and one is turns[-1])
        if fault:
            assert (turns[-1].side, turns[-1].loss) == (fault.side, turns[-1].chance)
            assert fault.kind in turns[-1].played_text
            met.add("an action too many" if fault.turn < record.turns else "cut short")
        met.add("void" if not record.outcome else "no turns" if not turns else "played")
        met |= {"waits" for one in record.events if isinstance(one, Waited)}
    assert met == {"an action too many", "cut short", "void", "no turns", "played", "waits"}


def first_turn(actions, judge, enemies, *, hp=None, actor="archer"):
    """The review of a turn of the unit on [1, 2]. `enemies` are wounded first, by `hp`."""
    frail = {
        name: replace(CLASSIC.classes["fighter"], name=name, hp=n) for name, n in (hp or {}).items()
    }
    rules = replace(CLASSIC, deploy_columns=3, classes={**CLASSIC.classes, **frail})
    right = Team(tuple(enemies.values()), tuple(enemies), (0,) * len(enemies))
    setup = Setup(Team((actor,), ((1, 2),), (rules.bar_full - 1,)), right)
    game = Game(rules, setup, 1)
    for action in actions:
        game.play(action)
    return review_game("g", recorded(game, rules, setup, 1), judge).turns[0]


@pytest.mark.parametrize(
    ("first", "second", "loss", "better"),
    [
        (0.5, 0.3, 0.4, (Move(2, 2), Attack(4, 2))),
        (0.3, 0.5, 0.4, (Move(0, 1), End())),
        (0.0, 0.1, 0.6, (Move(0, 1), End())),
        (0.9, 0.6, 0.0, None),
    ],
)
def test_losses_add_up_and_the_better_turn_starts_at_the_greatest(first, second, loss, better):
    def answer(_, state, belief, action):
        if state.turn:
            return {}
        best = [Attack(4, 2)] if state.moved else [Move(0, 1)]
        return {"chance": 0.6, "chance_after": second if state.moved else first, "best": best}

    turn = first_turn([Move(2, 2), End()], answering(answer), {(4, 2): "fighter"})
    assert (turn.chance, turn.loss, turn.better) == (0.6, pytest.approx(loss), better)


def preferring(*best, chance=0.6, after=0.4):
    def answer(_, state, belief, action):
        if state.turn or state.moved or state.attacked:
            return {"chance": 0.5, "chance_after": 0.5}
        return {"chance": chance, "chance_after": after, "best": best}

    return answering(answer)


TWO = {(3, 2): "fighter", (3, 3): "weak"}


@pytest.mark.parametrize(
    ("played", "best", "enemies", "actor", "kind"),
    [
        ([End()], [Attack(3, 2)], TWO, "archer", "idle"),
        ([Move(0, 2), End()], [Attack(3, 2)], TWO, "archer", "idle"),
        ([Attack(3, 2), End()], [Attack(3, 3)], TWO, "archer", "missed_knock_out"),
        (
            [Attack(3, 2), End()],
            [Attack(3, 3)],
            dict.fromkeys(TWO, "fighter"),
            "archer",
            "wrong_strike",
        ),
        (
            [Attack(2, 3), End()],
            [Attack(3, 2)],
            dict.fromkeys(TWO, "fighter"),
            "bomber",
            "missed_splash",
        ),
        ([End()], [Move(2, 2)], {(5, 5): "fighter"}, "fighter", "stood_still"),
        ([Move(2, 2), End()], [Move(0, 2)], {(4, 2): "fighter"}, "archer", "exposed"),
        ([Move(2, 2), Attack(4, 2)], [Move(0, 2)], {(4, 2): "fighter"}, "archer", "exposed"),
        ([Move(1, 1), End()], [Move(0, 2)], {(5, 5): "fighter"}, "fighter", "wrong_square"),
    ],
)
def test_a_mistake_is_named(played, best, enemies, actor, kind):
    turn = first_turn(played, preferring(*best), enemies, hp={"weak": 5}, actor=actor)
    assert turn.mistake == kind


def test_idling_is_excused_by_the_judge_unless_there_was_nothing_left_to_lose():
    for chance, kind in (0.5, None), (0.0, "idle"):
        judge = preferring(Attack(3, 2), chance=chance, after=chance)
        assert first_turn([End()], judge, TWO, hp={"weak": 5}).mistake == kind


def test_fire_is_split_when_a_wounded_enemy_is_spared():
    rules = replace(CLASSIC, deploy_columns=3)
    full, squares = rules.bar_full, ((3, 2), (3, 3))
    left = Team(("archer", "archer"), ((1, 2), (1, 3)), (full - 1, full - 2))
    setup = Setup(left, Team(("fighter", "fighter"), squares, (0, 0)))
    game = Game(rules, setup, 1)
    for action in Attack(3, 2), End(), Attack(3, 3), End():
        game.play(action)
    turn = review_game("g", recorded(game, rules, setup, 1), greedy()).turns[1]
    assert (turn.mistake, turn.better[0]) == ("split_fire", Attack(3, 2))


def test_a_saved_turn_fails_its_position_and_the_better_turn_passes():
    keys, fog = set(), set()
    for seed in range(16):
        path = Path(f"{seed}.toml")
        turns = worst_of(review_game("g", deep_game(seed)[0], greedy()).turns, 3)
        saved = save_turns(turns, path)
        assert [one.reason for one in saved] == [None] * len(turns)
        for turn, position in zip(
            turns, read_positions(path).positions if turns else (), strict=True
        ):
            check = GoalCheck(position)
            assert position.state == turn.before
            assert check.is_right(tuple(one for one in turn.better if one != End()))
            assert not check.is_right(tuple(one for one in turn.played if one != End()))
            keys |= {key for key in ("hit", "knock_out", "turns") if getattr(position.goal, key)}
            fog.add(position.state.rules.fog)
        assert all("already" in one.reason for one in save_turns(turns, path))
    assert (keys, fog) == ({"hit", "knock_out", "turns"}, {True, False})


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (None, "None is not a Judgement"),
        ({"chance": math.nan}, "chance is nan"),
        ({"chance_after": 70}, "chance_after is 70, not a number from 0 to 1"),
        ({"chance": "0.5"}, "chance is '0.5'"),
        ({"best": End()}, "not a list of actions"),
        ({"best": ["end"]}, "not a list of actions"),
        ({"best": [Move(0.5, 1)]}, "integer"),
        ({"best": [Move(99, 0)]}, "is illegal: .* off the"),
    ],
)
def test_a_bad_answer_is_blamed_on_the_judge(answer, words):
    with pytest.raises(SetupError, match=f"the judge 'greedy' answered badly in turn 0: .*{words}"):
        review_game("g", GOLDEN, answering(lambda *_: answer))


@pytest.mark.parametrize(
    ("target", "words"),
    [
        ("nowhere:Judge", "cannot be loaded .* ModuleNotFoundError"),
        ("arena.sdk:Judge", "cannot be loaded .* abstract"),
        ("arena.sdk:Bot", "no subclass of arena.sdk.Judge"),
        ("judges:Crashing", r"failed in turn 0: RuntimeError: .*judges.py, line \d+"),
    ],
)
def test_a_broken_judge_is_named(target, words):
    with pytest.raises(SetupError, match=f"the judge 'mine' .*{words}"):
        review_game("g", GOLDEN, CheckedJudge(JudgeSpec(name="mine", target=target)))


def test_numpys_numbers_become_plain():
    best = [Move(*numpy.array([2, 2]))]
    judge = preferring(*best, chance=numpy.float32(0.75))
    turn = first_turn([End()], judge, TWO, hp={"weak": 5})
    assert (type(turn.chance), type(turn.better[0].x)) == (float, int)


def test_a_replay_that_does_not_verify_is_refused():
    record = replace(GOLDEN.record, seed=GOLDEN.record.seed + 1)
    with pytest.raises(SetupError, match="g does not verify"):
        review_game("g", Replay(GOLDEN.bots, record), greedy())
