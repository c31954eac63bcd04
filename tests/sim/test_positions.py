import re
from dataclasses import replace

import numba
import pytest

from arena import sim
from arena.game import CLASSIC, Dice, Game, IllegalActionError, Setup, Team
from arena.sim.dealing import random_games
from harness import ROOT

SETUP = Setup(
    Team(("archer", "fighter"), ((1, 0), (0, 0)), (9999, 0)),
    Team(("assassin",), ((4, 0),), (0,)),
)
STATE = Game(CLASSIC, SETUP, 1).state


def with_unit(number, **changes):
    units = list(STATE.units)
    units[number] = units[number].replace(**changes)
    return STATE.replace(units=tuple(units))


def test_a_copy_has_the_same_future_and_leaves_its_source_alone():
    position, twin = sim.from_state(STATE, 5), sim.positions(1)[0]
    sim.copy(position, twin)
    sim.play_random(twin, 20)
    assert (twin.turn, sim.to_state(position, CLASSIC)) == (20, STATE)
    sim.play_random(position, 20)
    assert position.tobytes() == twin.tobytes()


def test_each_fork_has_dice_of_its_own():
    position, dice = sim.from_state(STATE, 5), Dice(5)
    for trial in sim.positions(3):
        sim.fork(position, trial)
        assert (sim.to_state(trial, CLASSIC), trial.dice) == (STATE, dice.draw())


def test_the_score_is_doubled_by_an_annihilation_only():
    position = sim.from_state(with_unit(2, hp=1))
    assert (sim.score(position, sim.LEFT), sim.score(position, sim.RIGHT)) == (1599, -1599)
    sim.attack(position, 4, 0)
    assert (sim.score(position, sim.LEFT), sim.score(position, sim.RIGHT)) == (3200, -3200)
    stalled = sim.from_state(STATE.replace(inactive_turns=30))
    assert (sim.winner(stalled), sim.score(stalled, sim.LEFT)) == (sim.LEFT, 1350)
    with pytest.raises(ValueError, match="a side is"):
        sim.score(position, sim.DRAW)


@pytest.mark.parametrize("act", [sim.move, sim.attack])
@pytest.mark.parametrize(
    "square", [(0, 0), (1, 0), (-1, 0), (1, -1), (6, 0), (5, 5), (2**63 - 1, -(2**63))]
)
def test_an_illegal_action_changes_nothing(act, square):
    position = sim.from_state(STATE)
    with pytest.raises(IllegalActionError):
        act(position, *square)
    assert position.tobytes() == sim.from_state(STATE).tobytes()


def test_nothing_is_legal_once_the_game_is_over():
    position = sim.from_state(with_unit(2, hp=1))
    sim.attack(position, 4, 0)
    before = position.tobytes()
    sim.play_random(position, 5)
    sim.play_offensive(position, 5)
    with pytest.raises(IllegalActionError, match="the game is over"):
        sim.end_turn(position)
    assert (len(sim.legal_moves(position)), position.tobytes()) == (0, before)


def test_values_of_the_wrong_type_are_refused():
    with pytest.raises(numba.TypingError):
        sim.move(sim.from_state(STATE), 1.5, 0)
    with pytest.raises(numba.TypingError):
        sim.copy(sim.from_state(STATE), sim.positions(1))


@pytest.mark.parametrize("field", ["active", "unit_count", "left_count", "width", "height"])
@pytest.mark.parametrize("value", [-1000, -1, 17, 1000])
def test_a_spoilt_position_cannot_reach_its_neighbours(field, value):
    row = sim.positions(3)
    position = sim.from_state(STATE)
    position[field] = value
    sim.copy(position, row[1])
    for call, *arguments in [(sim.legal_moves,), (sim.play_random, 9), (sim.play_offensive, 9)]:
        try:
            call(row[1], *arguments)
        except ZeroDivisionError:  # nobody is left to act
            break
    assert not any(row[0].tobytes() + row[2].tobytes())


@pytest.mark.parametrize(
    ("state", "message"),
    [
        (STATE.replace(active=9), "active unit, 9"),
        (STATE.replace(units=STATE.units * 9), "1 to 8 units"),
        (STATE.replace(units=STATE.units[::-1]), "out of order"),
        (with_unit(1, x=6), r"off the board, on \[6, 0\]"),
        (with_unit(1, hp=-1), "-1 HP"),
        (with_unit(1, kind=replace(CLASSIC.classes["fighter"], name="ogre")), "'ogre'"),
    ],
)
def test_an_impossible_state_is_refused(state, message):
    with pytest.raises(ValueError, match=message):
        sim.from_state(state)


def test_plain_njit_code_reads_and_plays_a_position():
    @numba.njit
    def shoot(position):
        enemy = position.units[position.left_count]
        sim.attack(position, enemy.x, enemy.y)
        return enemy.max_hp - enemy.hp, position.units[position.active].range

    assert shoot(sim.from_state(STATE)) in [(25, 3), (26, 3), (27, 3)]


def test_the_measured_work_is_whole_games():
    assert 160 < random_games(CLASSIC, 5000, 1) / 5000 < 172


def test_the_manual_names_the_whole_api_and_its_example_runs(capsys):
    page = (ROOT / "docs/05-stronger.md").read_text()
    assert [name for name in sim.__all__ if f"`{name}" not in page] == []
    code, printed = re.search(r"```python\n(.*?)```.*?```text\n(.*?)```", page, re.S).groups()
    exec(code, {"__name__": "__main__"})
    assert capsys.readouterr().out == printed
