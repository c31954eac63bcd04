"""Notes, warnings and progress, as a bar on a terminal and as lines elsewhere: all on stderr."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, ClassVar, Self

from arena.cli.output import say
from arena.formats.text import printable
from arena.league.observer import Observer

if TYPE_CHECKING:
    from rich.progress import Progress

_QUIET_SECONDS = 30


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
        TerminalObserver.played = f", at {games:,} of {total:,} games"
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
