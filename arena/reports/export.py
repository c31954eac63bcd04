"""A run as CSV or JSON, written row by row."""

import csv
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TextIO

from msgspec import to_builtins

from arena.text import printable


def write_csv(file: TextIO, columns: Sequence[str], rows: Iterable[object]) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([_cell(getattr(row, column)) for column in columns] for row in rows)


def _cell(value: object) -> object:
    """A spreadsheet runs text that starts like a formula, unless an apostrophe comes first."""
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def write_json(file: TextIO, head: Mapping[str, Any], key: str, rows: Iterable[object]) -> None:
    """One object: `head`, and then `rows` as a list under `key`."""
    file.write(json.dumps({**head, key: []}, allow_nan=False).removesuffix("]}"))
    for number, row in enumerate(rows):
        file.write(("," if number else "") + "\n" + json.dumps(to_builtins(row)))
    file.write("\n]}\n")
