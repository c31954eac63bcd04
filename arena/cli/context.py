"""Opens the store for a command. Importing this loads all that plays games."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from arena.cli.output import TerminalObserver
from arena.execution.context import Context
from arena.execution.pool import Pool
from arena.execution.taking import taking_files
from arena.store.database import Store


def with_context(run: Callable[..., None]) -> Callable[..., None]:
    """Give a command its `Context` as the first argument."""

    @wraps(run)
    def run_with_context(**values: Any) -> None:
        start_executor = click.get_current_context().obj or Pool  # the caller may have chosen one
        with Store.from_environment() as store, TerminalObserver() as observer:
            context = Context(store, observer, start_executor)
            taking_files(context, lambda: run(context, **values))

    return run_with_context
