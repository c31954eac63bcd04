"""The rule vectors as a user reads them, and what `arena.game` makes of each."""

import json
from functools import cache
from importlib.resources import files

from arena.codec import load_action, load_rules, load_state
from protocol.specimens import generator, play

NAMES = list(generator.VECTORS)
RESULTS = "rolls", "legal", "events", "after", "outcome"


@cache
def cases(name):
    """Each vector of a file, with its state and its action."""
    text = (files("arena_protocol.vectors") / f"{name}.jsonl").read_text(encoding="ascii")
    return [
        (one, load_state(load_rules(one["rules"]), one["state"]), load_action(one["action"]))
        for one in map(json.loads, text.splitlines())
    ]


def game_agrees(vector, state, action):
    result = play(state, action, vector["rolls"])
    return all(result[key] == vector[key] for key in RESULTS)
