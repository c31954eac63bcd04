"""The flags that several commands share."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

F = TypeVar("F", bound=Callable[..., Any])

json_flag = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
name_flag = click.option("--name", help="The run's name. The same name again goes on with it.")
mlflow_flag = click.option("--mlflow", metavar="URI", help="Log the run to this MLflow store.")
splits_flag = click.option("--splits", is_flag=True, help="Show results by side and by lineup.")

_PLAYING = (
    click.option("--seed", type=int, help="Repeats a run exactly.  [default: drawn, and printed]"),
    click.option("--jobs", type=int, help="Games at once.  [default: the usable cores]"),
    click.option("--turn-ms", type=int, help="Time for a turn; 0 for no clock.  [default: 2000]"),
    click.option("--startup-ms", type=int, help="Time for a bot to start.  [default: 60000]"),
    click.option(
        "--transport", type=click.Choice(["ipc", "tcp"]), help="How bots connect.  [default: ipc]"
    ),
    click.option("--rules", metavar="NAME|FILE", help="The rule set.  [default: classic]"),
    click.option("--setups", metavar="NAME|FILE", help="A suite of setups, or `random`."),
    click.option(
        "--set", "overrides", multiple=True, metavar="LABEL.KEY=VALUE", help="Set a bot's option."
    ),
)


def playing_flags(command: F) -> F:
    """These reach the command as keywords: pass them through `given` to make `Settings`."""
    for flag in reversed(_PLAYING):
        command = flag(command)
    return command
