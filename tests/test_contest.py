"""The commands of the class's chapter, week by week, on a made-up class of 40 on Canvas."""

import csv
import re
import shlex
import shutil
import tarfile
from itertools import count
from pathlib import Path

import pytest

from downloads import canvas_gradebook, save, zip_of
from harness import ROOT, arena, arena_json, need, short_games, write

FIRST_NAMES = "Ann", "Bob", "Chi", "Dev", "Eva", "Fay", "Gus"
LAST_NAMES = "Adams", "Baker", "Chen", "Díaz", "Evans", "O'Neil"
# The last two hand in nothing.
PEOPLE = [
    (FIRST_NAMES[number % 7], LAST_NAMES[number // 7], 10_000 + number) for number in range(42)
]
NAMES = [f"{first} {last}" for first, last, _ in PEOPLE]
BOT = "from arena.sdk import *\n{top}\nclass Mine(Bot):\n    def act(self, state):\n        {act}\n"
BROKEN_AT_FIRST = sorted(NAMES[8:16])
STRANGER = "zoezhang_77777_99999_bot.py"


def code(mark, act="return End()", top=""):
    return f"# {mark}\n" + BOT.format(top=top, act=act)


def in_some_form(number, mark, **parts):
    """A bot's files in one of five forms, by the student's number."""
    bot = code(mark, **parts)
    with_data = {
        "Main.py": f"import helper\n{bot}",
        "helper.py": "open('book.txt')",
        "book.txt": "",
    }
    return [
        {"bot.py": bot},
        {"bot.zip": zip_of({"mybot/bot.py": bot, "__MACOSX/mybot/._bot.py": "\0"})},
        {"project.zip": zip_of({"src/bot.py": bot, ".git/HEAD": ""}), "report.pdf": "%PDF"},
        with_data,
        {"bot.py": bot, "bot_FINAL.py": code("another")},
    ][number % 5]


class Canvas:
    def __init__(self):
        self.uploads, self.numbers = {}, count(50_000)

    def upload(self, number, files, late=False):
        first, last, user = PEOPLE[number]
        start = re.sub(r"\W", "", f"{last}{first}".lower()) + "_LATE" * late
        again = "-1." if number in self.uploads else "."
        self.uploads[number] = {
            f"{start}_{user}_{next(self.numbers)}_{name.replace('.', again)}": content
            for name, content in files.items()
        }

    def download(self):
        files = {name: text for upload in self.uploads.values() for name, text in upload.items()}
        save("submissions.zip", files | {STRANGER: code("a stranger")})


def first_hand_ins(canvas):
    starter = (ROOT / "bots/starters/python/bot.py").read_text()
    unusual = {
        5: {"bot.py": starter},
        8: in_some_form(8, 1, act="return End("),
        9: {"bot.zip": zip_of({"bot.py": code(1)})[:60]},
        10: in_some_form(10, 1, top="import a_missing_package"),
        11: {"bot.pdf": "%PDF"},
        12: {"bot.zip": zip_of({"notes.txt": "no code"})},
        13: in_some_form(13, 1, act="1 / 0"),
        14: in_some_form(14, 1, top="import arena_bots.offensive"),
        15: {"bot.zip": zip_of({"../bot.py": code(1)})},
    }
    for number in range(40):
        canvas.upload(number, unusual.get(number) or in_some_form(number, number))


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


def rows_of(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.worker_in_process
def test_four_weeks():
    need("bwrap")
    write("class.csv", canvas_gradebook(PEOPLE))
    first_hand_ins(canvas := Canvas())
    canvas.download()
    entries, synced, *_ = run_week(1, games=2)
    assert "41 hand-ins: 32 ready, 9 broken. 2 missing." in entries
    assert re.search(rf"{NAMES[5]} +the untouched python starter", entries)
    assert f"{STRANGER}: it matches nobody on the class list" in synced
    assert synced.endswith("32 joined, 0 replaced, 0 unchanged, 9 broken, 0 gone, 2 missing.\n")
    assert re.findall(r"^(.+?): broken", synced, re.MULTILINE) == [*BROKEN_AT_FIRST, "zoezhang"]
    assert "arena check" in Path("conditions.html").read_text()

    for number in 2, 3, 8:
        canvas.upload(number, in_some_form(number, "week 2"))
    canvas.upload(6, in_some_form(6, 2, act="1 / 0"))
    canvas.upload(4, {"bot.zip": b"PK"})
    canvas.download()
    synced, standings, *_ = run_week(2, games=2)
    assert synced.endswith("1 joined, 2 replaced, 28 unchanged, 10 broken, 0 gone, 2 missing.\n")
    assert re.findall(r"older version plays: (.+?):", standings) == [NAMES[4], NAMES[6]]
    pages = {row["entrant"]: Path("feedback", row["file"]) for row in rows_of("feedback/index.csv")}
    assert pages.keys() >= set(NAMES[:40])
    assert "ZeroDivisionError" in pages[NAMES[6]].read_text()
    assert "ZeroDivisionError" not in pages[NAMES[7]].read_text()

    run_week(3, games=0)
    site = [path.read_text() for path in Path("site").rglob("*") if path.is_file()]
    assert not [page for page in site if re.search("Adams|zoezhang|Traceback", page)]

    canvas.upload(4, in_some_form(4, "mended"), late=True)
    canvas.download()
    synced, _, _, _, bracket, *_ = run_week(4, games=80)
    assert synced.endswith("0 joined, 1 replaced, 31 unchanged, 9 broken, 0 gone, 2 missing.\n")
    rows = {row["entrant"]: row for row in rows_of("grades.csv")}
    assert sorted(rows) == sorted([*NAMES, "offensive", "zoezhang"])
    unranked = {name: rows[name]["status"] for name in NAMES if not rows[name]["rank"]}
    assert unranked == dict.fromkeys(NAMES[9:16], "broken") | dict.fromkeys(NAMES[40:], "missing")
    assert [name for name, row in rows.items() if row["late"] == "yes"] == [NAMES[4]]
    assert "cut short" in rows[NAMES[9]]["reason"]
    assert "ZeroDivisionError" in rows[NAMES[6]]["reason"]

    possible, *marks = rows_of("canvas.csv")
    column = list(possible)[-1]
    assert (possible["Student"], possible[column]) == ("Points Possible", "10")
    expected = {
        (str(user), f"00{user}"): (score := rows[name]["score"])
        and pytest.approx(10 * float(score), abs=0.01)
        for name, (_, _, user) in zip(NAMES, PEOPLE, strict=True)
    }
    given = {(row["ID"], row["SIS User ID"]): row[column] and float(row[column]) for row in marks}
    assert given == expected

    scored = {row["entrant"] for row in rows_of("marks.csv") if row["score_vs_offensive"]}
    assert scored >= set(NAMES) - unranked.keys() - {NAMES[6]}

    Path("submissions.zip").unlink()
    shutil.rmtree(".arena")
    with tarfile.open("contest.tar.gz") as archive:
        archive.extractall(filter="data")
    final = arena_json("show", "final")
    assert {place["bot"] for place in final["places"]} <= set(NAMES) - unranked.keys()
    assert final["winner"] in bracket
    assert arena_json("ladder", "run", "--games", 2, "--jobs", 1)["forfeits"] == []
