"""The commands as click sees them, for tests that run none."""

import click

from arena.cli import main


def every_command(command=main, path=()):
    """Each command and subcommand, after the words that name it."""
    ctx = click.Context(command)
    for name in command.list_commands(ctx) if isinstance(command, click.Group) else ():
        inner = command.get_command(ctx, name)
        yield (*path, name), inner
        yield from every_command(inner, (*path, name))


def parse(words):
    """The context of the command that these words would run. Raises click's usage errors."""
    ctx, command, words = click.Context(main, info_name="arena"), main, list(words)
    while isinstance(command, click.Group):
        _, command, words = command.resolve_command(ctx, words)
    return command.make_context(command.name, words, parent=ctx)
