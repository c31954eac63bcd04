"""Notes, warnings and, on a terminal, a progress bar: all on stderr."""

import sys
from typing import TYPE_CHECKING, Self

from arena.cli.output import say
from arena.formats.text import printable
from arena.league.observer import Observer

if TYPE_CHECKING:
    from rich.progress import Progress


class TerminalObserver(Observer):
    _bar: "Progress | None" = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()

    def note(self, text: str) -> None:
        if self._bar:
            self._bar.console.out(printable(text), highlight=False)
        else:
            say(text, err=True)

    def warn(self, text: str) -> None:
        self.note(f"Warning: {text}")

    def progress(self, games: int, total: int) -> None:
        if not self._bar and sys.stderr.isatty():
            self._bar = _start_bar(games, total)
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
