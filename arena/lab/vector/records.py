"""What compiled code needs to know of a game beyond its position."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from arena.game.limits import MAX_BOARD, MAX_CLASSES
from arena.lab.encoding import STATS
from arena.sim._position import MAX_UNITS

Record: TypeAlias = Any
Records: TypeAlias = NDArray[Any]
Numbers: TypeAlias = NDArray[np.int64]

SCALED = (*STATS, "mp", "sight")

SCENARIO = np.dtype(
    [
        *((name, np.int64) for name in ("deploy_columns", "lowest_bar", "highest_bar")),
        *((stat, np.int64) for stat in SCALED),  # its greatest magnitude in any class
        ("class_planes", np.float32, (MAX_CLASSES, len(STATS))),
    ]
)
SEAT = np.dtype(
    [
        ("side", np.int64),  # whose observation the learner gets
        ("scenario", np.int64),
        ("seen_x", np.int8, (MAX_UNITS,)),  # where its enemies last saw each unit
        ("seen_y", np.int8, (MAX_UNITS,)),
        # Under fog, where the opponent holds that each of the learner's units can be.
        ("possible", np.uint32, (MAX_UNITS, MAX_BOARD)),
        ("asked", np.int64),  # whether the opponent has had a turn
        ("target", np.int64),  # the unit that `offensive` hunts under fog
    ]
)
