"""`--mlflow`"""

from collections.abc import Callable
from typing import Any


def track(uri: str | None) -> Callable[[dict[str, Any]], None]:
    """Check the URI before any game. Returns what logs the finished run."""
    if uri is None:
        return lambda _: None
    from arena.reports.tracking import check_mlflow, log_to_mlflow
    from arena.store.database import open_store
    from arena.store.runs import get_run

    def log(summary: dict[str, Any]) -> None:
        with open_store() as db:
            settings = get_run(db, summary["name"]).settings
        log_to_mlflow(uri, summary, {key: settings[key] for key in settings if key != "suite"})

    check_mlflow(uri)
    return log
