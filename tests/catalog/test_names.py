import pytest

from arena.catalog.names import BotName, label_bots, parse_name, read_overrides
from arena.catalog.options import resolve_options
from arena.errors import SetupError
from arena.referee.messages import Option


@pytest.mark.parametrize(
    ("text", "parsed"),
    [
        ("minimax", ("name", "minimax", {})),
        ("minimax:depth=2,other=x", ("name", "minimax", {"depth": "2", "other": "x"})),
        ("mine:file=a/b.py,list=1,2", ("name", "mine", {"file": "a/b.py", "list": "1,2"})),
        ("mybot.py:n=1", ("path", "mybot.py", {"n": "1"})),
        ("./a:b/", ("path", "./a:b/", {})),
        ("cmd:node bot.js :x=1", ("command", "node bot.js :x=1", {})),
    ],
)
def test_names(text, parsed):
    assert parse_name(text) == BotName(*parsed)


def test_labels_tell_bots_apart():
    bots = [("bot", "a/bot.py"), ("bot", "b/bot.py"), ("m", "m"), ("m", "m"), ("m", "m:depth=2")]
    bots += [("m#2", "cmd:x"), ("\x1b[2J\n", "cmd:y")]
    labels = label_bots(bots)
    assert labels[:5] == ["a/bot.py", "b/bot.py", "m", "m#2", "m:depth=2"]
    assert len(set(labels)) == len(bots)
    assert all(label.isprintable() for label in labels)


def test_set_finds_the_longest_label():
    labels = ["a", "a.py", "m:x=0.5"]
    found = read_overrides(["a.n=1.5", "a.py.n=2", "m:x=0.5.n=a=b"], labels)
    assert found == {"a": {"n": "1.5"}, "a.py": {"n": "2"}, "m:x=0.5": {"n": "a=b"}}
    with pytest.raises(SetupError, match="Did you mean 'ninja'"):
        read_overrides(["ninj.n=1"], ["ninja"])
    with pytest.raises(SetupError, match=r"LABEL\.key=value"):
        read_overrides(["depth=1"], ["ninja"])


DECLARED = {
    "n": Option("int", 3, 1, 9),
    "x": Option("float", 1),
    "on": Option("bool", False),
    "word": Option("string", "a"),
}


def test_options_take_their_declared_types():
    values = resolve_options("b", DECLARED, {"n": "4", "on": "True", "word": "7"})
    assert [(value, type(value)) for value in values.values()] == [
        (4, int),
        (1.0, float),
        (True, bool),
        ("7", str),
    ]


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"n": "10"}, "from 1 to 9"),
        ({"n": "1.5"}, "whole number"),
        ({"n": True}, "whole number"),
        ({"n": "9" * 400}, "from 1 to 9"),
        ({"x": "nan"}, "finite"),
        ({"x": "inf"}, "finite"),
        ({"on": "maybe"}, "true or false"),
        ({"wrod": "a"}, "Did you mean 'word'"),
    ],
)
def test_bad_options_are_refused(given, words):
    with pytest.raises(SetupError, match=words):
        resolve_options("b", DECLARED, given)


def test_an_option_that_is_set_twice_is_refused():
    with pytest.raises(SetupError, match=r"a\.x is given twice"):
        read_overrides(["a.x=1", "a.x=2"], ["a"])
