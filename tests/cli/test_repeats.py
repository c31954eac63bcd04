"""A repeated flag is served or refused, in every command."""

import click
import pytest

from commands import every_command, parse
from harness import arena_json, refused, short_games


def complaint(*words):
    """What the arena says of these words that repeat a flag."""
    try:
        parse(words)
    except click.UsageError as error:
        return error.message if "is given" in error.message else None
    return None


def test_every_option_of_every_command():
    walked = [
        (path, param)
        for path, command in every_command()
        for param in command.params
        if isinstance(param, click.Option)
    ]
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


@pytest.mark.bots_in_process
def test_a_switch_may_be_repeated():
    summary = arena_json("match", "random", "ninja", "--games", 2, *short_games(1), "--json")
    assert summary["games"] == 2
