"""`arena debug`"""

from typing import Any

import click

from arena.cli.flags import bot_flags, json_flag
from arena.cli.output import count, say, say_json
from arena.formats.text import last_lines
from arena.league.settings import Settings, given


@click.command()
@click.argument("game")
@click.argument("bot")
@click.option("--turn", type=click.IntRange(0), required=True, help="Counted from 0.")
@bot_flags
@json_flag
def debug(game: str, bot: str, turn: int, as_json: bool, **flags: Any) -> None:
    """Put one turn of a recorded GAME to BOT, with the clock off.

    BOT first gets that side's earlier messages. Name it `wait:` to start it yourself, in a
    debugger. Exits with 1 if it faults.
    """
    from arena.cli.progress import TerminalObserver
    from arena.cli.replay_source import find_replay
    from arena.formats.narration import find_turn
    from arena.formats.packed import steps_of
    from arena.formats.wire import dump_action
    from arena.game import Waited
    from arena.gate.debugging import Debugger
    from arena.league.solo import seat_alone

    replay = find_replay(game)
    player = replay.bots[find_turn(replay, turn).before.actor.side]
    settings = Settings(turn_ms=0, **given(flags))
    with TerminalObserver() as observer, seat_alone(bot, settings, observer, player) as seated:
        entry, seat, terms = seated
        finding = Debugger(replay, turn, seat, terms).run()
    recorded, played = finding.recorded, finding.played
    if as_json:
        was, now = (
            [dump_action(step) for step in steps_of(one.events) if not isinstance(step, Waited)]
            if one
            else []
            for one in (recorded, played)
        )
        told = {"fault": finding.fault, "output": finding.output, "overruled": finding.overruled}
        say_json({"recorded": was, "played": now, "note": played and played.note, **told})
    else:
        say(f"Turn {turn} in the record, by {player.bot}: {' '.join(recorded.sentences)}")
        if played and len(played.events) > 1:
            say(f"Turn {turn} now, by {entry.label}: {' '.join(played.sentences)}")
        if played and played.note:
            say(f"Its note: {played.note}")
        if finding.fault:
            say(f"Fault: {finding.fault}")
        if finding.overruled:
            earlier = count(len(finding.overruled), "earlier turn")
            say(f"It differed in {earlier}, first in {finding.overruled[0]}; the record stood.")
        if finding.output.strip():
            say(f"Its output:\n{last_lines(finding.output, 200)}")
    if finding.fault:
        raise click.exceptions.Exit(1)
