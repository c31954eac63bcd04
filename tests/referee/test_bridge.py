"""`transport = "stdio"`, with a bot in jq and bots that misbehave."""

import json
import sys

import pytest

from harness import arena_json, need, write
from scripted_client import play_left

JQ = """
    {type: "hello", protocol: 1, name: "jq"},
    (inputs | {id} + if .type == "turn" then
        .state as $s | $s.units[$s.active] as $me
        | [$s.units[] | select(.side != $me.side and .hp > 0
            and ((.x - $me.x) | fabs) + ((.y - $me.y) | fabs) <= 1)] as $near
        | {type: "act", actions: ([$near[:1][] | {type: "attack", x, y}] + [{type: "end"}])}
      elif .type == "quit" then empty else {type: "ready"} end)
"""


def stdio(*run):
    write("mine/bot.toml", f"transport = 'stdio'\nrun = {json.dumps(run)}")
    return "./mine"


@pytest.mark.parametrize("flags", [(), ("--sandbox",)])
def test_a_bot_in_jq_plays(flags):
    need("jq", *(["bwrap"] if flags else []))
    write("mine/bot.jq", JQ)
    bot = stdio("jq", "-nc", "--unbuffered", "-f", "bot.jq")
    summary = arena_json("match", bot, "offensive", "--games", 2, "--seed", 1, *flags)
    assert (summary["games"], summary["forfeits"]) == (2, [])
    events = arena_json("replay", "match-1/0")["events"]
    assert any(event["type"] == "attacked" and event["unit"] < 3 for event in events)


@pytest.mark.parametrize(
    ("misdeed", "fault", "words"),
    [
        ("echo thinking", "crash", "'thinking' is not one JSON object"),
        ("exit 5", "crash", "status 5"),
        ("""echo '{"type":"act","id":2,"actions":[]}'""", "bad_message", "actions"),
    ],
)
def test_faults_come_through(client, misdeed, fault, words):
    hello = """echo '{"type":"hello","protocol":1,"name":"sh"}'"""
    script = f"""{hello}; read a; echo '{{"type":"ready","id":1}}'; read a; {misdeed}; read a"""
    bridged = client(sys.executable, "-m", "arena.referee.bridge", "sh", "-c", script, stdio=True)
    (found,) = play_left(bridged).faults
    assert found.kind == fault
    assert words in found.detail
