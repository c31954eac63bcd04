"""Seeded games of every kind, conducted by the referee between bots that live in this process."""

from dataclasses import replace
from random import Random

from any_rules import small_rules
from arena.game import Attack, End, Move, Setup, random_setup
from arena.referee.messages import READY, BotError, Placement, act_of
from arena.referee.protocol import GameSpec, Referee
from arena.replay.record import Player, Replay

BOTS = {
    "left": Player("ünï", "mine", "1.0", {"depth": 2, "wide": True, "rate": 0.5, "style": "x"}),
    "right": Player("other", "other", None, {}),
}


def random_replay(seed):
    return Replay(BOTS, random_record(seed))


def random_record(seed):
    chance = Random(seed)
    spec = _spec(chance, seed)
    referee = Referee(spec, lambda side: f"{side} said this\n")
    frailty = chance.choice([0, 0, 0.1, 0.5])
    conversation = referee.requests()
    try:
        request = next(conversation)
        while True:
            if chance.random() < frailty / (10 if request.message["type"] == "turn" else 1):
                kind = chance.choice(["crash", "timeout", "bad_message"])
                request = conversation.throw(BotError(kind, "it broke"))
            else:
                answer = _answer(request, referee.game, spec, chance, frailty)
                request = conversation.send((answer, chance.random()))
    except StopIteration:
        referee.record.output = chance.choice([{}, {"right": "hello\n"}])
        return referee.record


def _spec(chance, seed):
    rules = small_rules(chance)
    setup = random_setup(rules, seed, size=chance.randint(1, 8))
    left, right = (
        chance.choice(
            [team, replace(team, squares=None), replace(team, bars=(7,) * len(team.lineup))]
        )
        for team in (setup.left, setup.right)
    )
    return GameSpec(0, rules, Setup(left, right, chance.choice(["", "named"])), seed, None)


def _answer(request, game, spec, chance, frailty):
    if request.message["type"] == "place":
        size = len(spec.setup.team(request.side).lineup)
        squares = chance.sample(request.message["squares"], size)
        return Placement(0, tuple(map(tuple, squares)))
    if request.message["type"] != "turn":
        return READY
    if chance.random() < 0.05:
        game.wait(chance.randint(1, 300))
    attacks = [Attack(*square) for square in game.state.legal_attacks()]
    moves = [Move(*square) for square in game.state.legal_moves()]
    actions = [chance.choice([*attacks * 3, *moves, End()])]
    if chance.random() < frailty / 5:
        actions.append(chance.choice([Move(-1, 0), End()]))
    note = chance.choice([None, None, "a plan ♞"])
    return act_of(actions, note)
