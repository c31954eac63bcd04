"""The commands of the class's chapter, week by week, with made-up hand-ins."""

import csv
import re
import shlex
import shutil
import tarfile
import zipfile
from pathlib import Path

import pytest

from harness import ROOT, arena, arena_json, need, short_games, write

TEAMS = [f"team-{number:02}" for number in range(1, 17)]
BOT = "from arena.sdk import *\n{top}\nclass Mine(Bot):\n    def act(self, state):\n        {act}\n"
BROKEN_AT_FIRST = TEAMS[7:15]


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
    with_data = {"Main.py": f"import helper\n{bot}", "helper.py": "open('book.txt')"}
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
    for team in TEAMS[:7]:
        hand_in(team, "twins" if team in ("team-01", "team-07") else team)
    hand_in("team-08", 1, act="return End(")
    write_zip("team-09", {"bot.py": code(1)})
    cut_short("team-09")
    hand_in("team-10", 1, top="import a_missing_package")
    write("entries/team-11.pdf", "%PDF")
    write_zip("team-12", {"notes.txt": "no code"})
    hand_in("team-13", 1, act="1 / 0")
    hand_in("team-14", 1, top="import arena_bots.offensive")
    write_zip("team-15", {"../bot.py": code(1)})


def updates():
    for team in "team-02", "team-07", "team-08", "team-16":
        hand_in(team, f"{team} in week 2")
    hand_in("team-06", 2, act="1 / 0")
    cut_short("team-04")
    shutil.rmtree("entries/team-03")


def run_week(number, games):
    """What each command printed. Only the games are fewer and shorter than the chapter's."""
    week = (ROOT / "docs/08-class.md").read_text().split("\n## Week ")[number]
    printed = []
    for line in "".join(re.findall(r"```sh\n(.*?)```", week, re.DOTALL)).splitlines():
        command, *words = shlex.split(line)
        assert command == "arena"
        if "--games" in words:
            words[words.index("--games") + 1] = games if words[0] == "ladder" else 2
        words += short_games(2) if "--turn-ms" in words else ()
        words += ["--extra-pairs", 0] if "--format" in words else ()
        words += ["--jobs", 1] if words[0] in ("entries", "ladder", "league") else ()
        printed.append(arena(*words, status=int(words[0] == "entries")).stdout)
    return printed


@pytest.mark.worker_in_process
def test_four_weeks():
    need("bwrap")
    Path("entries").mkdir()
    first_hand_ins()
    entries, synced, _ = run_week(1, games=2)
    assert "15 hand-ins: 7 ready, 8 broken." in entries
    assert "Identical to team-01" in entries
    assert synced.endswith("7 joined, 0 replaced, 0 unchanged, 8 broken, 0 gone.\n")
    assert re.findall(r"^(\S+): broken", synced, re.MULTILINE) == BROKEN_AT_FIRST

    updates()
    synced, standings, *_ = run_week(2, games=2)
    assert synced.endswith("2 joined, 2 replaced, 2 unchanged, 9 broken, 1 gone.\n")
    assert re.findall(r"older version plays: (team-\d+)", standings) == ["team-04", "team-06"]
    assert "team-07" in Path("team-07.html").read_text()

    run_week(3, games=0)
    site = [path for path in Path("site").rglob("*") if path.is_file()]
    assert len(site) == 1 + 15  # the index, and a page for each team but the one that left
    assert not [path for path in site if re.search(rb"team-\d\d|Traceback", path.read_bytes())]

    hand_in("team-04", "mended")
    synced, _, _, bracket, _ = run_week(4, games=16)
    assert synced.endswith("0 joined, 1 replaced, 6 unchanged, 8 broken, 0 gone.\n")
    with open("grades.csv", encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert sorted(row["entrant"] for row in rows) == TEAMS
    unranked = {row["entrant"]: row["status"] for row in rows if not row["rank"]}
    assert unranked == dict.fromkeys(BROKEN_AT_FIRST[1:], "broken") | {"team-03": "removed"}
    reasons = {row["entrant"]: row["reason"] for row in rows if row["reason"]}
    assert reasons.keys() == unranked.keys() | {"team-06"}
    assert "a_missing_package" in re.findall(r"Left out: team-10.*", standings)[0]
    assert "cut short" in reasons["team-09"]
    assert "ZeroDivisionError" in reasons["team-06"]

    for folder in "entries", ".arena":
        shutil.rmtree(folder)
    with tarfile.open("contest.tar.gz") as archive:
        archive.extractall(filter="data")
    final = arena_json("show", "final")
    assert {place["bot"] for place in final["places"]} == set(TEAMS) - unranked.keys()
    assert final["winner"] in bracket
    assert arena_json("ladder", "run", "--games", 2, "--jobs", 1)["forfeits"] == []
