"""All that the commands print goes through here, so that a bot's text stays text."""

import json
import sys
from collections.abc import Iterable, Sequence

import click

from arena.formats.text import printable


def say(text: str = "", *, err: bool = False) -> None:
    click.echo(printable(text), err=err)


def say_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2, allow_nan=False))


def say_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A header that starts with `>` aligns its column to the right."""
    from rich.box import SIMPLE_HEAD
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for header in headers:
        title = Text(printable(header.removeprefix(">")))
        table.add_column(title, justify="right" if header.startswith(">") else "left")
    for row in rows:
        table.add_row(*(Text(printable(str(cell))) for cell in row))
    # As wide as it needs: a label or a number that is cut short misleads.
    console = Console(width=10_000, force_terminal=sys.stdout.isatty())
    with console.capture() as capture:
        console.print(table)
    for line in capture.get().splitlines():
        click.echo(line.rstrip())


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
