"""The flags that several commands share."""

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Any, TypeVar

import click

from arena.cli.command import Flag, HelpSection
from arena.errors import Invalid

F = TypeVar("F", bound=Callable[..., Any])

_output_switch = partial(click.option, is_flag=True, cls=Flag, section=HelpSection.OUTPUT)
json_flag = _output_switch("--json", "as_json", help="Print one JSON object.")
splits_flag = _output_switch("--splits", help="Show results by ending, side and lineup.")
judge_flag = click.option("--judge", metavar="NAME", help="Who reviews.  [default: champion]")


def stacked(*flags: Callable[[Any], Any]) -> Callable[[F], F]:
    """Return one decorator that adds all these flags, in this order."""

    def decorate(command: F) -> F:
        for flag in reversed(flags):
            command = flag(command)
        return command

    return decorate


def require_extra(command: str, extra: str, module: str) -> None:
    """Raise `Invalid` unless the module, which comes with that extra, is installed."""
    if not find_spec(module):
        raise Invalid(
            f"{command} needs the extra `{extra}`. "
            f'In a copy of the arena\'s source, run: pip install ".[{extra}]"'
        )
