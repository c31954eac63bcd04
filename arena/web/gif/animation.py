"""A replay as an animated GIF, with the viewer's pieces. Under fog it shows the truth."""

from collections.abc import Iterator
from pathlib import Path

from PIL import Image

from arena.errors import Invalid, writing
from arena.game import Attacked, Casted, Moved, State, apply
from arena.output_files import whole_file
from arena.replay.narration import PlayedTurn, narrate
from arena.replay.record import Replay
from arena.replay.verify import verify
from arena.text import one_line
from arena.web.gif import art
from arena.web.gif.painter import Label, Painter, Strike
from arena.web.looks import tone_of
from arena.web.shown import healed

MAX_TURNS = 500  # Pillow holds every frame in memory
_WARNING = "This replay does not verify"

Frame = tuple[Image.Image, int]  # and its milliseconds


def write_gif(replay: Replay, path: Path) -> None:
    """Write the game as an animation. Raises `Invalid` if it has no turn, or too many."""
    turns = narrate(replay)
    if not turns:
        raise Invalid("the game ended before its first turn, so there is nothing to animate")
    if len(turns) > MAX_TURNS:
        raise Invalid(
            f"the game has {len(turns):,} turns, and a GIF holds at most {MAX_TURNS}: use --html"
        )
    pictures, durations = zip(*_frames(replay, turns), strict=True)
    with writing(path), whole_file(path) as file:
        pictures[0].save(
            file, "GIF", save_all=True, append_images=pictures[1:], duration=durations, loop=0
        )


def _frames(replay: Replay, turns: list[PlayedTurn]) -> Iterator[Frame]:
    verified = verify(replay) is None
    paint = Painter(replay, turns[0].before, "" if verified else _WARNING).paint
    for turn in turns:
        state, caption = turn.before, f"Turn {turn.number}"
        yield paint(state, caption), 120
        for event in turn.events[1:]:
            earlier, state = state, apply(state, event)
            if isinstance(event, Moved):
                back = (earlier.actor.x - state.actor.x) / 2, (earlier.actor.y - state.actor.y) / 2
                yield paint(state, caption, shift=back), 70
                yield paint(state, caption), 130
            elif isinstance(event, Attacked):
                critical = any(hit.critical for hit in event.hits)
                told = f"{caption}: a critical hit" if critical else caption
                yield paint(state, told, strike=_attack(state, event)), 800 if critical else 400
            elif isinstance(event, Casted):
                name, strike = one_line(event.ability), _cast(turn, event)
                told = f"{caption}: {one_line(state.actor.kind.name)} casts {name}"
                naming = strike._replace(labels=[Label(event.unit, name, strike.colour)])
                yield paint(earlier, told, strike=naming), 400
                yield paint(state, told, strike=strike), 600
    result = _result(replay) if verified else f"Claimed: {_result(replay)}"
    yield paint(turns[-1].after.replace(active=-1), result), 3000


def _attack(state: State, event: Attacked) -> Strike:
    assert event.square  # only a view lacks it
    labels = [
        Label(hit.unit, f"-{hit.damage}!", art.GOLD, burst=True)
        if hit.critical
        else Label(hit.unit, f"-{hit.damage}", art.HIT)
        for hit in event.hits
    ]
    return Strike(event.square, state.actor.kind.area, art.HIT, art.BLAST, labels)


def _cast(turn: PlayedTurn, event: Casted) -> Strike:
    assert event.square
    ability = turn.before.rules.abilities[event.ability]
    colour, labels = art.TONES[tone_of(ability)], []
    for hit in event.hits:
        gained = healed(turn, hit.unit, hit.damage)
        changes = " ".join(f"{by:+}" for by in (-hit.damage, gained) if by)
        labels.append(Label(hit.unit, changes or one_line(ability.name), colour))
    return Strike(event.square, ability.area, colour, art.blend(colour, art.PAGE, 3), labels)


def _result(replay: Replay) -> str:
    outcome = replay.record.outcome
    if outcome is None:
        return "Void"
    result = "A draw" if outcome.winner == "draw" else f"{outcome.winner.title()} wins"
    return f"{result}: {outcome.reason.replace('_', ' ')}"
