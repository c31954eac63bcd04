"""The colours of a GIF, and the viewer's pieces and ground as small pictures."""

import json
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Any

from PIL import Image, ImageDraw, ImageFont

from arena.game import Rules, Side
from arena.game.board import SIDES
from arena.web.looks import Look, Shape, Tone

PAGE, TEXT, TRACK, SQUARES = "#14171d", "#e8eaee", "#4a5262", ("#2d3543", "#252c38")
HP, ATB, GOLD, HIT, BLAST = "#4cc882", "#b79bff", "#ffd257", "#ff7b87", "#7a2f3a"
MP, FLAG, MUTED = "#57c4ff", "#ff7eb0", "#9aa4b5"
NAME = {"left": "#6ea8ff", "right": "#ffa05c"}
TONES: dict[Tone, str] = {
    "harm": "#ff6b3d",
    "hinder": "#dd8cff",
    "heal": "#5fe39a",
    "boost": "#56dbe8",
}
_BASE = {"left": "#1f5fc4", "right": "#ffab5e"}
_EMBLEM = {"left": "#ffffff", "right": "#3a1a04"}
_GOAL = "#52304a"
_GROUNDS: dict[Shape, tuple[str, str]] = {  # the square, and what is drawn on it
    "rough": ("#403f2c", "#85834b"),
    "cover": ("#453d39", "#85756a"),
    "forest": ("#22402f", "#3f8a58"),
    "water": ("#1b4468", "#5b9fd4"),
    "wall": ("#171b22", "#646c7c"),
}
_FINE = 3  # pictures are drawn this much larger and shrunk, as Pillow does not smooth edges


@cache
def _emblems() -> dict[str, Any]:
    source = (files("arena.web") / "static" / "emblems.js").read_text(encoding="utf-8")
    return dict(json.loads(source.partition("export default")[2].rstrip(";\r\n")))


def _polygons(name: str, rules: Rules) -> list[list[int]]:
    """Chosen as in pieces.js."""
    emblems = _emblems()
    if name in emblems["named"]:
        return list(emblems["named"][name])
    place = sorted(rules.classes.keys() - emblems["named"].keys()).index(name)
    count, shape = divmod(place, len(emblems["spare"]))
    pips = (10 * pip - 5 * (count - 1) for pip in range(count))
    return [emblems["spare"][shape], *([x, 22, x + 4, 26, x, 30, x - 4, 26] for x in pips)]


class _Sketch:
    """A square of 100 by 100, with 0,0 in the middle of the row `middle`."""

    def __init__(self, middle: int = 50) -> None:
        self._picture, self._middle = Image.new("RGBA", (100 * _FINE, 100 * _FINE)), middle
        self.pen = ImageDraw.Draw(self._picture)

    def scaled(self, *numbers: int) -> list[int]:
        return [(number + (50, self._middle)[n % 2]) * _FINE for n, number in enumerate(numbers)]

    def fill(self, polygons: Iterable[list[int]], colour: str) -> None:
        for polygon in polygons:
            self.pen.polygon(self.scaled(*polygon), colour)

    def shrunk(self, cell: int) -> Image.Image:
        return self._picture.resize((cell, cell), Image.Resampling.BOX)


def piece(name: str, side: Side, rules: Rules, cell: int) -> Image.Image:
    """Return the piece of a unit of this class and side, `cell` pixels wide."""
    sketch = _Sketch(41)
    if side == "left":
        sketch.pen.ellipse(sketch.scaled(-34, -34, 34, 34), _BASE[side], "#cfe1ff", 2 * _FINE)
    else:
        sketch.pen.rounded_rectangle(sketch.scaled(-31, -31, 31, 31), 10 * _FINE, _BASE[side])
    sketch.fill(_polygons(name, rules), _EMBLEM[side])
    return sketch.shrunk(cell)


def ground(look: Look, cell: int) -> Image.Image:
    """Return a terrain's picture, which is clear where the plain square shows."""
    sketch, colours = _Sketch(), _GROUNDS.get(look.shape)
    if colours or look.goal:
        square, ink = colours or (_GOAL, FLAG)
        sketch.pen.rounded_rectangle(sketch.scaled(-48, -48, 48, 48), 8 * _FINE, square)
        sketch.fill(_emblems()["ground"][look.shape], ink)
    if look.goal:
        sketch.fill(_emblems()["goal"], FLAG)
    if look.mark:
        (x, y), font = sketch.scaled(32, 30), ImageFont.load_default(32 * _FINE)
        sketch.pen.text((x, y), look.mark, TEXT, font, "mm", stroke_width=6, stroke_fill=PAGE)
    return sketch.shrunk(cell)


def badges(cell: int) -> dict[str, Image.Image]:
    """Return the marks of a unit on a goal, and of effects cast on friends or on enemies."""
    drawn = {}
    for name, colour in ("held", FLAG), ("friends", TONES["boost"]), ("enemies", TONES["hinder"]):
        sketch = _Sketch()
        sketch.fill(_emblems()[name], colour)
        drawn[name] = sketch.shrunk(cell)
    return drawn


def blend(start: str, end: str, fifths: int) -> str:
    """Return the colour that is so many fifths of the way from `start` to `end`."""
    ends = zip(bytes.fromhex(start[1:]), bytes.fromhex(end[1:]), strict=True)
    return "#" + bytes(a + (b - a) * fifths // 5 for a, b in ends).hex()


def palette(classic: bool) -> Image.Image:
    """Return one palette for all frames, so that what stands still is stored once."""
    blends = [(colour, PAGE) for colour in (TEXT, *NAME.values(), GOLD, HIT)]
    blends += [(_BASE[side], other) for side in SIDES for other in (_EMBLEM[side], SQUARES[0])]
    solid = [TRACK, SQUARES[1], HP, ATB, BLAST, "#cfe1ff"]
    if not classic:
        blends += [(colour, PAGE) for colour in (*TONES.values(), MUTED)]
        blends += [*_GROUNDS.values(), (FLAG, _GOAL), ("#cfe1ff", SQUARES[0])]
        solid.append(MP)
    colours = solid + [blend(start, end, step) for start, end in blends for step in range(6)]
    picture = Image.new("P", (1, 1))
    picture.putpalette([value for colour in colours for value in bytes.fromhex(colour[1:])])
    return picture
