"""`arena check`"""

import textwrap
from collections import Counter
from contextlib import closing
from typing import TYPE_CHECKING, Any

import click

from arena.cli.flags import bot_flags, json_flag, turn_flag
from arena.cli.output import count, say, say_json
from arena.league.settings import Settings, given

if TYPE_CHECKING:
    from arena.gate.conformance import Finding

_MARKS = {"ok": "ok", "warning": "warn", "failed": "FAIL", "skipped": "skip"}


@click.command()
@click.argument("bot")
@turn_flag
@bot_flags
@json_flag
def check(bot: str, as_json: bool, **flags: Any) -> None:
    """Check that BOT speaks the protocol, even in odd games."""
    from arena.catalog.finder import Finder
    from arena.cli.progress import TerminalObserver
    from arena.gate.conformance import check_bot
    from arena.league.stage import Stage

    settings, findings = Settings(**given(flags)), []
    with TerminalObserver() as observer:
        found = Finder(observer.warn, settings.sandbox).find(bot)
        with Stage(settings, observer, 1) as stage:
            launch = stage.ticket(found).launch
            run = check_bot(found, launch, settings, lambda text: observer.note(f"{bot}: {text}"))
            with closing(run):
                for finding in run:
                    findings.append(finding)
                    if not as_json:
                        _say_finding(finding)
    tally = Counter(finding.status for finding in findings)
    if as_json:
        say_json(_as_json(findings))
    else:
        say(
            f"\n{'Failed' if tally['failed'] else 'Passed'}: {tally['ok']} ok, "
            f"{count(tally['warning'], 'warning')}, {tally['failed']} failed, "
            f"{tally['skipped']} skipped."
        )
    if tally["failed"]:
        raise click.exceptions.Exit(1)


def _say_finding(finding: "Finding") -> None:
    headline, _, evidence = finding.detail.partition("\n")
    say(f"{_MARKS[finding.status]:<6}{finding.name:<18} {headline}")
    if evidence:
        say(textwrap.indent(evidence, " " * 8))


def _as_json(findings: list["Finding"]) -> dict[str, object]:
    checks = [
        {
            "name": one.name,
            "passed": one.status != "failed",
            "warning": one.status == "warning",
            "detail": one.detail,
        }
        for one in findings
        if one.status != "skipped"
    ]
    return {
        "passed": all(one["passed"] for one in checks),
        "checks": checks,
        "skipped": [one.name for one in findings if one.status == "skipped"],
    }
