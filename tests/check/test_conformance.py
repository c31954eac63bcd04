"""`arena check`, against sound bots and against a bot broken in each way."""

import json
import re
import shlex
import sys
from pathlib import Path

import msgspec
import pytest

from arena.check.checks import CHECKS
from arena.check.conformance import FAULT_SECTIONS
from arena.game.rules import MECHANICS
from arena.referee.client import Client
from arena.referee.messages import BotError, Hello, read_frame
from arena.settings.shared import REFERENCES
from harness import ROOT, arena, arena_json, raw_bot, refused, write, write_bot
from raw_bot import usual_answer

SPECIFICATION = (ROOT / "protocol/README.md").read_text()
NAMES = [check.name for check in CHECKS]
ROOMY = ("--turn-ms", 60_000)


def chaser(*change):
    """The specification's own bot, with one piece of its text replaced."""
    code = re.search(r"```python\n(.*?)```", SPECIFICATION, re.DOTALL)[1]
    if change:
        assert change[0] in code
        code = code.replace(*change)
    return "cmd:" + shlex.join([sys.executable, write("chaser.py", code)])


def named(report, **wanted):
    return [one["name"] for one in report["checks"] if wanted.items() <= one.items()]


def the_failure(bot, name, *flags):
    report = arena_json("check", bot, *(flags or ROOMY), status=1)
    assert report["passed"] is False
    assert named(report, passed=False) == [name], report
    return next(one["detail"] for one in report["checks"] if one["name"] == name)


@pytest.mark.parametrize("bot", [*REFERENCES, "tactician"])
def test_the_references_pass(bot):
    report = arena_json("check", bot, *ROOMY)
    assert report["passed"] is True
    assert named(report, passed=True) == [name for name in NAMES if name != "legal"]
    assert named(report, warning=True) in ([], ["quit"])  # Numba can be slow to unload
    assert report["skipped"] == ["legal"]


@pytest.mark.parametrize("flags", [ROOMY, ("--turn-ms", 0, "--transport", "tcp")])
def test_the_bot_of_the_specification_passes_every_check(flags):
    report = arena_json("check", chaser('["legal"]}', f"{['legal', *MECHANICS]}}}"), *flags)
    assert named(report, passed=True, warning=False) == [name for name in NAMES if name != "batch"]


STATE, UNITS = "message['state']", "message['state']['units']"
BROKEN = [
    ("handshake", "hello", "answer['protocol'] = 2", "protocol 2"),
    ("handshake", "hello", "sys.exit('no module')", "| no module"),
    ("left side", "turn", "assert start['side'] == 'right'", "AssertionError"),
    ("right side", "turn", f"assert {STATE}['active'] < 3", "status 1"),
    ("placement", "place", "answer['squares'] = [[0, 0], [0, 1]]", '"squares": [[0, 0], [0, 1]]'),
    ("split turns", "turn", f"assert not {STATE}['moved']", '"moved": true'),
    ("split turns", "turn", f"assert not {STATE}['attacked']", '"attacked": true'),
    ("knocked-out units", "turn", f"[1 / u['hp'] for u in {UNITS}]", "ZeroDivisionError"),
    ("endings", "result", "assert message['reason'] != 'inactivity'", '"draw"'),
    ("endings", "result", "assert message['reason'] != 'annihilation'", '"annihilation"'),
    ("other boards", "turn", f"assert all(u['x'] < 6 for u in {UNITS})", '"x": 31'),
    ("other classes", "start", "message['rules']['classes']['fighter']", "KeyError"),
    ("large numbers", "turn", f"assert {STATE}['tick'] < 2**31", '"tick"'),
    ("key order", "turn", f"k = [*{STATE}]; assert k.index('turn') < k.index('units')", "Assert"),
    ("unknown keys", "turn", f"assert len({UNITS}[0]) == 7", '"future"'),
    ("unknown events", "turn", "[e['unit'] for e in message['events']]", "KeyError"),
    ("unknown reasons", "result", "assert message['reason'] != 'future'", '"reason": "future"'),
    ("optional fields", "turn", "message['time_ms']", "KeyError"),
    ("optional fields", "turn", "message.get('time_ms', 0) / 2", '"time_ms": null'),
    ("optional fields", "result", "message['state']", "KeyError"),
    ("batch", "hello", "answer['features'] = ['batch']", "not 'answers'"),
    ("several games", "start", "assert message['id'] == 1", "fresh process"),
    ("quit", "quit", "sleep(60)", "still running"),
]


class RawClient(Client):
    """Does what tests/raw_bot.py would do, with no process."""

    def greet(self):
        if not self.hello:
            self.hello, self._id, self._output = Hello("hello", 1, "", "raw"), 0, ""
        return self.hello

    def ask(self, message, limit_ms):
        self._id = message["id"] = self._id + 1
        self._start = message if message["type"] == "start" else self._start
        scope = {"message": message, "start": self._start}
        scope["answer"] = usual_answer(message, self._start)
        when, code = self.launch.command[-2:]
        try:
            exec(code if message["type"] == when else "", scope)
        except Exception as error:
            self._output = repr(error)
            raise BotError("crash", "it raised") from None
        return read_frame(msgspec.msgpack.encode(scope["answer"]), message), 0.0

    def kill(self):
        self.hello = None
        return self._output

    def say_quit(self):
        self.process.code = 0
        return 0.0

    def await_exit(self, deadline):
        return True


@pytest.mark.parametrize(("name", "when", "code", "evidence"), BROKEN)
def test_a_broken_bot_fails_the_one_check(monkeypatch, name, when, code, evidence):
    if name not in ("handshake", "right side", "batch", "quit"):
        monkeypatch.setattr("arena.check.conformance.Client", RawClient)
    if name == "quit":
        monkeypatch.setattr("arena.check.checks._SLOW_EXIT_S", 0.2)
    detail = the_failure(raw_bot(when, code), name)
    assert evidence in detail
    assert re.search(r"\nsent: +\S.*\ncame back: \S.*\nsee: +protocol/README.md, under ", detail)


def test_every_check_has_a_broken_bot():
    others = {"timing", "legal", "same seed"}
    assert {row[0] for row in (*BROKEN, *UNREADY)} | others == set(NAMES)


UNREADY = [
    ("critical hits", "'critical' not in str(message)"),
    ("terrain", "all(one['cost'] for one in start['rules'].get('terrain', {}).values())"),
    ("abilities", "'effects' not in str(message)"),
    ("fog", "all('x' in one for one in message['events'] if one['type'] == 'moved')"),
]


@pytest.mark.parametrize(("name", "belief"), UNREADY)
def test_a_bot_fails_a_mechanic_that_it_cannot_play(name, belief):
    declared = [name if name in MECHANICS else "terrain"]
    when = "if message['type'] == 'turn':"
    bot = chaser(
        '["legal"]}))\nwhile (message := msgpack.unpackb(socket.recv()))["type"] != "quit":',
        f"{['legal', *declared]}}}))\n"
        'while (message := msgpack.unpackb(socket.recv()))["type"] != "quit":\n'
        "    start = message if message['type'] == 'start' else start\n"
        f"    {when} assert {belief}",
    )
    assert "AssertionError" in the_failure(bot, name)


OWN_DISTANCES = """
me = state.actor
assert not any(getattr(hit, "critical", 0) for e in self.events for hit in getattr(e, "hits", ()))
for enemy in state.enemies:
    if not state.attacked and enemy.distance_to(me.square) <= me.kind.range:
        return [Attack(*enemy.square), End()]
return End()
"""


def test_an_older_sdk_bot_is_only_warned_until_it_names_its_mechanics():
    bot = write_bot("old.py", OWN_DISTANCES)
    report = arena_json("check", bot, *ROOMY)
    assert named(report, warning=True) == ["critical hits", "terrain", "fog"]
    details = {one["name"]: one["detail"] for one in report["checks"]}
    assert "mechanics=[]" in details["terrain"]
    assert "no clear line" in details["terrain"]

    write(bot, Path(bot).read_text().replace("(Bot)", "(Bot, mechanics=['fog'])"))
    report = arena_json("check", bot, *ROOMY, status=1)
    assert named(report, passed=False) == ["critical hits", "fog"]
    assert report["skipped"] == ["legal", "terrain", "abilities"]


def test_a_bot_that_counts_on_a_legal_action():
    bot = chaser('return [{"type": "end"}]', 'return [{"type": "end"}][: turn["state"]["moved"]]')
    assert '"legal": {"moves": [], "attacks": []}' in the_failure(bot, "legal")


def test_a_bot_that_attacks_the_fallen():
    bot = write_bot(
        "ghoul.py",
        """
        for unit in state.units:
            near = unit.side != self.side and unit.distance_to(state.actor.square) == 1
            if near and state.actor.kind.range and not state.attacked:
                return [Attack(*unit.square), End()]
        return End()
        """,
    )
    detail = the_failure(bot, "knocked-out units")
    assert "no enemy stands there" in detail
    assert '"actions": [{"type": "attack", "x": 3, "y": 2}' in detail


def test_a_slow_bot_fails_only_timing():
    detail = the_failure(raw_bot("turn", "sleep(0.2)"), "timing", "--turn-ms", 20)
    assert "with 20 ms allowed" in detail
    assert "came back: nothing" in detail


def test_a_silent_bot_fails_the_handshake_and_nothing_else_is_tried():
    report = arena_json("check", raw_bot("hello", "sleep(60)"), "--startup-ms", 300, status=1)
    assert named(report, passed=False) == ["handshake"]
    assert report["skipped"] == NAMES[1:]


@pytest.mark.parametrize(
    ("code", "shown"),
    [
        ("answer['id'] = 1.0", '"id": 1.0'),
        ("answer = b'{\"type\": 1}'", "b'{\"type\": 1}'"),
        ("answer['type'] = b'ready'", "b'ready'"),
    ],
)
def test_a_refused_frame_is_shown(code, shown):
    out = arena("check", raw_bot("start", code), status=1).stdout
    assert shown in re.search("came back: (.*)", out)[1]
    assert json.loads(re.search("sent: (.*)", out)[1])["type"] == "start"
    assert out.splitlines()[-1].startswith("Failed: ")


@pytest.mark.parametrize(
    ("name", "act", "top"),
    [
        (
            "same seed",
            "return Move(*state.legal_moves()[0]) if next(n) == 0 else End()",
            "import itertools; n = itertools.count()",
        ),
        ("quit", "return End()", "import atexit; atexit.register(os._exit, 3)"),
        ("quit", "return End()", "import atexit; atexit.register(time.sleep, 1.1)"),
    ],
)
def test_a_warning_is_no_failure(name, act, top):
    report = arena_json("check", write_bot("odd.py", act, top), *ROOMY)
    assert report["passed"] is True
    assert named(report, warning=True) == [name]


def test_options_reach_the_bot():
    bot = write(
        "fussy.py",
        """
        from arena.sdk import *
        class Fussy(Bot):
            name = "fussy"
            mood = option(0)
            def act(self, state):
                assert self.mood == 2
                return End()
        """,
    )
    unset = arena_json("check", bot, status=1)
    assert named(unset, passed=False) == ["left side", "right side"]
    arena("check", bot, "--set", "fussy.mood=2", *ROOMY)
    assert "Did you mean 'mood'" in refused("check", f"{bot}:mod=2")


@pytest.mark.parametrize("bot", ["./absent.py", "cmd:./absent-program", "absent"])
def test_a_bot_that_cannot_be_run_is_a_setup_error(bot):
    assert "absent" in refused("check", bot)


def test_a_bot_that_is_started_by_hand_is_refused():
    assert "restarts the bot" in refused("check", "wait:")


def test_the_sections_cited_exist():
    headings = re.findall(r"^#+ `?(.*?)`?$", SPECIFICATION, re.MULTILINE)
    assert {*FAULT_SECTIONS.values(), *(check.section for check in CHECKS)} <= set(headings)


def test_the_manual_lists_the_checks():
    table = (ROOT / "docs/04-debugging.md").read_text().split("## The checks")[1].split("\n## ")[0]
    assert re.findall(r"^\| `(.*?)`", table, re.MULTILINE) == NAMES
