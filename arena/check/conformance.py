"""Runs the checks on a bot, and explains each failure."""

import json
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Literal

from arena.catalog.programs import Program
from arena.check.checks import CHECKS, Check, Warned
from arena.check.games import CheckedBot, NonconformanceError
from arena.errors import Invalid
from arena.execution.roster import entrants_of
from arena.game.rules import MECHANICS
from arena.referee.client import Client
from arena.referee.launch import Launch, script_hint
from arena.settings.shared import Settings
from arena.text import last_lines, one_line

# The section that explains a kind of fault, besides that of the check.
FAULT_SECTIONS = {
    "bad_message": "Encoding",
    "crash": "Faults",
    "illegal_action": "The game",
    "timeout": "Connecting",
}
_SHOWN = 4000  # characters of a message: room for a `turn` with 16 units


@dataclass(frozen=True, slots=True)
class CheckResult:
    """How a bot did in one check. After its first line, `detail` has the evidence."""

    name: str
    status: Literal["ok", "warning", "failed", "skipped"]
    detail: str


def check_bot(
    found: Program, launch: Launch, settings: Settings, notify: Callable[[str], None]
) -> Generator[CheckResult, None, None]:
    """Yield a result for each check. Raises `SetupError` if the bot cannot be run at all."""
    if launch.invitation:
        raise Invalid(f'{found.text}: a check restarts the bot, so name it as "cmd:COMMAND"')
    bot = CheckedBot(Client(launch, notify), settings.turn_ms or None)
    causes: dict[str, str] = {}  # for each check that did not pass, the one that failed
    try:
        for check in CHECKS:
            if cause := next((causes[name] for name in check.needs if name in causes), None):
                causes[check.name] = cause
                yield CheckResult(check.name, "skipped", f"mend `{cause}` first")
            elif check.feature and check.feature not in bot.player.features:
                yield CheckResult(check.name, "skipped", "the bot does not declare this feature")
            else:
                was_unknown = bot.hello is None
                result = _run(check, bot)
                if was_unknown and bot.hello:
                    entrants = entrants_of([found], [bot.hello], settings.overrides)
                    (bot.player,) = filter(None, entrants)
                if result.status == "failed":
                    causes[check.name] = check.name
                yield result
    finally:
        bot.client.kill()


def _run(check: Check, bot: CheckedBot) -> CheckResult:
    try:
        seen = check.probe(bot)
    except NonconformanceError as failure:
        if bot.hello is None:
            failure.problem += script_hint(bot.client.launch)
        if excuse := _excuse(check, bot):
            return CheckResult(check.name, "warning", f"{excuse}\n{_explain(check, failure)}")
        return CheckResult(check.name, "failed", _explain(check, failure))
    if isinstance(seen, Warned):
        return CheckResult(check.name, "warning", seen.detail)
    return CheckResult(check.name, "ok", seen)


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


def _excuse(check: Check, bot: CheckedBot) -> str | None:
    """Why a failure is only a warning: a bot may be older than the mechanic that it fails."""
    features = list(bot.hello.features or ()) if bot.hello else []
    by_default = features == ["batch", *MECHANICS]  # as the SDK says for a class that names none
    if check.feature in MECHANICS and by_default:
        return (
            f"it cannot play under `{check.feature}`, which the SDK declares for it. To opt out, "
            "list only what it can play: `class Mine(Bot, mechanics=[])`"
        )
    if check.name == "critical hits" and (by_default or not set(features) & set(MECHANICS)):
        return "it cannot play under rules in which a class has `luck`"
    return None
