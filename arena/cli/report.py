"""`arena report`"""

from pathlib import Path

import click

from arena.cli.output import say


@click.command()
@click.argument("name", metavar="RUN")
@click.option(
    "--html",
    "path",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The page to write.",
)
def report(name: str, path: Path) -> None:
    """Write a run's results as one web page."""
    from arena.store.database import open_store
    from arena.web.pages import save_page
    from arena.web.report import saved_report

    with open_store() as db:
        save_page(path, saved_report(db, name))
    say(f"Wrote {path}.")
