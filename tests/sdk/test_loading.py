"""Finding the bot in a user's file, and serving it."""

import sys

import pytest

from arena.referee.client import Client, stop_clients
from arena.referee.driver import play_game
from arena.referee.launch import Launch
from arena.referee.protocol import GameSpec
from arena.sdk import Bot, serve
from arena.sdk.__main__ import class_in_file
from protocol.specimens import generator

HEAD = "from arena.sdk import Bot, End\n"
MINE = "class Mine(Bot):\n    def act(self, state):\n        return End()\n"


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))

    def load(source):
        path = tmp_path / "mon bot é.py"
        path.write_bytes(source.encode())
        return class_in_file(path)

    yield load
    for name in "arena_user_bot", "neighbour_of_a_bot":
        sys.modules.pop(name, None)


@pytest.mark.parametrize(
    "source",
    [
        HEAD + MINE,
        HEAD + MINE + "Alias = Mine\n",
        HEAD + "class Base(Bot): pass\n" + MINE.replace("(Bot)", "(Base)"),
        HEAD + MINE + "if __name__ == '__main__':\n    raise SystemExit\n",
        "\ufeff" + (HEAD + MINE).replace("\n", "\r\n"),
        "import dataclasses\n@dataclasses.dataclass\nclass RunRequest:\n    x: 'int'\n"
        + HEAD
        + MINE,
    ],
    ids=["plain", "alias", "own base", "main guard", "BOM and CRLF", "dataclass"],
)
def test_the_one_bot_in_a_file_is_found(load, source):
    assert load(source).__name__ == "Mine"


def test_a_bot_imported_from_a_neighbour_is_not_the_files_bot(load, tmp_path):
    (tmp_path / "neighbour_of_a_bot.py").write_text(HEAD + MINE.replace("Mine", "Theirs"))
    assert load("from neighbour_of_a_bot import Theirs\n" + HEAD + MINE).__name__ == "Mine"


@pytest.mark.parametrize(
    ("source", "found"), [(HEAD, "none"), (HEAD + MINE + MINE.replace("Mine", "B"), "B, Mine")]
)
def test_no_bot_or_two_are_refused_by_name(load, source, found):
    with pytest.raises(SystemExit, match=f"mon bot é.py must define one .* but has {found}$"):
        load(source)


def test_serving_without_a_referee_says_how_to_start(monkeypatch):
    monkeypatch.delenv("ARENA_ENDPOINT", raising=False)
    with pytest.raises(SystemExit, match="Try: arena match"):
        serve(Bot)


def test_a_bot_without_act_is_refused(monkeypatch, tmp_path):
    monkeypatch.setenv("ARENA_ENDPOINT", f"ipc://{tmp_path}/unused")
    monkeypatch.setenv("ARENA_TOKEN", "t")
    with pytest.raises(SystemExit, match="Lazy has no act"):
        serve(type("Lazy", (Bot,), {}))


@pytest.mark.parametrize(
    ("body", "said"),
    [("1 / 0", "ZeroDivisionError: division by zero"), ("exec(BAD_TEXT)", "OSError: caf")],
)
def test_an_exception_reaches_the_referee_with_its_traceback(tmp_path, body, said):
    text = "BAD_TEXT = r'raise OSError(\"caf\\udce9\")'\n"  # as an undecodable file name gives
    (tmp_path / "bot.py").write_text(HEAD + text + MINE.replace("End()", body))
    left = Client(Launch((sys.executable, "-m", "arena.sdk", "bot.py"), str(tmp_path)))
    clients = {"left": left, "right": generator.ScriptedClient([generator.READY] * 2)}
    spec = GameSpec(0, generator.TINY, generator.DUEL, 0, None)
    try:
        record = play_game(spec, clients)
    finally:
        stop_clients([left])
    [fault] = record.faults
    assert fault.kind == "crash"
    assert said in fault.detail
    assert "line 5, in act" in fault.output
