"""`arena positions`"""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from arena.cli.flags import bot_flags, json_flag, turn_flag
from arena.cli.output import count, say, say_json, say_table
from arena.league.settings import Settings, given, require

if TYPE_CHECKING:
    from arena.formats.positions import PositionSuite


@click.command()
@click.argument("bot", required=False)
@click.option(
    "--suite", default="tactics-1", metavar="NAME|FILE", show_default=True, help="The positions."
)
@click.option("--require", "needed", type=int, metavar="N", help="Exit with 1 if fewer are right.")
@click.option("--prove", is_flag=True, help="With no bot: check each goal by exhaustive search.")
@turn_flag
@bot_flags
@json_flag
def positions(
    bot: str | None, suite: str, needed: int | None, prove: bool, as_json: bool, **flags: Any
) -> None:
    """Score BOT on test positions: one turn each, right or wrong."""
    from arena.gate.positions import find_positions

    if prove and (bot is not None or needed is not None or given(flags)):
        raise click.UsageError("--prove plays no bot: it takes only --suite and --json.")
    if not prove and bot is None:
        raise click.UsageError("Name a BOT to score, or give --prove.")
    found = find_positions(suite)
    if bot is None:
        passed = _prove(found, as_json)
    else:
        require("--require", needed or 0, 0, len(found.positions))
        passed = _score(bot, found, Settings(**given(flags)), as_json) >= (needed or 0)
        if not passed:
            say(f"That is fewer than the {needed} required.", err=True)
    if not passed:
        raise click.exceptions.Exit(1)


def _score(bot: str, suite: "PositionSuite", settings: Settings, as_json: bool) -> int:
    from arena.catalog.finder import Finder
    from arena.cli.progress import TerminalObserver
    from arena.formats.text import one_line
    from arena.gate.positions import score_positions
    from arena.league.stage import Stage

    with TerminalObserver() as observer:
        found = Finder(observer.warn, settings.sandbox).find(bot)
        with Stage(settings, observer, 1) as stage:
            (entrant,) = stage.enrol([found])
    results = score_positions(entrant, suite, settings.turn_ms)
    label, right = entrant.entry.label, sum(result.passed for result in results)
    if as_json:
        rows = [asdict(result) for result in results]
        say_json(
            {
                "bot": label,
                "suite": suite.name,
                "passed": right,
                "total": len(rows),
                "positions": rows,
            }
        )
        return right
    for position, result in zip(suite.positions, results, strict=True):
        say(f"{'ok  ' if result.passed else 'MISS'}  {result.name}")
        if not result.passed:
            lines = {
                "played": result.played,
                "fault": result.fault,
                "wanted": result.wanted,
                "about": one_line(position.description, 500),
            }
            for key, text in lines.items():
                if text:
                    say(f"        {key + ':':<8}{text}")
    say(f"\n{label}: {right} of {count(len(results), 'position')} right in {suite.name}.")
    return right


def _prove(suite: "PositionSuite", as_json: bool) -> bool:
    from arena.formats.positions import write_turn
    from arena.gate.proof import prove, tell_worth

    rows = [
        {
            **asdict(proof),
            "answer": None if proof.answer is None else write_turn(proof.answer),
            "secures": None if proof.secures is None else tell_worth(proof.secures),
            "otherwise": None if proof.otherwise is None else tell_worth(proof.otherwise),
        }
        for proof in map(prove, suite.positions)
    ]
    doubted = [row for row in rows if row["doubt"]]
    proved = len(rows) - len(doubted)
    if as_json:
        say_json({"suite": suite.name, "proved": proved, "total": len(rows), "positions": rows})
    else:
        keys = ("name", "right", "wrong", "answer", "secures", "otherwise")
        say_table(
            ["Position", ">Right", ">Wrong", "Best right turn", "Secures", "Wrong, at best"],
            [["-" if row[key] is None else row[key] for key in keys] for row in rows],
        )
        say()
        for row in doubted:
            say(f"Not proved: {row['name']}: {row['doubt']}.")
        say(f"{proved} of {count(len(rows), 'position')} proved in {suite.name}.")
    return not doubted
