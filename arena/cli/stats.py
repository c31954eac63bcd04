"""`arena stats`"""

import click

from arena.cli.command import command
from arena.cli.flags import json_flag
from arena.cli.output import say, say_json
from arena.reports.terminal import line_of
from arena.runs.wording import elo_paragraphs
from arena.stats.sprt import Sprt, elo_result
from arena.text import count

_MOST_PAIRS = 10**9


def _counts(context: click.Context, _: click.Parameter, words: tuple[str, ...]) -> list[int]:
    for word in words:
        if word.startswith("--"):
            raise click.NoSuchOption(word, ctx=context)
    # Counts are often pasted from a list, with its commas.
    words = tuple(" ".join(words).replace(", ", " ").split())
    if len(words) != 5:
        raise click.BadParameter(f"give five pair counts, not {len(words)}: {' '.join(words)}")
    for word in words:
        if not (word.isdecimal() and len(word) < 20 and int(word) <= _MOST_PAIRS):
            raise click.BadParameter(f"{word!r} is not a whole number from 0 to {_MOST_PAIRS}")
    return [int(word) for word in words]


# Unknown options pass, so that -3 is refused as a count and not as a flag.
@command(
    example="arena stats 12 30 41 38 19 --sprt 0 20",
    context_settings={"ignore_unknown_options": True},
)
@click.argument("counts", nargs=-1, required=True, metavar="N0 N1 N2 N3 N4", callback=_counts)
@click.option(
    "--sprt", type=(float, float), metavar="ELO0 ELO1", help="Test whether A leads by ELO0 or ELO1."
)
@json_flag
def stats(counts: list[int], sprt: tuple[float, float] | None, as_json: bool) -> None:
    """Work out the Elo difference between two bots from pair counts.

    N0 to N4 count the pairs of games in which bot A took 0, 0.5, 1, 1.5 and 2 points from bot B.
    """
    try:
        test = Sprt(*sprt) if sprt else None
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="'--sprt'") from None
    result = elo_result(counts, test)
    if as_json:
        say_json(result)
    else:
        say(f"A against B: {count(sum(counts), 'pair')}")
        for paragraph in elo_paragraphs(result, "A", "B"):
            say(line_of(paragraph.text))
