"""What reaches a bot through the referee under fog, and what the SDK makes of it."""

from copy import deepcopy

import msgpack
import msgspec

from any_rules import deep_scenario, legal_actions
from arena.game import Attack, Dice, End, Game, IllegalActionError, Move, apply
from arena.game.board import SIDES
from arena.referee.messages import FEATURES, READY, act_of, read_frame
from arena.referee.protocol import GameSpec, Referee
from arena.replay.record import Player
from arena.sdk import Bot
from arena.sdk.session import Session, read_message
from protocol.specimens import assert_fits_model

PLAYERS = dict.fromkeys(SIDES, Player(features=FEATURES))


def scenarios(count):
    for seed in range(count):
        rules, setup = deep_scenario(seed, turns=30, fog=True)
        if rules.width * rules.height <= 100:
            yield GameSpec(0, rules, setup, seed, None, players=PLAYERS)


def conduct(referee, answer):
    conversation = referee.requests()
    try:
        request = next(conversation)
        while True:
            request = conversation.send((answer(request), 0.0))
    except StopIteration:
        return referee.record


def play_with_the_sdk(spec):
    """Returns how many squares each hidden enemy might have been on, turn by turn."""
    referee, counts = Referee(spec), []

    class Believer(Bot):
        def act(self, state):
            assert state == referee.game.view(self.side)
            for enemy in state.enemies:
                squares = self.belief.squares(state, enemy)
                assert referee.game.state.units[enemy.id].square in squares
                counts.extend([len(squares)] * enemy.hidden)
            return self.rng.choice(legal_actions(state))

    sessions = {side: Session(Believer) for side in SIDES}

    def answer(request):
        frame = msgspec.msgpack.encode({**request.payload, "id": 1})
        assert_fits_model("referee", message := msgpack.unpackb(frame))
        reply = sessions[request.side].answer(read_message(frame))
        return read_frame(msgpack.packb(reply), message)

    assert conduct(referee, answer).faults == []
    return counts


def test_a_bot_gets_its_view_and_a_belief_that_holds_the_truth():
    counts = [count for spec in scenarios(80) for count in play_with_the_sdk(spec)]
    assert counts.count(1) > 100
    assert max(counts) > 5


def facts(game, action):
    """The game after the action, and all that the left may learn of it, from the truth alone."""
    game, learnt = deepcopy(game, {id(game.state.rules): game.state.rules}), []
    state = game.state
    for event in game.play(action):
        aim = getattr(event, "square", None)
        known = aim and (state.actor.side == "left" or state.sees("left", aim))
        public = {key: getattr(event, key) for key in event.__struct_fields__ if key not in "xy"}
        state = apply(state, event)
        seen = [one for one in state.standing("right") if state.sees("left", one.square)]
        learnt.append((event.type, public, known and aim, seen))
    game.events.clear()  # so that the next copy is cheap
    for side in SIDES:
        game.events_seen(side).clear()
    return game, (learnt, game.outcome)


def refusals(game):
    """Why the left cannot move to each square or attack it."""
    rules, legal, reasons = game.state.rules, legal_actions(game.view("left")), []
    for square in rules.within(rules.width + rules.height, (0, 0)):
        for action in {Move(*square), Attack(*square)}.difference(legal):
            try:
                game.play(action)
            except IllegalActionError as error:
                reasons.append(str(error))
    return sorted(reasons)


def twin_scripts(spec):
    """The actions of two games that look the same to the left, and differ where they can."""
    dice, scripts = Dice(spec.seed), ([], [])
    one, two = (Game(spec.rules, spec.setup, spec.seed) for _ in scripts)
    while not one.outcome and len(scripts[0]) < 24:
        ours = one.state.actor.side == "left"
        if ours and one.state != two.state:
            assert refusals(one) == refusals(two)
        first = dice.pick(legal_actions(one.state))
        alike = [other for other in legal_actions(two.state) if type(other) is type(first)]
        others = [first] if ours else dice.sample(alike, min(3, len(alike)))
        for pair in *((first, other) for other in others), (End(), End()):
            (next_one, seen), (next_two, seen_too) = facts(one, pair[0]), facts(two, pair[1])
            if seen == seen_too:
                break
        else:
            break
        one, two = next_one, next_two
        for script, action in zip(scripts, pair, strict=True):
            script.append(action)
    # Then whoever is to act forfeits; the left by a move to where an enemy really stands.
    hunted = [unit.square for unit in one.state.standing("right")]
    unseen = [square for square in hunted if not one.state.sees("left", square)]
    last = Move(*unseen[0]) if unseen and one.state.actor.side == "left" else Move(-1, 0)
    return [[*script, last] for script in scripts], one.state != two.state


def told_to_the_left(spec, script):
    frames, actions = [], iter(script)

    def answer(request):
        if request.side == "left":
            frames.append(msgspec.msgpack.encode(request.payload))
        return act_of([next(actions)]) if request.payload["type"] == "turn" else READY

    record = conduct(Referee(spec), answer)
    return frames, [fault.detail for fault in record.faults if fault.side == "left"]


def test_games_that_differ_only_in_the_unseen_send_a_side_the_same_bytes():
    differing = 0
    for spec in scenarios(90):
        (one, two), differ = twin_scripts(spec)
        assert told_to_the_left(spec, one) == told_to_the_left(spec, two), spec.seed
        differing += differ
    assert differing >= 10
