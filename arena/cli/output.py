"""All that the commands print goes through here, so that a bot's text stays text."""

import json
import sys
import threading
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, ClassVar, Self

import click
import msgspec

from arena.game import Rules, Square
from arena.observer import Observer
from arena.text import printable

if TYPE_CHECKING:
    from rich.progress import Progress

_QUIET_SECONDS = 30


def say(text: str = "", *, err: bool = False) -> None:
    if not err:
        TerminalObserver.end_bar()
    click.echo(printable(text), err=err)


def say_json(value: object) -> None:
    """Here a result, with all that it holds, becomes a map."""
    TerminalObserver.end_bar()
    click.echo(json.dumps(value, indent=2, allow_nan=False, default=msgspec.to_builtins))


def say_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A header that starts with `>` aligns its column to the right."""
    from rich.box import SIMPLE_HEAD
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    TerminalObserver.end_bar()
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


def board_rows(rules: Rules, cells: Mapping[Square, str], size: int) -> list[str]:
    """With the numbers of its columns and rows. A cell is `size` wide, and may be coloured."""
    rows = ["    " + "".join(f"{x:<{size}}" for x in range(rules.width))]
    for y in range(rules.height):
        ground = rules.map[y] if rules.map else "." * rules.width
        shown = (cells.get((x, y), symbol) for x, symbol in enumerate(ground))
        rows.append(f"{y:>2}  " + "".join(c + " " * (size - len(click.unstyle(c))) for c in shown))
    return rows


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


@contextmanager
def heartbeat() -> Iterator[None]:
    """CI ends a job that stays silent. From a timer, as one game or build may take minutes."""
    started, over = time.monotonic(), threading.Event()

    def beat() -> None:
        with suppress(OSError):
            while not over.wait(_QUIET_SECONDS):
                minutes, seconds = divmod(round(time.monotonic() - started), 60)
                say(f"Running for {minutes}:{seconds:02}{TerminalObserver.played}.", err=True)

    timer = threading.Thread(target=beat, daemon=True)
    timer.start()
    try:
        yield
    finally:
        over.set()
        timer.join()


class TerminalObserver(Observer):
    played: ClassVar[str] = ""  # for the heartbeat, of which a process has one
    _bar: "ClassVar[Progress | None]" = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.end_bar()

    @classmethod
    def end_bar(cls) -> None:
        """Take the progress bar off the screen, as results are about to be printed."""
        if cls._bar:
            cls._bar.stop()
        cls._bar = None

    def note(self, text: str) -> None:
        if self._bar:
            self._bar.console.out(printable(text), highlight=False)
        else:
            say(text, err=True)

    def warn(self, text: str) -> None:
        self.note(f"Warning: {text}")

    def progress(self, games: int, total: int) -> None:
        TerminalObserver.played = f", at {games:,} of {total:,} games"
        if not self._bar and sys.stderr.isatty():
            TerminalObserver._bar = _start_bar(games, total)
        if self._bar:
            self._bar.update(self._bar.task_ids[0], completed=games, total=total)


def _start_bar(games: int, total: int) -> "Progress":
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        "games",
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        refresh_per_second=4,
        redirect_stdout=False,
    )
    bar.add_task("", completed=games, total=total)
    bar.start()
    return bar
