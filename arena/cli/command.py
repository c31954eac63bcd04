"""What every command has: an example, flags in titled sections, and checks before it begins."""

from collections import Counter
from collections.abc import Callable
from enum import StrEnum
from typing import Any

import click

from arena.cli.file_guard import OutputFile, guarding_files

_FEW_FLAGS = 9  # so many are read at a glance, without titles


class HelpSection(StrEnum):
    """A title in a command's help."""

    OWN = "Options"
    PLAYING = "Playing"
    BOTS = "Bots and the sandbox"
    OUTPUT = "Output"


class Flag(click.Option):
    """A flag that several commands share, and that help lists under its section."""

    def __init__(self, *args: Any, section: HelpSection, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.section = section


class Command(click.Command):
    """A command that refuses a repeated flag, and checks its output files before it begins."""

    def __init__(self, *args: Any, example: str, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.example = example
        writes = any(isinstance(param.type, OutputFile) for param in self.params)
        self._adds_force = writes and all(param.name != "force" for param in self.params)
        if self._adds_force:
            told = "Replace an output file that the arena did not write, or that was changed."
            self.params.append(click.Option(["--force"], is_flag=True, help=told))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Refuse a flag that is given twice, of which click would keep the last without a word."""
        _, _, used = self.make_parser(ctx).parse_args(args.copy())
        for param, times in Counter(used).items():
            if times > 1 and _holds_one_value(param) and not ctx.resilient_parsing:
                flag = "/".join([max(param.opts, key=len), *param.secondary_opts])
                ctx.fail(f"{flag} is given {times} times, but may be given once.")
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        """Run the command, if it may write the files that it was given."""
        force = ctx.params.pop("force") if self._adds_force else ctx.params.get("force", False)
        with guarding_files(ctx, force):
            return super().invoke(ctx)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """List the flags, under the titles of their sections if there are many."""
        rows = {param: row for param in self.get_params(ctx) if (row := param.get_help_record(ctx))}
        sections: dict[HelpSection, list[tuple[str, str]]] = {
            section: [] for section in HelpSection
        }
        for param, row in rows.items():
            sections[_section_of(param) if len(rows) > _FEW_FLAGS else HelpSection.OWN].append(row)
        for title, listed in sections.items():
            if listed:
                with formatter.section(title):
                    formatter.write_dl(listed)

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """End the help with the example, on one line so that it can be pasted."""
        with formatter.section("Example"):
            formatter.write(f"  {self.example}\n")


class Group(click.Group, Command):
    """A command that has subcommands, each of which takes an `example` too."""

    command_class = Command


def command(*, example: str, **options: Any) -> Callable[[Callable[..., None]], Command]:
    """Make a function into a command."""
    return click.command(None, Command, example=example, **options)


def group(*, example: str, **options: Any) -> Callable[[Callable[..., None]], Group]:
    """Make a function into a command that has subcommands."""
    return click.group(None, Group, example=example, **options)


def _holds_one_value(param: click.Parameter) -> bool:
    """A switch that has no opposite means the same each time."""
    if not isinstance(param, click.Option) or param.multiple:
        return False
    return not param.is_flag or bool(param.secondary_opts)


def _section_of(param: click.Parameter) -> HelpSection:
    if isinstance(param.type, OutputFile) or param.name == "force":
        return HelpSection.OUTPUT
    return param.section if isinstance(param, Flag) else HelpSection.OWN
