"""Format 4: the store knows which bots are hand-ins."""

import json
import os
import sqlite3
from collections import Counter
from pathlib import Path
from typing import Any


def mark_hand_ins(db: sqlite3.Connection, root: Path) -> None:
    """Give entrants `hand_in`, and unset each protection that was off only by default."""
    runs = db.execute("SELECT id, kind, settings, findings FROM runs").fetchall()
    entrants: dict[tuple[int, int], dict[str, Any]] = {
        (run, slot): json.loads(details)
        for run, slot, details in db.execute("SELECT run, slot, details FROM entrants")
    }
    # `ladder add FOLDER` left no trace but this: bots of one folder that joined together.
    added = {key: (key[0], _folder(bot.get("origin", ""))) for key, bot in entrants.items()}
    joined = Counter((added[key], bot.get("joined")) for key, bot in entrants.items())
    here = os.path.realpath(root.parent)
    found = {
        place for (place, _), bots in joined.items() if bots > 1 and place[1] not in ("", here)
    }
    marked = {key for key in entrants if added[key] in found}
    folders = {}
    for run, _, _, text in runs:
        findings = json.loads(text)
        histories = findings.get("hand_ins", {}).values()
        marked |= {(run, slot) for history in histories for slot in history["slots"]}
        folders[run] = {os.path.basename(folder) for folder in findings.get("entries_in", ())}
    for key, bot in entrants.items():  # by names, as the store may have moved since
        parent = _folder(bot["text"])
        if parent and os.path.basename(os.path.realpath(parent)) in folders[key[0]]:
            marked.add(key)
    contents = {entrants[key]["content"] for key in marked}
    for key, bot in entrants.items():  # a final or a match names one by its hash
        frozen = bot["content"][:12] and f"@{bot['content'][:12]}" in bot["text"]
        if key in marked or (frozen and bot["content"] in contents and not bot.get("origin")):
            marked.add(key)
            row = json.dumps(bot | {"hand_in": True}), *key
            db.execute("UPDATE entrants SET details = ? WHERE run = ? AND slot = ?", row)
    contests = {run for run, _ in marked}
    for run, kind, *texts in runs:
        settings, findings = map(json.loads, texts)
        settings |= {key: settings.get(key) or None for key in ("sandbox", "hide_built_ins")}
        findings |= {"secret": True} if kind == "ladder" and run in contests else {}
        changed = json.dumps(settings), json.dumps(findings), run
        db.execute("UPDATE runs SET settings = ?, findings = ? WHERE id = ?", changed)


def _folder(text: str) -> str:
    return os.path.dirname(text.removesuffix("/."))
