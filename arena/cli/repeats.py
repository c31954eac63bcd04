"""Refuses a flag that is given twice, of which click would keep the last without a word."""

from collections import Counter

import click


def refuse_repeats(parent: click.Context, command: click.Command, args: list[str]) -> None:
    """Also in a group's subcommands. Any other slip is left for click to report."""
    ctx = click.Context(
        command, parent, command.name, resilient_parsing=True, **command.context_settings
    )
    _, rest, given = command.make_parser(ctx).parse_args([*args])
    for option, times in Counter(given).items():
        if times > 1 and isinstance(option, click.Option) and _holds_one_value(option):
            flag = "/".join([max(option.opts, key=len), *option.secondary_opts])
            raise click.UsageError(f"{flag} is given {times} times, but may be given once.", ctx)
    if isinstance(command, click.Group) and rest and (inner := command.get_command(ctx, rest[0])):
        refuse_repeats(ctx, inner, rest[1:])


def _holds_one_value(option: click.Option) -> bool:
    """A switch that has no opposite means the same each time."""
    return not option.multiple and (not option.is_flag or bool(option.secondary_opts))
