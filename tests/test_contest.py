"""The commands of the contest guide, week by week, with 40 made-up hand-ins."""

import csv
import re
import shlex
import shutil
import tarfile
import zipfile
from pathlib import Path

import pytest

from harness import ROOT, arena, arena_json, need, short_games, write

TEAMS = [f"team-{number:02}" for number in range(1, 41)]
BOT = "from arena.sdk import *\n{top}\nclass Mine(Bot):\n    def act(self, state):\n        {act}\n"
BROKEN_AT_FIRST = TEAMS[30:38]


def code(mark, act="return End()", top=""):
    return f"# {mark}\n" + BOT.format(top=top, act=act)


def write_zip(team, files):
    with zipfile.ZipFile(f"entries/{team}.zip", "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)


def cut_short(team):
    path = Path(f"entries/{team}.zip")
    path.write_bytes(path.read_bytes()[:60])


def hand_in(team, mark, **parts):
    """In one of six forms, by the team's number."""
    bot = code(mark, **parts)
    with_data = {"Main.py": code(mark, top="import helper"), "helper.py": "open('book.txt')"}
    match int(team[-2:]) % 6:
        case 0:
            write(f"entries/{team}.py", bot)
        case 1:
            write(f"entries/{team}/bot.py", bot)
        case 2:
            write_zip(team, {"mybot/bot.py": bot, "__MACOSX/mybot/._bot.py": "\0", ".DS_Store": ""})
        case 3:
            write(f"entries/{team}/project/src/bot.py", bot)
        case 4:
            write_zip(team, with_data | {"book.txt": ""})
        case 5:
            write_zip(team, {"bot.py": bot, "bot_FINAL.py": code("another")})


def first_hand_ins():
    for team in TEAMS[:30]:
        hand_in(team, "twins" if team in ("team-01", "team-13") else team)
    hand_in("team-31", 1, act="return End(")
    hand_in("team-32", 1)
    cut_short("team-32")
    hand_in("team-33", 1, top="import a_missing_package")
    write("entries/team-34.pdf", "%PDF")
    write_zip("team-35", {"notes.txt": "no code"})
    hand_in("team-36", 1, act="1 / 0")
    hand_in("team-37", 1, top="import arena_bots.offensive")
    write_zip("team-38", {"../bot.py": code(1)})


def updates():
    for team in "team-02", "team-07", "team-31", "team-39", "team-40":
        hand_in(team, f"{team} in week 2")
    hand_in("team-06", 2, act="1 / 0")
    cut_short("team-08")
    shutil.rmtree("entries/team-09")


def run_week(number, games):
    """What each command printed. Only the games are fewer and shorter than the guide's."""
    week = (ROOT / "docs/contest.md").read_text().split("\n## Week ")[number]
    printed = []
    for line in "".join(re.findall(r"```sh\n(.*?)```", week, re.DOTALL)).splitlines():
        command, *words = shlex.split(line)
        assert command == "arena"
        if "--games" in words:
            words[words.index("--games") + 1] = games if words[0] == "ladder" else 2
        if "--top" in words:  # these bots are all level, and their play-off would be 992 games
            words[words.index("--top") + 1] = 32
        words += short_games(2) if "--turn-ms" in words else ()
        words += ["--extra-pairs", 0] if "--format" in words else ()
        words += ["--jobs", 1] if words[0] in ("entries", "ladder", "league") else ()
        printed.append(arena(*words, status=int(words[0] == "entries")).stdout)
    return printed


@pytest.mark.slow
def test_four_weeks():
    need("bwrap")
    Path("entries").mkdir()
    first_hand_ins()
    entries, synced, _ = run_week(1, games=2)
    assert "38 hand-ins: 30 ready, 8 broken." in entries
    assert "Identical to team-01" in entries
    assert synced.endswith("30 joined, 0 replaced, 0 unchanged, 8 broken, 0 gone.\n")
    assert re.findall(r"^(\S+): broken", synced, re.MULTILINE) == BROKEN_AT_FIRST

    updates()
    synced, standings, *_ = run_week(2, games=2)
    assert synced.endswith("3 joined, 2 replaced, 25 unchanged, 9 broken, 1 gone.\n")
    assert re.findall(r"older version plays: (team-\d+)", standings) == ["team-06", "team-08"]
    assert "team-07" in Path("team-07.html").read_text()

    run_week(3, games=0)
    site = [path for path in Path("site").rglob("*") if path.is_file()]
    assert len(site) == 1 + 39  # the index, and a page for each team but the one that left
    assert not [path for path in site if re.search(rb"team-\d\d|Traceback", path.read_bytes())]

    hand_in("team-08", "mended")
    synced, _, _, bracket, _ = run_week(4, games=40)
    assert synced.endswith("0 joined, 1 replaced, 30 unchanged, 8 broken, 0 gone.\n")
    with open("grades.csv", encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert sorted(row["entrant"] for row in rows) == TEAMS
    unranked = {row["entrant"]: row["status"] for row in rows if not row["rank"]}
    assert unranked == dict.fromkeys(BROKEN_AT_FIRST[1:], "broken") | {"team-09": "removed"}
    reasons = {row["entrant"]: row["reason"] for row in rows if row["reason"]}
    assert reasons.keys() == unranked.keys() | {"team-06"}
    assert "a_missing_package" in re.findall(r"Left out: team-33.*", standings)[0]
    assert "cut short" in reasons["team-32"]
    assert "ZeroDivisionError" in reasons["team-06"]

    for folder in "entries", ".arena":
        shutil.rmtree(folder)
    with tarfile.open("contest.tar.gz") as archive:
        archive.extractall(filter="data")
    final = arena_json("show", "final")
    assert {one["bot"] for one in final["places"]} == set(TEAMS) - unranked.keys()
    assert final["winner"] in bracket
    assert arena_json("ladder", "run", "--games", 2, "--jobs", 1)["forfeits"] == []
