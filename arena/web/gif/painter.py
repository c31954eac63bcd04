"""Paints one frame of a GIF, or of an environment."""

import math
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont

from arena.game import Side, State, Unit
from arena.game.board import SIDES, Square
from arena.game.rules import has_only_classic_mechanics
from arena.game.terrain import PLAIN
from arena.replay.record import Replay
from arena.text import one_line
from arena.web.gif import art
from arena.web.looks import look_of

_HEAD, _FOOT, _MARGIN, _BANNER = 36, 28, 8, 40
_KEY, _KEY_ROW = 18, 24  # a swatch of the legend, and a row of them

Box = tuple[int, int, int, int]


class Label(NamedTuple):
    """Text over a unit, on a patch of colour or on a burst."""

    unit: int
    text: str
    colour: str
    burst: bool = False


class Strike(NamedTuple):
    """An attack or a cast."""

    square: Square
    area: int
    colour: str
    fill: str
    labels: list[Label]


class Painter:
    """Paints one game. With only classic mechanics it is smaller, with no team bars or lines."""

    def __init__(self, replay: Replay, first: State, warning: str = "") -> None:
        self.replay, self.rules, self.warning = replay, first.rules, warning
        rules = self.rules
        self.classic = has_only_classic_mechanics(rules)
        across, down = (432, 432) if self.classic else (704, 512)
        self.cell = max(20, min(72, across // rules.width, down // rules.height))
        self.width = max(320, rules.width * self.cell + 2 * _MARGIN)
        self.left = (self.width - rules.width * self.cell) // 2
        self.top = (_HEAD if self.classic else _HEAD + 14) + (_BANNER if warning else 0)
        self.bottom = self.top + rules.height * self.cell
        self.small, self.font, self.large = map(ImageFont.load_default, (13, 15, 22))
        self.palette, self.badges = art.palette(self.classic), art.badges(self.cell)
        self.pieces = [
            art.piece(unit.kind.name, unit.side, rules, self.cell) for unit in first.units
        ]
        self.empty = self._empty_board()

    def _box(self, x: float, y: float) -> Box:
        left, top = self.left + round(x * self.cell), self.top + round(y * self.cell)
        return left + 1, top + 1, left + self.cell - 2, top + self.cell - 2

    def _middle(self, square: Square) -> tuple[int, int]:
        left, top, right, bottom = self._box(*square)
        return (left + right) // 2, (top + bottom) // 2

    def _empty_board(self) -> Image.Image:
        rules, legend = self.rules, self._legend()
        height = self.bottom + _FOOT + len(legend) * _KEY_ROW
        picture = Image.new("RGB", (self.width, height), art.PAGE)
        pen = ImageDraw.Draw(picture)
        grounds = {
            key: art.ground(look_of(key, terrain), self.cell)
            for key, terrain in rules.terrain.items()
        }
        for x in range(rules.width):
            for y in range(rules.height):
                box = self._box(x, y)
                pen.rounded_rectangle(box, self.cell // 12, art.SQUARES[(x + y) % 2])
                if rules.map:
                    _stamp(picture, grounds[rules.map[y][x]], box)
        ends = (_MARGIN, "lm"), (self.width - _MARGIN, "rm")
        for side, (x, anchor) in zip(SIDES, ends, strict=True):
            name = one_line(self.replay.bots[side].label, self.width // 28)
            pen.text((x, _HEAD // 2), name, art.NAME[side], self.large, anchor)
        if self.warning:
            top = self.top - _BANNER
            pen.rectangle((0, top, self.width, top + 28), art.HIT)
            pen.text((self.width // 2, top + 14), self.warning, art.PAGE, self.large, "mm")
        for number, row in enumerate(legend):
            x = (self.width - sum(room for _, _, room in row) + _KEY) // 2
            y = self.bottom + _FOOT + number * _KEY_ROW
            for swatch, name, room in row:
                picture.paste(swatch, (x, y), swatch)
                pen.text((x + _KEY + 5, y + _KEY // 2), name, art.MUTED, self.small, "lm")
                x += room
        return picture

    def _legend(self) -> list[list[tuple[Image.Image, str, int]]]:
        """Rows of a swatch, a name and the width that they take."""
        rows: list[list[tuple[Image.Image, str, int]]] = []
        for symbol, terrain in self.rules.terrain.items():
            if (look := look_of(symbol, terrain)) != ("plain", False, ""):
                name = one_line(terrain.name) + (" (goal)" if look.goal else "")
                room = 2 * _KEY + 5 + int(self.small.getlength(name))
                if not rows or room + sum(taken for _, _, taken in rows[-1]) > self.width:
                    rows.append([])
                rows[-1].append((art.ground(look, _KEY), name, room))
        return rows

    def paint(
        self,
        state: State,
        caption: str,
        shift: tuple[float, float] = (0, 0),
        strike: Strike | None = None,
    ) -> Image.Image:
        """Return a frame in the GIF's palette. `shift` moves the actor by parts of a square."""
        picture, labels = self.empty.copy(), strike.labels if strike else []
        pen = ImageDraw.Draw(picture)
        if not self.classic:
            self._team_bars(pen, state)
        if strike:
            self._strike(pen, state.actor, strike)
        for unit in state.units:
            if unit.hp or any(label.unit == unit.id for label in labels):
                active = unit.id == state.active
                self._unit(picture, unit, active, shift if active else (0, 0))
        for label in labels:
            self._label(pen, state.units[label.unit].square, label)
        pen.text((self.width // 2, self.bottom + _FOOT // 2), caption, art.TEXT, self.font, "mm")
        return picture.quantize(palette=self.palette, dither=Image.Dither.NONE)

    def paint_view(self, view: State, side: Side, caption: str) -> Image.Image:
        """Return a frame in full colour, dim where `side` sees nothing but where enemies were."""
        picture, rules = self.empty.copy(), self.rules
        pen = ImageDraw.Draw(picture)
        if not self.classic:
            self._team_bars(pen, view)
        standing = [unit for unit in view.units if unit.hp]
        taken = {unit.square for unit in standing if not unit.hidden}
        ghosts = [unit for unit in standing if unit.hidden and unit.square not in taken]
        for unit in ghosts:
            self._unit(picture, unit, unit.id == view.active, (0, 0))
        unseen = set(rules.within(rules.width + rules.height, (0, 0))) - view.seen_by(side)
        fog = Image.new("RGBA", (self.cell, self.cell), art.PAGE + "b0")
        for square in unseen | {unit.square for unit in ghosts}:
            _stamp(picture, fog, self._box(*square))
        for unit in standing:
            if not unit.hidden:
                self._unit(picture, unit, unit.id == view.active, (0, 0))
        for unit in ghosts:
            left, top, _, _ = self._box(*unit.square)
            pen.text((left + 3, top + 1), "?", art.TEXT, self.font)
        pen.text((self.width // 2, self.bottom + _FOOT // 2), caption, art.TEXT, self.font, "mm")
        return picture

    def _team_bars(self, pen: ImageDraw.ImageDraw, state: State) -> None:
        """Each team's HP, which shrinks toward its name."""
        length, top, bottom = self.width // 2 - 3 * _MARGIN, _HEAD - 1, _HEAD + 5
        for side in SIDES:
            team = [unit for unit in state.units if unit.side == side]
            share = sum(unit.hp for unit in team) / sum(unit.kind.hp for unit in team)
            for part, colour in (length, art.TRACK), (math.ceil(length * share), art.NAME[side]):
                left = _MARGIN if side == "left" else self.width - _MARGIN - 1 - part
                if part:
                    pen.rounded_rectangle((left, top, left + part, bottom), 3, colour)

    def _strike(self, pen: ImageDraw.ImageDraw, actor: Unit, strike: Strike) -> None:
        for square in self.rules.within(strike.area, strike.square):
            box = self._box(*square)
            if self.rules.board.terrain(square) == PLAIN:
                pen.rounded_rectangle(box, self.cell // 12, strike.fill, strike.colour)
            else:  # its ground stays in sight
                pen.rounded_rectangle(
                    box, self.cell // 12, None, strike.colour, 1 + self.cell // 30
                )
        if not self.classic:
            (x, y), dot = self._middle(strike.square), self.cell // 9
            pen.line((self._middle(actor.square), (x, y)), strike.colour, 1 + self.cell // 20)
            pen.ellipse((x - dot, y - dot, x + dot, y + dot), strike.colour)

    def _unit(
        self, picture: Image.Image, unit: Unit, active: bool, shift: tuple[float, float]
    ) -> None:
        pen, rules, cell = ImageDraw.Draw(picture), self.rules, self.cell
        box = self._box(unit.x + shift[0], unit.y + shift[1])
        if active:
            pen.rounded_rectangle(box, cell // 12, outline=art.GOLD, width=1 + cell // 40)
        _stamp(picture, self.pieces[unit.id], box)
        self._bar(pen, box, (0.78, 0.84), unit.hp / unit.kind.hp, art.HP)
        self._bar(pen, box, (0.88, 0.90), unit.bar / rules.bar_full, art.ATB)
        if unit.kind.mp:
            left, right = box[0] + int(0.86 * cell), box[0] + int(0.90 * cell)
            top, bottom = box[1] + int(0.26 * cell), box[1] + int(0.72 * cell)
            pen.rectangle((left, top, right, bottom), art.TRACK)
            if unit.mp:
                top = bottom - math.ceil((bottom - top) * unit.mp / unit.kind.mp)
                pen.rectangle((left, top, right, bottom), art.MP)
        for name in unit.effects:
            _stamp(picture, self.badges[rules.abilities[name].on], box)
        if unit.square in rules.board.goals and shift == (0, 0):
            _stamp(picture, self.badges["held"], box)

    def _label(self, pen: ImageDraw.ImageDraw, square: Square, label: Label) -> None:
        left, top, right, _ = self._box(*square)
        font = self.large if self.classic or self.cell > 40 else self.font
        x, y = (left + right) // 2, top + self.cell // 12
        if not self.classic:
            half = int(font.getlength(label.text)) // 2 + (18 if label.burst else 6)
            x, y = max(half, min(self.width - half, x)), top - 2
        a, b, c, d = pen.textbbox((x, y), label.text, font, "mm")
        if label.burst:
            across, down, points = (c - a) / 2 + 18, (d - b) / 2 + 17, []
            for point in range(24):
                angle, far = point * math.tau / 24, (1, 0.74)[point % 2]
                points.append(
                    (x + far * across * math.cos(angle), y + far * down * math.sin(angle))
                )
            pen.polygon(points, label.colour, art.PAGE)
        else:
            pen.rounded_rectangle((a - 4, b - 3, c + 4, d + 3), 6, label.colour)
        pen.text((x, y), label.text, art.PAGE, font, "mm")

    def _bar(
        self,
        pen: ImageDraw.ImageDraw,
        box: Box,
        rows: tuple[float, float],
        share: float,
        colour: str,
    ) -> None:
        left, right = box[0] + self.cell // 9, box[2] - self.cell // 9
        top, bottom = (box[1] + int(row * self.cell) for row in rows)
        pen.rectangle((left, top, right, bottom), art.TRACK)
        if share:
            end = left + math.ceil((right - left) * min(share, 1))
            pen.rectangle((left, top, end, bottom), colour)


def _stamp(picture: Image.Image, sprite: Image.Image, box: Box) -> None:
    picture.paste(sprite, (box[0] - 1, box[1] - 1), sprite)
