"""`arena runs`, which needs nothing but the store."""

from arena.cli.command import command
from arena.cli.flags import json_flag
from arena.cli.output import say, say_json, say_table
from arena.runs.results import heading_of
from arena.store.database import Store
from arena.store.runs import list_runs


@command(example="arena runs")
@json_flag
def runs(as_json: bool) -> None:
    """List the stored runs, the newest first."""
    with Store.from_environment() as store:
        headings = [heading_of(run) for run in list_runs(store)]
    if as_json:
        say_json({"runs": headings})
    elif headings:
        rows = []
        for run in headings:
            started = run.created[:16].replace("T", " ")
            state = "unfinished" if run.unfinished else ""
            rows.append([run.name, run.kind, started, f"{run.games:,}", state])
        say_table(["Run", "Kind", "Started (UTC)", ">Games", ""], rows)
    else:
        say(f"There are no runs in {store.root}.")
