"""What a command hands to the code that does its work."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from arena.catalog.finder import Finder
from arena.errors import SetupError
from arena.execution.pool import Notice, Pool
from arena.execution.schedule import Pair
from arena.observer import Observer
from arena.referee.launch import Launch
from arena.referee.messages import Hello
from arena.replay.packed import PackedPair
from arena.settings.shared import Settings
from arena.store.database import Store


class Executor(Protocol):
    """Plays pairs somewhere: on this machine's workers, on a cluster, or in a test's process."""

    @property
    def jobs(self) -> int:
        """Return how many games it plays at once."""

    def greet(self, launches: Sequence[Launch]) -> list[Hello | SetupError]:
        """Start each bot, and return its `hello` or why there was none."""

    def play(self, chunks: Iterable[Sequence[Pair]]) -> Iterator[tuple[Pair, PackedPair]]:
        """Yield each pair with its games, in the order of `chunks`."""

    def close(self, *, gently: bool) -> None:
        """End the bots. Gently, they are told `quit` first."""


# It gets the number of jobs, what to tell of bots' notices, and what to tell of warnings.
StartExecutor = Callable[[int, Callable[[Notice], None], Callable[[str], None]], Executor]


@dataclass(frozen=True)
class Context:
    """Where results are kept, who is told of progress, and what plays games on this machine."""

    store: Store
    observer: Observer = field(default_factory=Observer)
    start_executor: StartExecutor = Pool

    def finder(self, settings: Settings) -> Finder:
        """Return a finder for one command."""
        return Finder(self.store, self.observer.warn, settings.confines(False))
