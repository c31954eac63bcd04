"""`arena.testing`: a bot in the test's own process plays as it does under the referee."""

import random
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from arena.catalog.finder import Finder
from arena.catalog.frozen import freeze
from arena.errors import SetupError
from arena.game import CLASSIC, IllegalActionError
from arena.replay.file import read_replay
from arena.replay.verify import verify
from arena.sdk import Attack, Bot, End, Move, option
from arena.store.database import Store
from arena.store.games import load_replay
from arena.testing import ask, make_state, play, play_match, unit
from harness import arena, write, write_bot

SHORT = replace(CLASSIC, turn_limit=12)
DUEL = make_state([unit("archer", 1, 1)], [unit("fighter", 2, 1, hp=1)])
# Each of its choices depends on all that a bot is given, and on every source of chance.
SENSITIVE = """
    import random, zlib
    from pathlib import Path
    import numpy as np
    import util
    from arena.sdk import *

    class Mine(Bot):
        salt: int = option(0)

        def place(self, squares):
            return random.sample(squares, len(self.lineups[self.side]))

        def act(self, state):
            from parts import late
            known = [self.belief.squares(state, one) for one in state.enemies]
            told = self.events, known, self.salt, self.seed, util.SALT, late.SALT, self.time_ms
            chance = random.random(), np.random.random(), self.rng.random()
            number = zlib.crc32(repr((told, chance, Path("salt.txt").read_text())).encode())
            actions = [Attack(*one) for one in state.legal_attacks()]
            actions += [Move(*one) for one in state.legal_moves()] or [End()]
            return actions[number % len(actions)]
"""


def sensitive(folder):
    for name in "util.py", "parts/late.py", "salt.txt":
        write(f"{folder}/{name}", f"SALT = {folder!r}\n")
    write(f"{folder}/bot.py", SENSITIVE)
    return f"./{folder}"


def acting(act):
    return type("Mine", (Bot,), {"act": lambda self, state: act(state)})


@pytest.mark.parametrize(
    ("second", "flags"),
    [("ninja:retarget=0.5", {"setups": "placement"}), ("./b", {"rules": "fog"})],
    ids=["placement", "fog"],
)
def test_the_games_are_those_of_a_match(second, flags):
    first, _ = sensitive("a") + ":salt=3", sensitive("b")
    words = [word for key, value in flags.items() for word in (f"--{key}", value)]
    words += "--games", 4, "--seed", 7, "--jobs", 1, "--turn-ms", 0, "--name", "real"
    arena("match", first, second, *words)
    games = play_match(first, second, games=4, seed=7, **flags)
    with Store.from_environment() as store:
        real = [load_replay(store, f"real/{number}").record for number in range(4)]
    assert not any(record.faults for record in real)
    assert [game.digest for game in games] == [record.digest().hex() for record in real]
    assert [game.side for game in games] == ["left", "right"] * 2


def test_a_game_leaves_the_process_as_it_was():
    def process():
        chance = random.getstate(), np.random.get_state()[1].tolist(), np.random.get_state()[2]
        ours = {"util", "parts", "parts.late", "arena_user_bot"} & sys.modules.keys()
        return chance, ours, list(sys.path), Path.cwd(), sys.dont_write_bytecode

    before = process()
    game = play(sensitive("a"), Path("a"), rules=SHORT)
    assert process() == before
    game.save("game.json")
    assert verify(read_replay(Path("game.json"))) is None


def test_the_score_is_the_first_bots():
    games = play_match("offensive", acting(lambda _: End()))
    assert [(game.outcome.winner, game.score) for game in games] == [("left", 1), ("right", 1)]
    assert repr(games[1]).startswith("<offensive (right) wins")


def test_a_turn_is_asked_for_until_it_ends():
    class Stepwise(Bot):
        row: int = option(0)

        def act(self, state):
            self.note = f"row {self.row}"
            return Attack(2, 1) if state.moved else Move(1, self.row)

    class Lower(Stepwise):
        row = 2

    turn = ask(Stepwise, DUEL)
    assert (turn.actions, turn.note) == ([Move(1, 0), Attack(2, 1)], "row 0\nrow 0")
    assert not turn.after.units[1].standing
    assert ask(Lower, DUEL).actions[0] == Move(1, 2)
    assert ask(acting(lambda _: End()), DUEL).actions == []


def test_under_fog_a_bot_is_asked_with_its_view():
    seen = []
    state = make_state([unit("fighter", 0, 0)], [unit("mage", 10, 6)], active=1, rules="fog")
    ask(acting(lambda view: seen.append(view) or End()), state)
    assert [one.hidden for one in seen[0].units] == [True, False]


@pytest.mark.parametrize("error", [KeyError("mine"), StopIteration(), AssertionError()], ids=repr)
def test_a_bots_exception_arrives_as_itself(error):
    def act(_):
        raise error

    for call in lambda bot: ask(bot, DUEL), lambda bot: play("random", bot):
        with pytest.raises(type(error)) as caught:
            call(acting(act))
        assert caught.value is error


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (Move(7, 7), "in turn 0: illegal_action"),
        ([End(), End()], "after its turn was over"),
        ([End()] * 4, "bad_message"),
    ],
)
def test_a_forfeit_is_an_error(answer, said):
    with pytest.raises(IllegalActionError, match=rf"Mine \(left\).*{said}"):
        ask(acting(lambda _: answer), DUEL)


def test_what_cannot_play_is_refused_by_name():
    class Plain(Bot, mechanics=[]):
        def act(self, state):
            return End()

    write("c/bot.toml", 'build = "false"\nrun = "./bot"\n')
    for bot, said in [
        ("./c", "./c is not a bot on the Python SDK"),
        ("cmd:node bot.js", "cmd:node bot.js is not a bot on"),
        ("wait:", "wait: is not a bot on"),
        ("ninja:retarge=1", "Did you mean 'retarget'"),
        (write("none.py", "x = 1"), "must define one subclass"),
        (Plain(), "give the class Plain"),
        (Bot, "has no act"),
        (len, "neither a subclass"),
    ]:
        with pytest.raises(SetupError, match=said):
            ask(bot, DUEL)
    with pytest.raises(SetupError, match="Plain lacks the features"):
        play(Plain, "random", rules="fog")


def test_a_release_plays_from_its_frozen_copy():
    bot = Finder(Store.from_environment(), print).find(
        write_bot("mine.py", "return [Move(1, 0), End()]")
    )
    freeze(Store.from_environment(), bot.source)
    write_bot("mine.py")
    assert ask(f"mine@{bot.content}", DUEL).actions == [Move(1, 0)]
    installed = Finder(Store.from_environment(), print).find("ninja")
    frozen, package = (
        f"ninja@{freeze(Store.from_environment(), installed.source)}",
        sys.modules["arena_bots"],
    )
    assert play(frozen, "random", rules=SHORT).digest == play("ninja", "random", rules=SHORT).digest
    assert sys.modules["arena_bots"] is package


def test_a_state_that_cannot_be_is_refused():
    archer = unit("archer", 1, 1)
    for right, said in [
        ([archer], "both stand on"),
        ([unit("archr", 2, 1)], "Did you mean 'archer'"),
        ([("archer", 2, 1)], "right.0: .*such as"),
        ([], "right: "),
    ]:
        with pytest.raises(SetupError, match=said):
            make_state([archer], right)
    with pytest.raises(SetupError, match="its actor has acted"):
        ask("random", DUEL.after_move((1, 0)))
