"""The `arena_gate` fixture.

pytest loads this in every project, even one with an `arena.py` of its own. So it stands outside
`arena`, and its imports wait for a call.
"""

import warnings
from collections.abc import Callable
from os import PathLike
from typing import Any

import pytest


@pytest.fixture(scope="session")
def arena_gate() -> Callable[..., dict[str, Any]]:
    """`arena_gate(bot, **flags)` runs `arena regress`, and fails the test unless the bot passes."""
    return _gate


def _gate(bot: str | PathLike[str], **flags: Any) -> dict[str, Any]:
    __tracebackhide__ = True
    import msgspec

    from arena import api
    from arena.competitions.gate.result import GateResult
    from arena.reports.terminal import terminal_text
    from arena.runs.report import report_of
    from arena.text import printable

    try:
        summary = api.regress(bot, **flags)
    except api.SetupError as error:
        problem = printable("\n".join([f"Error: {error}", *getattr(error, "__notes__", ())]))
    else:
        if summary["verdict"] == "pass":
            # The verdict is a pass, even in a project that makes errors of warnings.
            with warnings.catch_warnings(action="always"):
                for warning in summary["warnings"]:
                    warnings.warn(warning, stacklevel=2)
            return summary
        problem = terminal_text(report_of(msgspec.convert(summary, GateResult)))
    pytest.fail(problem, pytrace=False)
