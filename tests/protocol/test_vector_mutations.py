"""Each bug planted in `arena.game` makes it give a wrong result for some vector.

The changed source is compiled in memory, and its functions stand in for the real ones for one test.
"""

import inspect
from functools import cache
from importlib import import_module
from pathlib import Path
from types import CodeType

import pytest

from arena.game.board import board_of, flat_board
from protocol.planted_bugs import BUGS
from protocol.vectors import NAMES, cases, game_agrees


def functions_in(code):
    """The code of each function and method, by its qualified name."""
    for one in code.co_consts:
        if isinstance(one, CodeType) and one.co_flags & inspect.CO_OPTIMIZED:
            yield one.co_qualname, one
        elif isinstance(one, CodeType):
            yield from functions_in(one)


@cache
def compiled(source):
    return dict(functions_in(compile(source, "<planted bug>", "exec")))


def plant(monkeypatch, module, old, new):
    source = Path(module.__file__).read_text(encoding="utf-8")
    assert source.count(old) == 1, f"{module.__name__} has changed: update this planted bug"
    before, after = compiled(source), compiled(source.replace(old, new))
    changed = [name for name in after if after[name] != before[name]]
    assert changed
    for name in changed:
        function = module
        for part in name.split("."):
            function = vars(function)[part]
        function = getattr(function, "fget", None) or getattr(function, "func", function)
        monkeypatch.setattr(inspect.unwrap(function), "__code__", after[name])


def forget_boards(name):
    """A board remembers paths and lines, which would hide a bug or outlive it."""
    board_of.cache_clear()
    flat_board.cache_clear()
    for _, state, _ in cases(name):
        vars(state.rules).pop("board", None)


def gives_a_wrong_result(case):
    try:
        return not game_agrees(*case)
    except (LookupError, ArithmeticError):  # a crash is no proof: a copy in C might not crash
        return False


def test_every_file_has_bugs_to_catch():
    assert list(BUGS) == NAMES


@pytest.mark.parametrize("name", NAMES)
def test_each_planted_bug_is_caught(name):
    missed = []
    for bug, (module, old, new) in BUGS[name].items():
        forget_boards(name)
        try:
            with pytest.MonkeyPatch.context() as monkeypatch:
                plant(monkeypatch, import_module(f"arena.game.{module}"), old, new)
                if not any(map(gives_a_wrong_result, cases(name))):
                    missed.append(bug)
        finally:
            forget_boards(name)
    assert missed == []
    assert all(game_agrees(*case) for case in cases(name)), "a bug outlived its test"


def test_a_harmless_change_is_not_caught(monkeypatch):
    plant(monkeypatch, import_module("arena.game.rules"), "defense >= 0", "defense > 0")
    assert not any(map(gives_a_wrong_result, cases("classic")))
