"""The referee packs its messages without the models. Random games hold it to the specification."""

import copy
import itertools
import random
from dataclasses import replace

import msgpack
import msgspec
import pytest

from arena import codec
from arena.game import CLASSIC, Game, Setup, Team, UnitClass
from arena.game.board import SIDES
from arena.referee.driver import play_game
from arena.referee.protocol import GameSpec
from arena.replay.record import Player
from protocol.specimens import assert_fits_model, generator


def random_spec(rng):
    spans = [(1, 90), (0, 60), (-80, 80), (0, 4), (0, 2), (1, 99), (0, 3)]
    classes = {name: UnitClass(name, *(rng.randint(*span) for span in spans)) for name in "abc"}
    rules = replace(
        CLASSIC,
        width=rng.randint(4, 7),
        height=rng.randint(2, 5),
        inactive_limit=rng.randint(3, 20),
        turn_limit=rng.randint(5, 60),
        classes=classes,
    )
    left, right = (Team(tuple(rng.choices("abc", k=rng.randint(1, 4)))) for _ in SIDES)
    return GameSpec(0, rules, Setup(left, right), rng.getrandbits(53), rng.choice([None, 2000]))


def distance(unit, square):
    return abs(unit["x"] - square[0]) + abs(unit["y"] - square[1])


# `legal` and `applied` follow protocol/README.md, as a bot in another language would.
def legal(rules, state):
    actor = state["units"][state["active"]]
    kind = rules["classes"][actor["class"]]
    standing = [unit for unit in state["units"] if unit["hp"]]
    enemies = [unit for unit in standing if unit["side"] != actor["side"]]
    moves, attacks = [], []
    for square in map(list, itertools.product(range(rules["width"]), range(rules["height"]))):
        if distance(actor, square) <= kind["move"] and all(distance(u, square) for u in standing):
            moves.append(square)
        hits = any(distance(enemy, square) <= kind["area"] for enemy in enemies)
        if distance(actor, square) <= kind["range"] and hits:
            attacks.append(square)
    return {
        "moves": [] if state["moved"] else moves,
        "attacks": [] if state["attacked"] else attacks,
    }


def applied(rules, state, events):
    state = copy.deepcopy(state)
    units = state["units"]
    for event in events:
        kind, unit = event["type"], units[event["unit"]]
        if kind in ("began", "waited"):
            state["tick"] += event["ticks"]
            for one in units:
                one["bar"] += (
                    event["ticks"] * rules["classes"][one["class"]]["speed"] * (one["hp"] > 0)
                )
        if kind == "began":
            state.update(active=unit["id"], moved=False, attacked=False)
        elif kind == "moved":
            unit["x"], unit["y"], state["moved"] = event["x"], event["y"], True
        elif kind == "attacked":
            state["attacked"] = True
            for hit in event["hits"]:
                victim = units[hit["unit"]]
                victim["hp"] = max(0, victim["hp"] - hit["damage"])
                victim["bar"] *= victim["hp"] > 0
            if not any(one["hp"] for one in units if one["side"] != unit["side"]):
                state.update(turn=state["turn"] + 1, inactive_turns=0)
        elif kind == "ended":
            unit["bar"] = event["bar"]
            state["turn"] += 1
            state["inactive_turns"] = 0 if state["attacked"] else state["inactive_turns"] + 1
    return state


class RandomClient(generator.ScriptedClient):
    def __init__(self, rng):
        super().__init__([])
        self.rng = rng

    def ask(self, message, limit_ms):
        message = msgpack.unpackb(msgspec.msgpack.encode(message))
        self.answers.append(self.choose(message))
        return super().ask(message, limit_ms)

    def choose(self, message):
        if message["type"] == "start":
            self.rules, self.size = message["rules"], len(message["lineups"][message["side"]])
        if message["type"] == "place":
            return {"type": "placement", "squares": self.rng.sample(message["squares"], self.size)}
        if message["type"] != "turn":
            return generator.READY
        allowed = legal(self.rules, message["state"])
        choices = [generator.move(*square) for square in allowed["moves"]] + [generator.END]
        choices += [generator.attack(*square) for square in allowed["attacks"]] * 5
        if self.rng.random() < 0.005:
            choices = [generator.move(-1, 0)]
        return generator.act(self.rng.choice(choices))


@pytest.fixture(scope="module")
def games():
    """For each bot in each game: the record, and the messages that it heard."""
    heard = []
    for seed in range(60):
        rng = random.Random(seed)
        clients = {side: RandomClient(rng) for side in SIDES}
        players = {
            "left": Player(options={"a": 1, "b": 0.5, "c": True, "d": "é"}, features=["legal"]),
            "right": Player(),
        }
        record = play_game(replace(random_spec(rng), players=players), clients)
        heard += [
            (record, [message for _, message in client.lines[::2]]) for client in clients.values()
        ]
    assert len({record.outcome.reason for record, _ in heard}) == 4
    return heard


def forfeited(games):
    return [record for record, _ in games[::2] if record.faults]


def test_every_message_fits_its_model_with_no_undeclared_key(games):
    for _, messages in games:
        for message in messages:
            assert_fits_model("referee", message)


def test_an_undeclared_key_would_be_noticed(games):
    start = copy.deepcopy(games[0][1][0])
    start["rules"]["dice_seed"] = 1
    with pytest.raises(AssertionError):
        assert_fits_model("referee", start)


def test_events_turn_the_previous_state_into_the_new_one(games):
    kinds = set()
    for _, (start, *messages) in games:
        for before, after in itertools.pairwise(one for one in messages if "state" in one):
            assert applied(start["rules"], before["state"], after["events"]) == after["state"]
            kinds.update(event["type"] for event in after["events"])
    assert kinds == {"began", "moved", "attacked", "ended"}


def test_a_bot_that_sees_the_result_has_heard_every_event_once(games):
    told = [(record, messages) for record, messages in games if messages[-1]["type"] == "result"]
    # Only a bot that has made a fault hears no result.
    assert len(told) == sum(not record.faults for record, _ in games) + len(forfeited(games))
    for record, messages in told:
        events = [event for message in messages for event in message.get("events", [])]
        assert [*map(codec.load_event, events)] == record.events != []


def test_legal_comes_with_the_feature_and_follows_the_rules(games):
    sides = set()
    for _, (start, *messages) in games:
        for turn in (message for message in messages if message["type"] == "turn"):
            asked_for = start["side"] == "left"  # only that player has the feature
            expected = legal(start["rules"], turn["state"]) if asked_for else None
            assert turn.get("legal") == expected
            sides.add(start["side"])
    assert sides == set(SIDES)


def test_waited_fills_the_bars():
    game = Game(generator.TINY, generator.DUEL, 0)
    before = codec.dump_state(game.state)
    game.wait(7)
    events, state = codec.dump_events(game.events[-1:]), codec.dump_state(game.state)
    assert applied(codec.dump_rules(generator.TINY), before, events) == state != before
    assert_fits_model(
        "referee", {"type": "turn", "id": 1, "game": 0, "state": state, "events": events}
    )
