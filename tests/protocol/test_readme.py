"""The specification says what the models, the transcripts and the referee do."""

import json
import re
import sys
from dataclasses import replace
from typing import get_args

import pytest

from arena.game import CLASSIC, Attack, End, Game, Move, random_setup
from arena.game.board import SIDES
from arena.game.outcome import Reason
from arena.referee.client import Client, stop_clients
from arena.referee.driver import play_game
from arena.referee.launch import Launch
from arena.referee.messages import FEATURES, BotError
from arena.referee.protocol import GameSpec, play_actions
from arena.replay.record import FaultKind, Player
from protocol.specimens import README, SCHEMA, generator, transcript

SECTIONS = {
    name.lower() + "ed" * bool(event): body  # the model of the `cast` event is `Casted`
    for name, event, body in re.findall(r"^### `(\w+)`( event)?\n(.*?)(?=^##)", README, re.M | re.S)
}
MAPS = {name.lower(): one for name, one in SCHEMA["$defs"].items() if "properties" in one}
TYPE_WORDS = {"object": "map"}


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", README, re.M | re.S)


def table(heading, text=README):
    found = re.search(rf"^\| {heading} \|.*\n.*\n((?:\|.*\n)+)", text, re.M)
    rows = found[1].splitlines() if found else []
    return [[cell.strip().replace("`", "") for cell in row.split("|")[1:-1]] for row in rows]


def type_word(field):
    choices = [one for one in field.get("anyOf", [field]) if one.get("type") != "null"]
    if len(choices) > 1:
        return "number" if len(choices) == 2 else "value"
    [one] = choices
    return (
        one["$ref"].rpartition("/")[2]
        if "$ref" in one
        else TYPE_WORDS.get(one["type"], one["type"])
    )


def test_every_model_has_a_section():
    assert SECTIONS.keys() == MAPS.keys()


@pytest.mark.parametrize("name", MAPS)
def test_a_field_table_has_its_models_names_types_and_optional_marks(name):
    fields, required = MAPS[name]["properties"], MAPS[name]["required"]
    implied = ("type", "id") if "const" in fields.get("type", {}) else ()
    assert {row[0]: row[1].split()[0] for row in table("Field", SECTIONS[name])} == {
        key if key in required else f"{key}?": type_word(field)
        for key, field in fields.items()
        if key not in implied
    }


@pytest.mark.parametrize(
    ("heading", "names"),
    [
        ("Fault", get_args(FaultKind)),
        ("Reason", get_args(Reason)),
        ("Feature", FEATURES),
        ("Transcript", generator.SCENES),
        ("Vectors", generator.VECTORS),
    ],
)
def test_a_list_is_complete(heading, names):
    assert [row[0] for row in table(heading)] == list(names)


def test_the_worked_game_is_its_transcript():
    expected = [message for _, message in transcript("annihilation")]
    assert [json.loads(block) for block in blocks("json")] == expected


def test_the_diagram_has_the_transcripts_messages_in_order():
    [diagram] = blocks("mermaid")
    arrows = re.findall(r"(\w)->>\w: (\w+)", diagram)
    spoken = [(sender[0].upper(), one["type"]) for sender, one in transcript("annihilation")]
    assert list(dict.fromkeys(arrows)) == list(dict.fromkeys(spoken))


def test_the_table_of_action_lists_is_what_the_referee_does():
    def fate(names):
        game = Game(generator.TINY, generator.DUEL, 0)
        actions = {"move": Move(1, 0), "attack": Attack(2, 0), "end": End()}
        try:
            play_actions(game, [actions[name] for name in names.split(", ")])
        except BotError as error:
            return error.kind.removesuffix("_action")
        return "over" if game.state.turn else "asked again"

    rows = table("Actions")
    assert {row[1] for row in rows} == {"over", "asked again", "illegal"}
    assert [fate(row[0]) for row in rows] == [row[1] for row in rows]


def test_the_example_bot_plays_whole_games(tmp_path):
    [source] = blocks("python")
    clients = {
        side: Client(Launch((sys.executable, "-c", source), str(tmp_path))) for side in SIDES
    }
    try:
        players = {side: Player(features=one.greet().features) for side, one in clients.items()}
        for seed in range(3):
            setup = random_setup(CLASSIC, seed)
            setup = replace(setup, left=replace(setup.left, squares=None))
            record = play_game(GameSpec(seed, CLASSIC, setup, seed, 60_000, None, players), clients)
            assert record.faults == []
            assert record.outcome.reason == "annihilation"
    finally:
        stop_clients(clients.values())
