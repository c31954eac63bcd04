"""Writes schema.json, transcripts/ and vectors/. Run it as `python protocol/regenerate.py`.

Each transcript is what the left bot sends and receives while the real referee plays a scene.
Each vector is what `arena.game` makes of a case in vector_cases/.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgpack
import msgspec
from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from arena.codec import Map
from arena.game import Ability, Rules, Setup, Side, Team, UnitClass
from arena.game.rules import with_map
from arena.game.setup import with_squares
from arena.referee.client import Client
from arena.referee.driver import play_batched, play_game
from arena.referee.launch import Launch
from arena.referee.messages import Answer, read_frame, read_hello
from arena.referee.protocol import GameSpec
from arena.replay.record import Player
from arena_protocol import VERSION
from arena_protocol.from_bot import BotMessage
from arena_protocol.from_referee import RefereeMessage
from vector_cases import abilities, classic, critical_hits, fog, terrain

SECONDS = 0.125  # that every answer is taken to need, so that `time_ms` repeats

TINY = Rules(
    width=3,
    height=2,
    deploy_columns=1,
    bar_full=100,
    start_bar=(0, 50),
    refill=((25, 50), (10, 20), (0, 5)),
    attack_jitter=1,
    inactive_limit=3,
    turn_limit=10,
    classes={
        "ranger": UnitClass("ranger", 40, 20, 25, 2, 0, 10, 2),
        "imp": UnitClass("imp", 15, 5, -10, 1, 0, 5, 1),
    },
)
AMBUSH = Setup(Team(("ranger",), None, (90,)), Team(("imp", "imp"), ((2, 0), (2, 1)), (0, 50)))
DUEL = Setup(Team(("ranger",), ((0, 0),), (90,)), Team(("ranger",), ((2, 0),), (80,)))

RANGER = TINY.classes["ranger"]
WOODS = replace(with_map(TINY, [".#*.", ".T..", "~..."]), turn_limit=3)
MAGIC = replace(
    TINY,
    turn_limit=3,
    classes={"ranger": replace(RANGER, hp=90, luck=90, mp=3, abilities=("fire", "mend"))},
    abilities={
        "fire": Ability("fire", 2, 2, 0, "enemies", power=10, speed=-2, turns=2),
        "mend": Ability("mend", 1, 0, 0, "friends", heal=5),
    },
)
MIST = replace(TINY, width=5, turn_limit=4, fog=True, classes={"ranger": replace(RANGER, sight=2)})


def duel(x: int) -> Setup:
    return replace(DUEL, right=replace(DUEL.right, squares=((x, 0),)))


HELLO = {"type": "hello", "protocol": VERSION, "token": "0123456789abcdef" * 2, "name": "demo"}
READY = {"type": "ready"}
END = {"type": "end"}


def act(*actions: Map) -> Map:
    return {"type": "act", "actions": list(actions)}


def move(x: int, y: int) -> Map:
    return {"type": "move", "x": x, "y": y}


def attack(x: int, y: int) -> Map:
    return {"type": "attack", "x": x, "y": y}


def cast(ability: str, x: int, y: int) -> Map:
    return {"type": "cast", "ability": ability, "x": x, "y": y}


def declaring(*features: str) -> Map:
    return {"hello": {**HELLO, "features": list(features)}, "player": Player(features=features)}


@dataclass(frozen=True)
class Scene:
    """Games, and each side's answers to them in order."""

    specs: Sequence[GameSpec]
    left: Sequence[Map]
    right: Sequence[Map]
    hello: Map = field(default_factory=lambda: HELLO)
    player: Player = field(default_factory=Player)

    def play(self, left: Client) -> None:
        clients: dict[Side, Client] = {"left": left, "right": ScriptedClient(self.right)}
        players: dict[Side, Player] = {"left": self.player, "right": Player()}
        games = [(replace(spec, players=players), clients) for spec in self.specs]
        if "batch" in self.player.features:
            list(play_batched(iter(games), len(games)))
        else:
            for game in games:
                play_game(*game)


SCENES = {
    "annihilation": Scene(
        [GameSpec(0, TINY, AMBUSH, 1, 2000)],
        left=[
            READY,
            {"type": "placement", "squares": [[0, 0]]},
            act(attack(2, 0)),
            {**act(move(1, 1)), "note": "one down"},
            act(attack(2, 1), END),
            READY,
        ],
        right=[READY, act(attack(1, 1), END), READY],
        hello={
            **HELLO,
            "version": "1.0",
            "features": ["legal", "telepathy"],
            "options": {
                "depth": {"type": "int", "default": 2, "min": 1, "max": 9, "help": "Turns ahead"},
                "risk": {"type": "float", "default": 0.5},
            },
        },
        player=Player(options={"depth": 3, "risk": 0.5}, features=["legal"]),
    ),
    "inactivity": Scene(
        [GameSpec(0, TINY, DUEL, 2, None)],
        left=[READY, act(END), act(move(0, 1), END), READY],
        right=[READY, act(END), READY],
    ),
    "turn_limit": Scene(
        [GameSpec(0, replace(TINY, turn_limit=2), DUEL, 3, 2000)],
        left=[READY, act(move(1, 0), END), READY],
        right=[READY, act(move(2, 1), attack(1, 0)), READY],
    ),
    "forfeit": Scene(
        [GameSpec(0, TINY, DUEL, 4, 2000), GameSpec(1, TINY, DUEL, 5, 2000)],
        left=[READY, act(move(1, 0), attack(2, 0), END), READY, READY, READY],
        right=[READY, act(move(2, 1), attack(1, 1)), {"type": "error", "message": "no model"}],
    ),
    "error": Scene(
        [GameSpec(0, TINY, DUEL, 6, 2000)],
        left=[READY, {"type": "error", "message": "I cannot play a ranger"}],
        right=[READY, READY],
    ),
    "batch": Scene(
        [GameSpec(game, replace(TINY, turn_limit=1), DUEL, 7 + game, 2000) for game in (0, 1)],
        left=[READY, READY, act(attack(2, 0), END), act(END), READY, READY],
        right=[READY] * 4,
        hello={**HELLO, "features": ["batch"]},
        player=Player(features=["batch"]),
    ),
    "terrain": Scene(
        [GameSpec(0, WOODS, with_squares(duel(3), "left", None), 9, 2000)],
        left=[
            READY,
            {"type": "placement", "squares": [[0, 1]]},
            act(move(1, 1), END),
            act(attack(2, 0), END),
            READY,
        ],
        right=[READY, act(move(2, 0), attack(1, 1)), READY],
        **declaring("legal", "terrain", "abilities", "fog"),
    ),
    "abilities": Scene(
        [GameSpec(0, MAGIC, DUEL, 10, 2000)],
        left=[READY, act(cast("fire", 2, 0), END), act(cast("mend", 0, 0), END), READY],
        right=[READY, act(attack(0, 0), END), READY],
        **declaring("legal", "abilities"),
    ),
    "fog": Scene(
        [GameSpec(0, MIST, duel(4), 11, 2000)],
        left=[READY, act(END), act(move(1, 0)), act(attack(3, 0)), READY],
        right=[READY, act(move(3, 0), END), act(attack(1, 0), move(4, 1)), READY],
        **declaring("legal", "fog"),
    ),
}


class ScriptedClient(Client):
    """Answers from a list, through the referee's own validation, and keeps both directions."""

    def __init__(self, answers: Sequence[Map]) -> None:
        super().__init__(Launch((), ""))
        self.answers = list(answers)
        self.lines: list[tuple[str, Map]] = []
        self.last_id = 0

    def post(self, message: Map) -> None:
        inner = [self._answer(one) for one in message.get("messages", ())]
        answer = self._answer(message, {"type": "answers", "answers": inner} if inner else None)
        self.lines += [("referee", msgspec.to_builtins(message)), ("bot", answer)]

    def glance(self) -> None:
        pass

    def collect(self, limit_ms: int | None, meanwhile: object = None) -> tuple[Answer, float]:
        (_, message), (_, answer) = self.lines[-2:]
        return read_frame(msgpack.packb(answer), message), SECONDS

    def _answer(self, message: Map, answer: Map | None = None) -> Map:
        self.last_id = message["id"] = self.last_id + 1
        return {**(answer or self.answers.pop(0)), "id": self.last_id}


def transcript(scene: Scene) -> list[tuple[str, Map]]:
    read_hello(scene.hello)
    client = ScriptedClient(scene.left)
    scene.play(client)
    assert not client.answers, "the scene ended before its script"
    lines = [("bot", scene.hello), *client.lines]
    if scene.left[-1]["type"] != "error":  # a bot that gives up is killed
        lines.append(("referee", {"type": "quit", "id": client.last_id + 1}))
    return lines


class PlainSchema(GenerateJsonSchema):
    """Without OpenAPI's `discriminator`, which strict validators refuse, or a title on each key."""

    def tagged_union_schema(self, schema: Any) -> Map:
        return {"oneOf": super().tagged_union_schema(schema)["oneOf"]}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def schema() -> Map:
    definitions: Map = {}
    unions: Map = {"BotMessage": BotMessage, "RefereeMessage": RefereeMessage}
    for name, union in unions.items():
        one = TypeAdapter(union).json_schema(schema_generator=PlainSchema)
        definitions |= {**one.pop("$defs"), name: one}
    return {
        "$schema": PlainSchema.schema_dialect,
        "title": f"ATB Arena wire protocol, version {VERSION}",
        "oneOf": [{"$ref": "#/$defs/BotMessage"}, {"$ref": "#/$defs/RefereeMessage"}],
        "$defs": dict(sorted(definitions.items())),
    }


def files() -> Iterator[tuple[str, str]]:
    yield "schema.json", json.dumps(schema(), indent=2) + "\n"
    for name, scene in SCENES.items():
        lines = transcript(scene)
        entries = [json.dumps({"from": sender, "message": message}) for sender, message in lines]
        yield f"transcripts/{name}.json", "[\n" + ",\n".join(entries) + "\n]\n"
        frames = [f"{sender} {msgpack.packb(message).hex()}\n" for sender, message in lines]
        yield f"transcripts/{name}.hex", "".join(frames)


VECTORS = {
    "classic": classic,
    "terrain": terrain,
    "critical_hits": critical_hits,
    "abilities": abilities,
    "fog": fog,
}


def vector_files() -> Iterator[tuple[str, str]]:
    for name, module in VECTORS.items():
        vectors = (case.vector() for group in module.GROUPS for case in group())
        lines = [json.dumps(vector, separators=(",", ":")) + "\n" for vector in vectors]
        yield f"vectors/{name}.jsonl", "".join(lines)


if __name__ == "__main__":
    for path, text in (*files(), *vector_files()):
        (Path(__file__).parent / path).write_text(text, encoding="utf-8")
