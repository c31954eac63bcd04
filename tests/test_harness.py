"""The suite takes minutes longer, and says nothing, if its commands stop being forked."""

from pathlib import Path

from harness import arena, short_games, write_bot

TELLS = """
    import psutil
    print([one.cmdline() for one in psutil.Process().parents()], file=open("parents", "w"))
"""


def is_forked():
    arena("match", write_bot("b.py", top=TELLS), "random", "--games", 2, *short_games(1))
    return "warm.py" in Path("parents").read_text()


def test_a_command_is_forked_unless_the_test_sets_a_variable(monkeypatch):
    assert is_forked()
    monkeypatch.setenv("TZ", "Asia/Kathmandu")
    assert not is_forked()
