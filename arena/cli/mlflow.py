"""The flag `--mlflow`."""

from collections.abc import Callable

import click

from arena.cli.command import Flag, HelpSection
from arena.runs.results import RunResult
from arena.store.database import Store
from arena.store.runs import get_run

mlflow_flag = click.option(
    "--mlflow",
    metavar="URI",
    help="Log the run to this MLflow store.",
    cls=Flag,
    section=HelpSection.OUTPUT,
)


def track(store: Store, uri: str | None) -> Callable[[RunResult], None]:
    """Check the URI before any game, and return what logs the finished run."""
    if uri is None:
        return lambda _: None
    from arena.reports.tracking import check_mlflow, log_to_mlflow

    check_mlflow(uri)
    return lambda result: log_to_mlflow(uri, result, get_run(store, result.name).settings)
