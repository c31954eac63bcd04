"""`arena replay`, as a user runs it."""

import json
import re
from dataclasses import replace
from pathlib import Path

from arena.game import CLASSIC, Ability, Attack, Cast, End, Game, Move, Setup, Team
from arena.game.rules import with_map
from arena.paths import short_paths
from arena.replay.file import write_replay
from arena.replay.record import GameRecord, Replay
from harness import ROOT, arena, arena_json, refused, short_games, write, write_bot
from records import BOTS
from staged import kind

GOLDEN = ROOT / "tests/data/replay-1.json"


def edited(change):
    data = json.loads(GOLDEN.read_text())
    change(data)
    return write("edited.json", json.dumps(data))


def test_a_game_is_shown_from_opening_to_outcome():
    done = arena("replay", GOLDEN)
    parts = ["charger", "rival", "Opening", " 1  L0 .", "moves from", "note: closing in", " ms "]
    parts += ["knocks it out", "Final position", "wins by annihilation"]
    assert re.search(".*".join(map(re.escape, parts)), done.stdout, re.DOTALL)
    assert "\x1b" not in done.stdout
    assert done.stderr == ""


def test_turns_boards_and_output():
    turns = len(json.loads(GOLDEN.read_text())["micros"])
    assert arena("replay", GOLDEN, "--boards").stdout.count("*") == turns
    shown = arena("replay", GOLDEN, "--turn", 0).stdout
    assert re.search(r"\n[LR]\d\* .* 100\d\d\n", shown)  # the actor's bar is full
    assert f"its turns are 0 to {turns - 1}" in refused("replay", GOLDEN, "--turn", turns)
    assert arena("replay", GOLDEN, "--output").stdout == (
        "charger (left) printed nothing.\nrival (right) printed:\n    | ready\n"
    )


def test_a_tampered_file_fails_the_check_and_is_shown_with_a_warning():
    file = edited(lambda data: data["outcome"].update(winner="draw"))
    assert arena("replay", file, "--verify", status=1).stdout.startswith("Not verified: outcome")
    assert arena_json("replay", file, "--verify", status=1)["verified"] is False
    assert "does not verify" in arena("replay", file).stderr


def test_names_notes_and_output_stay_text():
    text = "[bold]\x1b[2J\rx\nVerified"

    def change(data):
        data["bots"]["left"].update(bot=text, name=text, options={text: text})
        data.update(notes={"0": text}, output={"left": text})
        data["setup"]["name"] = text

    shown = arena("replay", edited(change), "--boards", "--output").stdout
    assert "[bold]" in shown
    assert "\x1b" not in shown
    assert "\nVerified" not in shown


def test_bad_arguments_get_a_message():
    assert "absent.json: there is no such file" in refused("replay", "absent.json")
    assert "RUN/NUMBER" in refused("replay", "nonsense")
    assert "cannot write" in refused("replay", GOLDEN, "--export", "no/folder/game.json")
    assert "--json cannot" in refused("replay", GOLDEN, "--json", "--boards")
    assert not Path(".arena").exists()


def test_a_stored_forfeit_is_shown_exported_and_verified():
    bot = write_bot("frail.py", 'print("last words", flush=True)\nraise KeyError("oops")')
    arena("match", bot, "random", "--games", 2, "--jobs", 1, "--name", "duel", *short_games(40))
    shown = arena("replay", "duel/1").stdout
    assert re.search(r"random \(left\) wins.*forfeits.*crash.*\| last words", shown, re.DOTALL)
    arena("replay", "duel/1", "--export", "game.json")
    assert str(Path(bot).resolve()) in shown  # for its author's editor, but not in a file
    assert arena("replay", "game.json").stdout == short_paths(shown)
    assert arena_json("replay", "duel/1") == json.loads(Path("game.json").read_text())
    assert arena("replay", "game.json", "--verify").stdout.startswith("Verified")
    assert "no game 2" in refused("replay", "duel/2")


def deep_replay():
    """A mage slows a pawn and hits it, unseen; then the pawn steps away."""
    mage = kind("mage", luck=100, mp=3, abilities=("slow",), range=9, sight=9, speed=15)
    rules = replace(
        with_map(CLASSIC, ["T.....", "..~#*."]),
        classes={"mage": mage, "pawn": kind(sight=1, speed=2)},
        abilities={"slow": Ability("slow", 2, 9, 0, "enemies", speed=-1, turns=2)},
        attack_jitter=0,
        fog=True,
        turn_limit=3,
    )
    setup = Setup(Team(("mage",), ((0, 0),), (9999,)), Team(("pawn",), ((5, 0),), (9990,)))
    game = Game(rules, setup, 1)
    for action in Cast("slow", 5, 0), Move(1, 0), Move(4, 0), End(), Attack(4, 0), End():
        game.play(action)
    notes = {0: "left's plan", 1: "right's plan"}
    record = GameRecord(rules, setup, 1, game.events, game.outcome, 3, notes=notes)
    write_replay(Replay(BOTS, record), Path("deep.json"))
    return "deep.json"


def assert_in_order(text, *parts):
    assert re.search(".*".join(map(re.escape, parts)), " ".join(text.split()))


def test_a_map_casts_effects_and_critical_hits_are_shown():
    assert_in_order(
        arena("replay", deep_replay()).stdout,
        *("# wall (impassable, blocks lines)", "* flag (goal)", "T forest (costs 2, +20 defense"),
        *("0 L0 . . . . R1 1 . . ~ # * .", "MP", "3/3 [0, 0] forest", "casts slow at [5, 0]"),
        *("gets -1 speed for 2 turns", "left's plan", "right's plan", "for a critical 60"),
        *("Final position", "1/3", "slow (1 turn)"),
    )


def test_a_view_shows_only_what_its_side_knew():
    shown = arena("replay", deep_replay(), "--view", "right", "--boards").stdout
    assert_in_order(
        shown,
        *("0 L0? .? .? .? . R1 1 .? .? ~? #? *? .", "last seen on [0, 0]", "L0?* .?"),
        *("L0 mage moves unseen", "right's plan", "Final position", "0 L0? .? .? . R1 ."),
    )
    assert "[1, 0]" not in shown
    assert "left's plan" not in shown
    assert "L0?* mage" in " ".join(
        arena("replay", "deep.json", "--view", "right", "--turn", 2).stdout.split()
    )
    assert "--view goes only with" in refused("replay", "deep.json", "--view", "left", "--json")
    assert "needs a game under fog" in refused("replay", GOLDEN, "--view", "left")
