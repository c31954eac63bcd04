"""`arena games`"""

import sys

import click

from arena.cli.flags import json_flag
from arena.cli.output import count, say, say_table
from arena.league.settings import require

_OUTCOMES = "win loss draw left right void annihilation inactivity turn_limit forfeit"
_FAULTS = "any crash timeout bad_message illegal_action"
_PAGE = 200


@click.command()
@click.argument("name", metavar="RUN")
@click.option("--bot", metavar="LABEL", help="Only this bot's games, and only its faults.")
@click.option(
    "--outcome",
    type=click.Choice(_OUTCOMES.split()),
    help="That bot's result, the side that won, or how the game ended.",
)
@click.option(
    "--fault",
    type=click.Choice(_FAULTS.split()),
    is_flag=False,
    flag_value="any",
    help="Only games with this fault; alone, with any.",
)
@click.option("--limit", type=int, help=f"Show this many.  [default: {_PAGE}; all with --json]")
@click.option("--offset", type=int, default=0, help="Skip this many.")
@json_flag
def games(name: str, limit: int | None, offset: int, as_json: bool, **filters: str | None) -> None:
    """List a run's games. `arena replay` shows one."""
    from arena.store.database import open_store
    from arena.store.export import write_json
    from arena.store.games import GameFilter, count_games, list_games
    from arena.store.runs import get_run

    require("--limit", 1 if limit is None else limit, 1, 2**53)
    require("--offset", offset, 0, 2**53)
    with open_store() as db:
        run, wanted = get_run(db, name), GameFilter(**filters)
        total = count_games(db, run, wanted)
        if as_json:
            found = list_games(db, run, wanted, limit or -1, offset)
            write_json(sys.stdout, {"total": total}, "games", found)
            return
        rows = [
            [
                row["game"],
                row["left"],
                row["right"],
                row.get(row["winner"], row["winner"]) or "void",
                row["reason"] or "",
                row["turns"],
                row["setup"],
                f"{row['fault']}: {row['detail']}" if row["fault"] else "",
            ]
            for row in list_games(db, run, wanted, limit or _PAGE, offset)
        ]
    if rows:
        say_table(["Game", "Left", "Right", "Winner", "By", ">Turns", "Setup", "Fault"], rows)
    more = f"{len(rows):,} shown of " if len(rows) < total else ""
    say(f"{more}{count(total, 'game')}{'; see --limit and --offset' if more else ''}.")
