"""Checks that a bot speaks the protocol. See docs/check.md."""

import json
import shlex
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Literal

from arena.catalog.finder import Found
from arena.catalog.labels import label_bots, read_overrides
from arena.errors import SetupError
from arena.formats.text import last_lines, one_line
from arena.gate.conformance_checks import CHECKS, Caution, Check
from arena.gate.conformance_session import Examinee, NonconformanceError
from arena.league.settings import Settings
from arena.league.tickets import make_entry
from arena.referee.launch import Greeting, Launch, Terms, script_hint

# The section that explains a kind of fault, besides that of the check.
FAULT_SECTIONS = {
    "bad_message": "Encoding",
    "crash": "Faults",
    "illegal_action": "The game",
    "timeout": "Connecting",
}
_NOT_RUNNABLE = ("it cannot be run", "its folder cannot be entered")
_SHOWN = 4000  # characters of a message: room for a `turn` with 16 units


@dataclass(frozen=True, slots=True)
class Finding:
    name: str
    status: Literal["ok", "warning", "failed", "skipped"]
    detail: str


def check_bot(
    found: Found, launch: Launch, settings: Settings, notify: Callable[[str], None]
) -> Generator[Finding, None, None]:
    """A finding for each check. Raises `SetupError` if the bot cannot be run as it was named."""
    if launch.invitation:
        raise SetupError(f'{found.text}: a check restarts the bot, so name it as "cmd:COMMAND"')
    bot = Examinee(launch, settings.turn_ms or None, notify)
    causes: dict[str, str] = {}  # for each check that did not pass, the one that failed
    try:
        for check in CHECKS:
            if cause := next((causes[one] for one in check.needs if one in causes), None):
                causes[check.name] = cause
                yield Finding(check.name, "skipped", f"mend `{cause}` first")
            elif check.feature and check.feature not in bot.terms.features:
                yield Finding(check.name, "skipped", "the bot does not declare this feature")
            else:
                stranger = bot.greeting is None
                finding = _run(check, bot, found)
                if stranger and bot.greeting:
                    bot.terms = _terms(found, bot.greeting, settings)
                if finding.status == "failed":
                    causes[check.name] = check.name
                yield finding
    finally:
        bot.kill()


def _run(check: Check, bot: Examinee, found: Found) -> Finding:
    try:
        seen = check.probe(bot)
    except NonconformanceError as failure:
        if bot.greeting is None:
            failure.problem += script_hint(bot.launch.command, bot.launch.files)
        if bot.greeting is None and failure.problem.startswith(_NOT_RUNNABLE):
            command = shlex.join(bot.launch.command)
            raise SetupError(f"{found.text}: {failure.problem}\n  command: {command}") from None
        return Finding(check.name, "failed", _explain(check, failure))
    return Finding(check.name, "warning" if isinstance(seen, Caution) else "ok", str(seen))


def _terms(found: Found, hello: Greeting, settings: Settings) -> Terms:
    (label,) = label_bots([(found.name or hello.name, found.text)])
    overrides = read_overrides(settings.overrides, [label])[label]
    entry = make_entry(label, found, hello, overrides)
    return Terms(entry.options, tuple(entry.features))


def _explain(check: Check, failure: NonconformanceError) -> str:
    sent = json.dumps(failure.sent, ensure_ascii=False) if failure.sent else "nothing yet"
    unread = "the message described above" if failure.kind == "bad_message" else "nothing"
    sections = dict.fromkeys([check.section, FAULT_SECTIONS.get(failure.kind or "", check.section)])
    lines = [
        one_line(failure.problem, 1000),
        f"sent:      {one_line(sent, _SHOWN)}",
        f"came back: {one_line(failure.received or unread, _SHOWN)}",
        f"see:       protocol/README.md, under {' and '.join(map(json.dumps, sections))}",
    ]
    if output := last_lines(failure.output, 12, "  | "):
        lines += ["output:", output]
    return "\n".join(lines)
