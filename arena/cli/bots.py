"""`arena bots`"""

import click

from arena.cli.flags import json_flag
from arena.cli.output import say_json, say_table


@click.command()
@json_flag
def bots(as_json: bool) -> None:
    """List the installed bots."""
    from arena.catalog.plugins import installed_bots
    from arena.league.observer import Observer

    rows = [
        {"name": name, "version": str(spec.version), "summary": str(spec.summary)}
        for name, spec in installed_bots(Observer().warn).items()
    ]
    if as_json:
        say_json({"bots": rows})
    else:
        say_table(["Bot", "Version", "Plays"], [list(row.values()) for row in rows])
