"""The built-in bots in the test's own process. Run this file to print their signature."""

import hashlib
import json
import pkgutil
from dataclasses import replace

from arena import codec
from arena.game import CLASSIC, Belief, Game, Setup, Team, UnitClass, random_setup
from arena.game.board import SIDES
from arena.game.dice import bot_seed
from arena.sdk.bot import declared_options
from arena_bots import arena_bots

TARGETS = {spec.name: spec.target for spec in arena_bots()}
VERSIONS = {f"{spec.name}@{spec.version}": spec.target for spec in arena_bots()}
REFERENCES = ["random", "offensive", "ninja", "montecarlo", "minimax", "mcts"]

WIDE = replace(
    CLASSIC,
    width=12,
    height=9,
    attack_jitter=12,
    turn_limit=40,
    classes={
        "mortar": UnitClass("mortar", 120, 35, -30, 5, 2, 30, 1),
        "rider": UnitClass("rider", 150, 40, 20, 1, 0, 45, 5),
    },
)


def start_bot(name, seed=0, **options):
    bot = pkgutil.resolve_name((TARGETS | VERSIONS)[name])()
    defaults = {key: option["default"] for key, option in declared_options(type(bot)).items()}
    assert options.keys() <= defaults.keys()
    vars(bot).update(defaults | options, seed=seed)
    bot.start()
    return bot


def _view(game, bot):
    """With the bot's belief kept up, as the SDK would."""
    side = game.state.actor.side
    if game.state.rules.fog:
        beliefs = vars(bot).setdefault("beliefs", {})
        bot.belief, told = beliefs.get(side) or (Belief(side), 0)
        bot.belief.update(game.events_seen(side)[told:], game.view(side))
        beliefs[side] = bot.belief, len(game.events_seen(side))
    return game.view(side)


def play_turn(game, bot):
    """Returns the answers that the turn took."""
    turn, answers = game.state.turn, []
    while game.state.turn == turn:
        answers.append(bot.act(_view(game, bot)))
        assert answers[-1]
        for action in answers[-1]:
            if game.outcome:
                break  # the referee ignores the rest too
            assert game.state.turn == turn, "an action follows the end of the turn"
            game.play(action)
    return answers


def play_bots(rules, setup, seed, bots):
    """A whole game of two bots that have been started, in which they place their own units."""
    lineups, teams = {side: setup.team(side).lineup for side in SIDES}, []
    for side, bot in zip(SIDES, bots, strict=True):
        bot.rules, bot.side, bot.lineups = rules, side, lineups
        teams.append(Team(lineups[side], tuple(bot.place(rules.deploy_squares(side)))))
    game = Game(rules, Setup(*teams), seed)
    while not game.outcome:
        play_turn(game, bots[SIDES.index(game.state.actor.side)])
    return game


def play_game(rules, setup, seed, names, **left_options):
    left = start_bot(names[0], bot_seed(seed, "left"), **left_options)
    return play_bots(rules, setup, seed, [left, start_bot(names[1], bot_seed(seed, "right"))])


def signature(name):
    digest = hashlib.sha256()
    for seed, rules in enumerate([CLASSIC] * 6 + [WIDE] * 2):
        game = play_game(rules, random_setup(rules, seed), seed, [name, name])
        events = codec.dump_events(game.events)
        digest.update(json.dumps(events, sort_keys=True).encode())
    return digest.hexdigest()[:16]


if __name__ == "__main__":
    print(json.dumps({name: signature(name) for name in [*REFERENCES, "tactician"]}, indent=2))
