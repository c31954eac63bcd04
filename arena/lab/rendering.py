"""An environment's game as text or as a picture."""

from typing import TYPE_CHECKING, Any
from warnings import warn

import numpy as np
from numpy.typing import NDArray

from arena.errors import Invalid, suggest
from arena.game import Side, State, Unit
from arena.replay.narration import unit_name, unit_tag
from arena.replay.record import Replay
from arena.text import one_line

if TYPE_CHECKING:
    from arena.web.gif.painter import Painter

METADATA: dict[str, Any] = {"render_modes": ["ansi", "human", "rgb_array"], "render_fps": 4}


class Renderer:
    """Shows games in one of the render modes. Raises `Invalid` for any other."""

    def __init__(self, mode: str | None) -> None:
        modes = METADATA["render_modes"]
        if mode not in (None, *modes):
            raise Invalid(f"there is no render_mode {mode!r}. {suggest(str(mode), modes)}")
        self._mode = mode
        self._painter: Painter | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Renderer, (self._mode,)  # without the painter, whose fonts cannot be copied

    def render(self, replay: Replay, view: State, side: Side) -> str | NDArray[np.uint8] | None:
        """Return or print the game so far. `view` is what `side` knows of it."""
        if self._mode is None:
            warn("render() needs a render_mode, such as 'ansi' or 'rgb_array'", stacklevel=3)
            return None
        caption = _caption(replay, view, side)
        if replay.record.outcome:
            view = view.replace(active=-1)
        if self._mode == "rgb_array":
            from arena.web.gif.painter import Painter

            if not self._painter or self._painter.replay.record is not replay.record:
                self._painter = Painter(replay, view)
            return np.array(self._painter.paint_view(view, side, caption))
        text = "\n".join([caption, *_board(view, side), *map(_unit, view.units)])
        if self._mode == "ansi":
            return text
        print(text, end="\n\n")
        return None


def _caption(replay: Replay, view: State, side: Side) -> str:
    if outcome := replay.record.outcome:
        result = "A draw" if outcome.winner == "draw" else f"{outcome.winner.title()} wins"
        caption = f"{result}: {outcome.reason.replace('_', ' ')}"
    else:
        caption = f"Turn {view.turn}: {view.actor.side} acts"
    return f"{caption} ({side}'s view)" if view.rules.fog else caption


def _board(view: State, side: Side) -> list[str]:
    """With the marks of `arena replay`: `*` acts, and `?` is out of sight."""
    rules, seen = view.rules, view.seen_by(side)
    ground = rules.map or ["." * rules.width] * rules.height
    cells = [
        [symbol if (x, y) in seen else f"{symbol}?" for x, symbol in enumerate(row)]
        for y, row in enumerate(ground)
    ]
    for unit in sorted(view.units, key=lambda unit: not unit.hidden):
        if unit.standing:
            marks = ("?" if unit.hidden else "") + ("*" if unit.id == view.active else "")
            cells[unit.y][unit.x] = unit_tag(unit) + marks
    rows = [["", *range(rules.width)], *([y, *row] for y, row in enumerate(cells))]
    return ["".join(f"{cell!s:<5}" for cell in row).rstrip() for row in rows]


def _unit(unit: Unit) -> str:
    if not unit.standing:
        return f"{unit_name(unit)}: out"
    parts = [f"{unit.hp}/{unit.kind.hp} HP", f"bar {unit.bar}"]
    parts += [f"{unit.mp}/{unit.kind.mp} MP"] if unit.kind.mp else []
    parts += [f"{one_line(name)} ({turns})" for name, turns in unit.effects.items()]
    parts += [f"last seen on {list(unit.square)}"] if unit.hidden else []
    return f"{unit_name(unit)}: {', '.join(parts)}"
