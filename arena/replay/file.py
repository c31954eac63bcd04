"""The replay file: one game as JSON."""

import json
from dataclasses import asdict
from pathlib import Path

from arena import codec
from arena.errors import Invalid
from arena.game.rules import has_only_classic_mechanics
from arena.output_files import write_file
from arena.replay.parsing import parse_replay
from arena.replay.record import Replay, SavedReplay
from arena.text import read_text

FORMAT = 2  # a game with only the classic mechanics is still written as 1
MAX_BYTES = 32_000_000


def dump_replay(replay: Replay) -> codec.Map:
    """Return the content of the replay's file as plain values."""
    record = replay.record
    # A file keeps its own digest, or copying it would make an edit look original.
    digest = replay.digest if isinstance(replay, SavedReplay) else record.digest()
    return {
        "format": 1 if has_only_classic_mechanics(record.rules) else FORMAT,
        "rules": codec.dump_rules(record.rules),
        "setup": codec.dump_setup(record.setup),
        "seed": record.seed,
        "bots": {
            side: {
                "bot": player.label,
                "name": player.name,
                "version": player.version,
                "options": player.options,
            }
            for side, player in replay.bots.items()
        },
        "events": codec.dump_events(record.events),
        "outcome": record.outcome and asdict(record.outcome),
        "faults": [asdict(fault) for fault in record.faults],
        "notes": {str(turn): note for turn, note in record.notes.items()},
        "micros": list(record.micros),
        "output": dict(record.output),
        **({"placed": list(record.placed)} if record.placed else {}),
        "digest": digest.hex(),
    }


def replay_text(replay: Replay) -> str:
    """Return the file's text, with a line for each event, so that `diff` can compare games."""
    entries = []
    for key, value in dump_replay(replay).items():
        if key == "events" and value:
            text = "[\n    " + ",\n    ".join(map(json.dumps, value)) + "\n  ]"
        else:
            text = json.dumps(value, allow_nan=False)
        entries.append(f'  "{key}": {text}')
    return "{\n" + ",\n".join(entries) + "\n}\n"


def write_replay(replay: Replay, path: Path) -> None:
    """Write a replay file. Raises `Invalid` if it would be too large to read back."""
    content = replay_text(replay).encode()
    if len(content) > MAX_BYTES:
        raise Invalid(
            f"{path}: the replay takes {len(content):,} bytes, and one of more than "
            f"{MAX_BYTES:,} cannot be read back. --json prints it all the same."
        )
    write_file(path, content)


def read_replay(path: Path) -> Replay:
    """Read a replay that can be shown. Whether it is true to the rules is for `verify` to say."""
    content = read_text(path, MAX_BYTES).encode()
    try:
        return parse_replay(content, FORMAT)
    except Invalid as error:
        raise Invalid(f"{path}: {error}") from None
