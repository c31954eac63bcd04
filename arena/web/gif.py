"""A replay as an animated GIF, with the viewer's pieces."""

import json
import math
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from arena.errors import SetupError, writing
from arena.game import Attacked, Moved, Rules, Side, State, apply
from arena.game.board import SIDES
from arena.replay.narration import PlayedTurn, narrate
from arena.replay.record import Replay
from arena.text import one_line

MAX_TURNS = 500  # Pillow holds every frame in memory

_PAGE, _TEXT, _TRACK, _SQUARES = "#14171d", "#e8eaee", "#4a5262", ("#2d3543", "#252c38")
_HP, _ATB, _GOLD, _HIT, _BLAST = "#4cc882", "#b79bff", "#ffd257", "#ff7b87", "#7a2f3a"
_BASE = {"left": "#1f5fc4", "right": "#ffab5e"}
_EMBLEM = {"left": "#ffffff", "right": "#3a1a04"}
_NAME = {"left": "#6ea8ff", "right": "#ffa05c"}
_FINE = 3  # pieces are drawn this much larger and shrunk, as Pillow does not smooth edges
_HEAD, _FOOT, _MARGIN = 36, 28, 8

Frame = tuple[Image.Image, int]  # and its milliseconds


def write_gif(replay: Replay, path: Path) -> None:
    turns = narrate(replay)
    if not turns:
        raise SetupError("the game ended before its first turn, so there is nothing to animate")
    if len(turns) > MAX_TURNS:
        raise SetupError(
            f"the game has {len(turns):,} turns, and a GIF holds at most {MAX_TURNS}: use --html"
        )
    pictures, durations = zip(*_Painter(replay, turns[0].before).frames(turns), strict=True)
    with writing(path):
        pictures[0].save(
            path, "GIF", save_all=True, append_images=pictures[1:], duration=durations, loop=0
        )


def _polygons(name: str, rules: Rules) -> list[list[int]]:
    """Chosen as in pieces.js."""
    source = (files("arena.web") / "static" / "emblems.js").read_text(encoding="utf-8")
    emblems = json.loads(source.partition("export default")[2].rstrip(";\r\n"))
    if name in emblems["named"]:
        return list(emblems["named"][name])
    place = sorted(rules.classes.keys() - emblems["named"].keys()).index(name)
    count, shape = divmod(place, len(emblems["spare"]))
    pips = (10 * pip - 5 * (count - 1) for pip in range(count))
    return [emblems["spare"][shape], *([x, 22, x + 4, 26, x, 30, x - 4, 26] for x in pips)]


def _piece(name: str, side: Side, rules: Rules, cell: int) -> Image.Image:
    picture = Image.new("RGBA", (100 * _FINE, 100 * _FINE))
    pen = ImageDraw.Draw(picture)

    def scaled(*numbers: int) -> list[int]:
        return [(number + (50, 41)[n % 2]) * _FINE for n, number in enumerate(numbers)]

    if side == "left":
        pen.ellipse(scaled(-34, -34, 34, 34), _BASE[side], "#cfe1ff", 2 * _FINE)
    else:
        pen.rounded_rectangle(scaled(-31, -31, 31, 31), 10 * _FINE, _BASE[side])
    for polygon in _polygons(name, rules):
        pen.polygon(scaled(*polygon), _EMBLEM[side])
    return picture.resize((cell, cell), Image.Resampling.BOX)


def _palette() -> Image.Image:
    """One for all frames, so that what stands still is stored once."""
    blends = [(colour, _PAGE) for colour in (_TEXT, *_NAME.values(), _GOLD, _HIT)]
    blends += [(_BASE[side], other) for side in SIDES for other in (_EMBLEM[side], _SQUARES[0])]
    solid = (_TRACK, _SQUARES[1], _HP, _ATB, _BLAST, "#cfe1ff")
    values = [value for colour in solid for value in bytes.fromhex(colour[1:])]
    for one, other in blends:
        ends = list(zip(bytes.fromhex(one[1:]), bytes.fromhex(other[1:]), strict=True))
        values += [a + (b - a) * step // 5 for step in range(6) for a, b in ends]
    palette = Image.new("P", (1, 1))
    palette.putpalette(values)
    return palette


class _Painter:
    def __init__(self, replay: Replay, first: State) -> None:
        self.replay, self.rules = replay, first.rules
        rules = self.rules
        self.cell = max(20, min(72, 432 // max(rules.width, rules.height)))
        self.width = max(320, rules.width * self.cell + 2 * _MARGIN)
        self.left = (self.width - rules.width * self.cell) // 2
        self.font, self.large = ImageFont.load_default(15), ImageFont.load_default(22)
        self.palette = _palette()
        self.pieces = [_piece(unit.kind.name, unit.side, rules, self.cell) for unit in first.units]
        self.empty = self._empty_board()

    def frames(self, turns: list[PlayedTurn]) -> Iterator[Frame]:
        for turn in turns:
            state, caption = turn.before, f"Turn {turn.number}"
            yield self._paint(state, caption), 120
            for event in turn.events[1:]:
                earlier, state = state, apply(state, event)
                if isinstance(event, Moved):
                    back = (earlier.actor.x - event.x) / 2, (earlier.actor.y - event.y) / 2
                    yield self._paint(state, caption, shift=back), 70
                    yield self._paint(state, caption), 130
                elif isinstance(event, Attacked):
                    yield self._paint(state, caption, attack=event), 400
        yield self._paint(turns[-1].after._replace(active=-1), self._result()), 3000

    def _result(self) -> str:
        outcome = self.replay.record.outcome
        if outcome is None:
            return "Void"
        result = "A draw" if outcome.winner == "draw" else f"{outcome.winner.title()} wins"
        return f"{result}: {outcome.reason.replace('_', ' ')}"

    def _box(self, x: float, y: float) -> tuple[int, int, int, int]:
        left, top = self.left + round(x * self.cell), _HEAD + round(y * self.cell)
        return left + 1, top + 1, left + self.cell - 2, top + self.cell - 2

    def _empty_board(self) -> Image.Image:
        rules = self.rules
        picture = Image.new("RGB", (self.width, _HEAD + rules.height * self.cell + _FOOT), _PAGE)
        pen = ImageDraw.Draw(picture)
        for x in range(rules.width):
            for y in range(rules.height):
                pen.rounded_rectangle(self._box(x, y), self.cell // 12, _SQUARES[(x + y) % 2])
        ends = (_MARGIN, "lm"), (self.width - _MARGIN, "rm")
        for side, (x, anchor) in zip(SIDES, ends, strict=True):
            name = one_line(self.replay.bots[side].label, self.width // 28)
            pen.text((x, _HEAD // 2), name, _NAME[side], self.large, anchor)
        return picture

    def _paint(
        self,
        state: State,
        caption: str,
        shift: tuple[float, float] = (0, 0),
        attack: Attacked | None = None,
    ) -> Image.Image:
        picture, rules, cell = self.empty.copy(), self.rules, self.cell
        pen = ImageDraw.Draw(picture)
        hits = {hit.unit: hit.damage for hit in attack.hits} if attack else {}
        if attack:
            area = state.actor.kind.area
            for square in rules.within(area, (attack.x, attack.y)):
                pen.rounded_rectangle(self._box(*square), cell // 12, _BLAST, _HIT)
        for unit in state.units:
            if not unit.hp and unit.id not in hits:
                continue
            dx, dy = shift if unit.id == state.active else (0, 0)
            box = self._box(unit.x + dx, unit.y + dy)
            if unit.id == state.active:
                pen.rounded_rectangle(box, cell // 12, outline=_GOLD, width=1 + cell // 40)
            picture.paste(self.pieces[unit.id], (box[0] - 1, box[1] - 1), self.pieces[unit.id])
            self._bar(pen, box, (0.78, 0.84), unit.hp / unit.kind.hp, _HP)
            self._bar(pen, box, (0.88, 0.90), unit.bar / rules.bar_full, _ATB)
        for target, damage in hits.items():
            left, top, right, _ = self._box(*state.units[target].square)
            spot, text = ((left + right) // 2, top + cell // 12), f"-{damage}"
            a, b, c, d = pen.textbbox(spot, text, self.large, "mm")
            pen.rounded_rectangle((a - 4, b - 3, c + 4, d + 3), 6, _HIT)
            pen.text(spot, text, _PAGE, self.large, "mm")
        pen.text((self.width // 2, picture.height - _FOOT // 2), caption, _TEXT, self.font, "mm")
        return picture.quantize(palette=self.palette, dither=Image.Dither.NONE)

    def _bar(
        self,
        pen: ImageDraw.ImageDraw,
        box: tuple[int, int, int, int],
        rows: tuple[float, float],
        share: float,
        colour: str,
    ) -> None:
        left, right = box[0] + self.cell // 9, box[2] - self.cell // 9
        top, bottom = (box[1] + int(row * self.cell) for row in rows)
        pen.rectangle((left, top, right, bottom), _TRACK)
        if share:
            end = left + math.ceil((right - left) * min(share, 1))
            pen.rectangle((left, top, end, bottom), colour)
