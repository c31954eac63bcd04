"""Writes the manual's reference chapter from the commands and the models: `make reference`.

The chapter's own sentences are in reference.md, beside this file.
"""

import pkgutil
import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import fields, is_dataclass
from importlib import import_module
from pathlib import Path
from string import Template
from typing import Any, NamedTuple, get_args, get_origin, get_type_hints

import click
from pydantic import BaseModel

import arena.competitions
from arena.catalog.manifest import Manifest
from arena.cli import main
from arena.competitions.final.settings import FinalSettings
from arena.competitions.gate.settings import GateSettings
from arena.positions.file import PositionsTable
from arena.releases.file import Record
from arena.runs.results import RunResult
from arena.runs.settings_file import file_model
from arena.sdk.bot import declared_options
from arena.setups.rule_tables import RulesTable
from arena.setups.suite_tables import SuiteTable
from arena_bots import arena_bots

TEMPLATE = Path(__file__).with_name("reference.md")
CHAPTER = Path(__file__).parents[1] / "docs/11-reference.md"
SHARED_BY = 4  # a flag that so many commands have is described once
FILES: dict[str, type[BaseModel]] = {
    "`bot.toml`": Manifest,
    "A rule file": RulesTable,
    "A suite file": SuiteTable,
    "A file of test positions": PositionsTable,
    "A league's file": file_model(FinalSettings, bots=list[str]),
    "A gate's file": file_model(GateSettings),
    "A `[[release]]` of `arena-releases.toml`": Record,
}


class Flag(NamedTuple):
    """A flag as its command's help shows it."""

    name: str
    usage: str
    text: str

    def __str__(self) -> str:
        return bullet(f"`{self.usage}`: {self.text}")


def bullet(text: str, depth: int = 0) -> str:
    """Return one item of a Markdown list."""
    indent = "  " * depth
    return wrapped(text, f"{indent}- ", f"{indent}  ")


def wrapped(text: str, first: str = "", rest: str = "") -> str:
    """Return the text in lines of the manual's width."""
    return textwrap.fill(
        text,
        110,
        initial_indent=first,
        subsequent_indent=rest,
        break_on_hyphens=False,
        break_long_words=False,
    )


def listed(names: Iterable[str]) -> str:
    """Return the names as code, with commas between."""
    return ", ".join(f"`{name}`" for name in names)


def commands_of(context: click.Context) -> Iterator[click.Context]:
    """Yield a context for each command that can be run, at or below this one."""
    if not isinstance(group := context.command, click.Group):
        yield context
        return
    for name in sorted(group.list_commands(context)):
        if command := group.get_command(context, name):
            yield from commands_of(
                click.Context(command, context, name, **command.context_settings)
            )


def flags_of(context: click.Context) -> list[Flag]:
    """Return the flags that a command's help shows."""
    flags = []
    for option in context.command.params:
        if isinstance(option, click.Option) and (record := option.get_help_record(context)):
            usage = re.sub(r"INTEGER( RANGE)?", "N", record[0])
            text = re.sub(r"(?:^|  )\[(.*)\]$", r" (\1)", record[1].replace("]  [", "; "))
            flags.append(Flag(max(option.opts, key=len), usage, text.strip()))
    return flags


def describe_commands() -> tuple[str, str]:
    """Return the list of shared flags, and a section for each command."""
    contexts = list(commands_of(click.Context(main, info_name="arena")))
    flags = {context.command_path: flags_of(context) for context in contexts}
    shared: dict[str, Flag] = {}
    for flag, uses in Counter(flag for own in flags.values() for flag in own).most_common():
        if uses >= SHARED_BY:
            shared.setdefault(flag.name, flag)

    parts = []
    for context in contexts:
        path, command = context.command_path, context.command
        usage = " ".join([path, *command.collect_usage_pieces(context)[1:]])
        summary, own = command.get_short_help_str(limit=200), flags[path]
        if base := extended_command(path, flags):
            summary += f" It takes the flags of `{base}`, and the following."
            own = [flag for flag in own if flag not in flags[base]]
        parts += [f"### `{usage}`", wrapped(summary)]
        items = [str(flag) for flag in own if flag not in shared.values()]
        if common := sorted(flag.name for flag in own if flag in shared.values()):
            items.append(bullet(f"Shared: {listed(common)}"))
        parts += ["\n".join(items)] if items else []
    return "\n".join(str(shared[name]) for name in sorted(shared)), "\n\n".join(parts)


def extended_command(path: str, flags: dict[str, list[Flag]]) -> str | None:
    """Return a command with many flags, to which this one adds just one."""
    for other, theirs in flags.items():
        if SHARED_BY < len(theirs) == len(flags[path]) - 1 and set(theirs) < set(flags[path]):
            return other
    return None


def classes_in(annotation: Any) -> Iterator[type]:
    """Yield every class that a type annotation mentions."""
    if isinstance(annotation, type) and not get_origin(annotation):
        yield annotation
    for argument in get_args(annotation):
        yield from classes_in(argument)


def file_keys(title: str, model: type[BaseModel], depth: int = 0) -> Iterator[str]:
    """Yield a list item with the model's keys, and one below it for each kind of inner table."""
    keys = []
    inner = defaultdict(list)
    for name, field in model.model_fields.items():
        key = field.alias or name
        keys.append(f"**`{key}`**" if field.is_required() else f"`{key}`")
        for table in classes_in(field.annotation):
            if issubclass(table, BaseModel) and table not in FILES.values():
                inner[table].append(key)
    yield bullet(f"{title}: {', '.join(keys)}", depth)
    for table, holders in inner.items():
        yield from file_keys(f"In {listed(holders)}", table, depth + 1)


def result_kinds(base: type) -> Iterator[type]:
    """Yield a class of result, and then those of the competitions that extend it."""
    yield base
    kinds: list[type] = base.__subclasses__()
    for kind in sorted(kinds, key=lambda kind: kind.__name__):
        yield from result_kinds(kind)


def json_keys(
    title: str, kind: Any, known: set[str], described: set[tuple[str, type]], depth: int = 0
) -> Iterator[str]:
    """Yield a list item with a dataclass's keys beyond `known`, and one for each inner object.

    An inner object is skipped if it is in `described`, to which the others are added.
    """
    keys = [field.name for field in fields(kind) if field.name not in known]
    yield bullet(f"{title}: {listed(keys)}", depth)
    hints = get_type_hints(kind)
    for key in keys:
        for inner in classes_in(hints[key]):
            if is_dataclass(inner) and (key, inner) not in described:
                described.add((key, inner))
                yield from json_keys(f"In `{key}`", inner, set(), described, depth + 1)


def describe_results() -> Iterator[str]:
    """Yield the keys of every run's result, and then those that each kind of run adds."""
    for module in pkgutil.walk_packages(arena.competitions.__path__, "arena.competitions."):
        import_module(module.name)
    titles = {
        kind: kind.__name__.removesuffix("Result").replace("Play", "person's game").lower()
        for kind in result_kinds(RunResult)
        if kind.__module__.startswith("arena.competitions.")
    }
    described: set[tuple[str, type]] = set()
    yield from json_keys("Every run", RunResult, set(), described)
    for kind, name in titles.items():
        base: Any = next((base for base in kind.__mro__[1:] if base in titles), RunResult)
        title = f"A {name} adds" + (f", to a {titles[base]}'s keys" if base in titles else "")
        yield from json_keys(title, kind, {field.name for field in fields(base)}, described)


def describe_options() -> Iterator[str]:
    """Yield a table row for each option of the newest version of the built-in bots."""
    owners = defaultdict(list)
    for spec in {spec.name: spec for spec in arena_bots()}.values():
        for key, option in declared_options(pkgutil.resolve_name(spec.target)).items():
            default = str(option["default"]).lower()
            if "max" in option:
                default += f" ({option['min']:,} to {option['max']:,})"
            owners[f"`{key}` | {default} | {option['help']}"].append(spec.name)
    for row, names in owners.items():
        yield f"| {listed(names)} | {row} |"


def chapter() -> str:
    """Return the text of the chapter."""
    shared, commands = describe_commands()
    return Template(TEMPLATE.read_text(encoding="utf-8")).substitute(
        shared_flags=shared,
        commands=commands,
        files="\n".join(line for title in FILES for line in file_keys(title, FILES[title])),
        results="\n".join(describe_results()),
        options="\n".join(describe_options()),
    )


if __name__ == "__main__":
    CHAPTER.write_text(chapter(), encoding="utf-8")
