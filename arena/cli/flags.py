"""The flags that several commands share."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import Any, TypeVar

import click

from arena.errors import Invalid
from arena.runs.results import RunResult
from arena.store.database import Store
from arena.store.runs import get_run

F = TypeVar("F", bound=Callable[..., Any])

json_flag = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
mlflow_flag = click.option("--mlflow", metavar="URI", help="Log the run to this MLflow store.")
judge_flag = click.option("--judge", metavar="NAME", help="Who reviews.  [default: champion]")
splits_flag = click.option(
    "--splits", is_flag=True, help="Show results by ending, side and lineup."
)


def stacked(*flags: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for flag in reversed(flags):
            command = flag(command)
        return command

    return decorate


def track(store: Store, uri: str | None) -> Callable[[RunResult], None]:
    """Check the URI before any game. Returns what logs the finished run."""
    if uri is None:
        return lambda _: None
    from arena.reports.tracking import check_mlflow, log_to_mlflow

    def log(result: RunResult) -> None:
        settings = get_run(store, result.name).settings
        log_to_mlflow(uri, result, settings)

    check_mlflow(uri)
    return log


def require_extra(command: str, extra: str, module: str) -> None:
    if not find_spec(module):
        raise Invalid(
            f"{command} needs the extra `{extra}`. "
            f'In a copy of the arena\'s source, run: pip install ".[{extra}]"'
        )
