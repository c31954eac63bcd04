"""How long `arena ladder sync` takes over 200 hand-ins: files, nested folders and zips."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

ARENA = str(Path(sys.executable).with_name("arena"))
ENTRIES, REPEATS, TARGET_SECONDS = 200, 3, 5
BOT = (Path(__file__).parent.parent / "bots/starters/python/bot.py").read_text()


def hand_in(entries: Path, number: int) -> None:
    name, code = f"team-{number:03}", f"{BOT}\n# {number}\n"
    files = {"mybot/bot.py": code, "mybot/book.txt": f"{number} " * 10_000}
    if number % 3 == 0:
        (entries / f"{name}.py").write_text(code)
    elif number % 3 == 1:
        (entries / name / "mybot").mkdir(parents=True)
        for path, text in files.items():
            (entries / name / path).write_text(text)
    else:
        with zipfile.ZipFile(entries / f"{name}.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for path, text in files.items():
                archive.writestr(path, text)


def sync(folder: str, expected: str) -> float:
    started = time.perf_counter()
    done = subprocess.run(
        [ARENA, "ladder", "sync", "entries", "--jobs", "1", "--json"],
        cwd=folder,
        env={"ARENA_HOME": f"{folder}/.arena", "HOME": str(Path.home())},
        stdout=subprocess.PIPE,
        check=True,
    )
    assert len(json.loads(done.stdout)[expected]) == ENTRIES, done.stdout
    return time.perf_counter() - started


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        (entries := Path(folder, "entries")).mkdir()
        for number in range(ENTRIES):
            hand_in(entries, number)
        print(f"{ENTRIES} new hand-ins, with their trials: {sync(folder, 'joined'):.1f} s")
        seconds = statistics.median(sync(folder, "unchanged") for _ in range(REPEATS))
    print(f"{ENTRIES} unchanged hand-ins: {seconds:.2f} s (target: under {TARGET_SECONDS} s)")
    return int(seconds >= TARGET_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
