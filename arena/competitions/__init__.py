"""The kinds of run. Each is a module or a package with its settings, its play and its result.

A stored run's `kind` is the name of that module, whose `read_result(games)` returns its result.
"""

from importlib import import_module

from arena.runs.results import Games, RunResult
from arena.store.database import Store
from arena.store.runs import get_run


def result_type(kind: str) -> type[RunResult]:
    """Return the class of the results of this kind of run."""
    read_result = import_module(f"{__name__}.{kind}").read_result
    returned: type[RunResult] = read_result.__annotations__["return"]
    return returned


def result_of(store: Store, name: str, *, forfeits: bool = True) -> RunResult:
    """Return the result of the stored run with this name, of whichever kind. Raises `NotFound`.

    Without `forfeits` their list is left empty, as it may be as long as the run.
    """
    with store.transaction(write=False):  # the run may be going on in another process
        games = Games(store, get_run(store, name), forfeits)
        result: RunResult = import_module(f"{__name__}.{games.run.kind}").read_result(games)
    return result
