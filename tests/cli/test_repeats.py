"""A repeated flag is served or refused, in every command."""

import click
import pytest

from arena.cli import main
from harness import arena_json, refused, short_games


def options(command=main, path=()):
    if isinstance(command, click.Group):
        ctx = click.Context(command)
        for name in command.list_commands(ctx):
            yield from options(command.get_command(ctx, name), (*path, name))
    yield from ((path, one) for one in command.params if path and isinstance(one, click.Option))


def complaint(*words):
    """What the arena says of these words before it runs a command."""
    try:
        main.resolve_command(click.Context(main, info_name="arena"), list(words))
    except click.UsageError as error:
        return error.message
    return None


def test_every_option_of_every_command():
    walked = list(options())
    assert ("ladder", "run") in {path for path, _ in walked}
    for path, option in walked:
        values = [] if option.is_flag else ["1"] * option.nargs
        first, last = option.opts[0], [*option.opts, *option.secondary_opts][-1]
        assert complaint(*path, first, *values) is None
        said = complaint(*path, first, *values, last, *values)
        if option.multiple or (option.is_flag and not option.secondary_opts):
            assert said is None, (path, first)
        else:
            assert "is given 2 times" in (said or ""), (path, first)


@pytest.mark.parametrize(
    "words",
    [("--name", "--seed", "--seed", "1"), ("--seed", "1", "--", "--seed", "2")],
    ids=["a value", "after --"],
)
def test_what_only_looks_like_a_flag_is_no_repeat(words):
    assert complaint("league", *words) is None


def test_the_refusal_names_the_flag_and_the_command_and_nothing_is_played():
    error = refused("league", "--gauntlet", "offensive", "random", "--gauntlet=ninja")
    assert "--gauntlet is given 2 times" in error
    assert "arena league --help" in error
    assert arena_json("runs")["runs"] == []


def test_a_switch_may_be_repeated():
    summary = arena_json("match", "random", "ninja", "--games", 2, *short_games(1), "--json")
    assert summary["games"] == 2
