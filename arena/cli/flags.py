"""The flags that several commands share."""

from collections.abc import Callable, Container
from importlib.util import find_spec
from typing import Any, TypeVar

import click

from arena.cli.file_guard import OutputFile
from arena.errors import Invalid
from arena.runs.results import RunResult
from arena.store.database import open_store
from arena.store.runs import get_run

F = TypeVar("F", bound=Callable[..., Any])

json_flag = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
name_flag = click.option("--name", help="The run's name. The same name again goes on with it.")
mlflow_flag = click.option("--mlflow", metavar="URI", help="Log the run to this MLflow store.")
judge_flag = click.option("--judge", metavar="NAME", help="Who reviews.  [default: champion]")
splits_flag = click.option(
    "--splits", is_flag=True, help="Show results by ending, side and lineup."
)

turn_flag = click.option(
    "--turn-ms", type=int, help="Time for a turn; 0 for no clock.  [default: 2000]"
)


def stacked(*flags: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for flag in reversed(flags):
            command = flag(command)
        return command

    return decorate


sandbox_flags = stacked(
    click.option(
        "--sandbox/--no-sandbox",
        default=None,
        help="Confine every bot and its build, or none.  [default: confine hand-ins]",
    ),
    click.option(
        "--hide-built-ins/--show-built-ins",
        default=None,
        help="Whether confined bots can import the built-in ones.  [default: hide from hand-ins]",
    ),
    click.option("--memory-mb", type=int, help="For each bot in the sandbox.  [default: 1024]"),
)

# These reach a command as keywords: pass them through `given` to make `Settings`.
bot_flags = stacked(
    click.option("--startup-ms", type=int, help="Time for a bot to start.  [default: 60000]"),
    click.option(
        "--transport", type=click.Choice(["ipc", "tcp"]), help="How bots connect.  [default: ipc]"
    ),
    click.option(
        "--set", "overrides", multiple=True, metavar="LABEL.KEY=VALUE", help="Set a bot's option."
    ),
    sandbox_flags,
    click.option(
        "--trace", type=OutputFile("trace", str), help="Write the wire traffic as JSON lines."
    ),
)


def playing_flags(
    seed: str = "drawn, and printed", setups: str = "random", unlisted: Container[str] = ()
) -> Callable[[F], F]:
    """`seed` and `setups` name the defaults. An `unlisted` flag is of no use to the command."""

    def flag(name: str, text: str, default: str, **more: Any) -> Callable[[Any], Any]:
        shown = f"{text}  [default: {default}]"
        return click.option(name, help=shown, hidden=name in unlisted, **more)

    batches = "Ask a bot about up to N games at once (1 to 256). Faster, but it pools their clocks."
    return stacked(
        flag("--seed", "Repeats a run exactly.", seed, type=int),
        flag("--jobs", "Games at once.", "the usable cores", type=int),
        flag("--rules", "The rule set.", "classic", metavar="NAME|FILE"),
        flag("--setups", "A suite of setups, or `random`.", setups, metavar="NAME|FILE"),
        flag("--batch", batches, "off", type=int, metavar="N"),
        click.option("--cluster", metavar="ADDRESS", help="Play on this Dask cluster."),
        turn_flag,
        flag("--bank-ms", "A bot's reserve in each game, for turns that run over.", "0", type=int),
        bot_flags,
    )


def track(uri: str | None) -> Callable[[RunResult], None]:
    """Check the URI before any game. Returns what logs the finished run."""
    if uri is None:
        return lambda _: None
    from arena.reports.tracking import check_mlflow, log_to_mlflow

    def log(result: RunResult) -> None:
        with open_store() as db:
            settings = get_run(db, result.name).settings
        log_to_mlflow(uri, result, {key: settings[key] for key in settings if key != "suite"})

    check_mlflow(uri)
    return log


def require_extra(command: str, extra: str, module: str) -> None:
    if not find_spec(module):
        raise Invalid(
            f"{command} needs the extra `{extra}`. "
            f'In a copy of the arena\'s source, run: pip install ".[{extra}]"'
        )
