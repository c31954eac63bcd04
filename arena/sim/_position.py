"""A position in memory, its copies and its dice. Numba passes one as a bare pointer."""

# llvmlite has no types.
# mypy: disable-error-code="import-untyped, no-untyped-call"

from typing import Any, TypeAlias, cast

import numba
import numpy as np
from llvmlite import ir
from numba import types

from arena.game.limits import MAX_ABILITIES, MAX_BOARD, MAX_TEAM, MAX_TERRAINS
from arena.sim._jit import inlined
from arena.sim._numba import intrinsic, move_memory

# NumPy records: their fields are known to Numba, and not to a type checker.
Position: TypeAlias = Any
Unit: TypeAlias = Any

ONGOING, LEFT, RIGHT, DRAW = -1, 0, 1, 2
ANNIHILATION, INACTIVITY, TURN_LIMIT = 0, 1, 2
NOBODY = -1
MAX_UNITS = 2 * MAX_TEAM
SQUARES = MAX_BOARD * MAX_BOARD


def _numbers(names: str, kind: type = np.int64) -> list[tuple[str, type]]:
    return [(name, kind) for name in names.split()]


UNIT = np.dtype(
    [
        *_numbers("x y hp bar speed side kind max_hp attack defense range area move last_hit"),
        *_numbers("luck mp sight _base_attack _base_defense _base_speed", np.int32),
        *_numbers("abilities effects", np.uint32),  # a bit for each ability
    ],
    align=True,
)
ABILITY = np.dtype(
    _numbers("cost range area on_friends power heal bar attack defense speed turns", np.int32)
)
_FIELDS: list[Any] = [
    ("dice", np.uint64),
    *_numbers("width height bar_full attack_jitter inactive_limit turn_limit"),
    ("refill", np.int64, (3, 2)),
    *_numbers("turn tick active inactive_turns unit_count left_count"),
    *_numbers("_winner _reason _left_target _right_target ability_count"),
    ("_map_id", np.int64),  # 0 with no map, abilities or fog: the fields after `units` are unused
    ("moved", np.bool_),
    ("attacked", np.bool_),
    ("fog", np.bool_),
    ("units", UNIT, (MAX_UNITS,)),  # late, so that a copy can stop after those in use
    ("abilities", ABILITY, (MAX_ABILITIES,)),
    ("effect_turns", np.int32, (MAX_UNITS, MAX_ABILITIES)),
    ("_map", np.uint8, (SQUARES,)),  # each square's place in the next four
    *((name, np.int32, (MAX_TERRAINS,)) for name in ("_cost", "_cover", "_opaque", "_goal")),
]
POSITION = np.dtype((np.record, np.dtype(_FIELDS, align=True)))

_UNIT_TYPE, _POSITION_TYPE = numba.from_dtype(UNIT), numba.from_dtype(POSITION)
_UNIT_SIZE = UNIT.itemsize
_HEADER_SIZE = cast(Any, POSITION.fields)["units"][1]
_WHOLE_SIZE = POSITION.itemsize


@intrinsic
def unit_at(_typing: Any, position: Any, number: Any) -> Any:
    """Return `position.units[number]`, wrapping round so that no number leads outside.

    The number passes through an empty piece of assembly, which keeps LLVM from vectorising any loop
    over units. They are too short to gain by it, and with AVX-512 lose a third of their speed.
    """

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        word = args[1].type
        number = builder.asm(ir.FunctionType(word, [word]), "", "=r,0", [args[1]], False)
        number.attributes.update(["readnone", "nounwind"])
        slot = builder.and_(number, word(MAX_UNITS - 1))
        offset = builder.add(builder.mul(slot, slot.type(_UNIT_SIZE)), slot.type(_HEADER_SIZE))
        address = builder.gep(args[0], [slot.type(0), offset], inbounds=True)
        return builder.bitcast(address, context.get_value_type(_UNIT_TYPE))

    return _UNIT_TYPE(_POSITION_TYPE, types.int64), generate


@intrinsic
def copy_bytes(_typing: Any, source: Any, target: Any, size: Any) -> Any:
    """Copy the start of a position, and never past its end."""

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        most = args[2].type(_WHOLE_SIZE)
        size = builder.select(builder.icmp_unsigned("<", args[2], most), args[2], most)
        move_memory(builder, args[1], args[0], size, 1)
        return context.get_dummy_value()

    return types.void(_POSITION_TYPE, _POSITION_TYPE, types.int64), generate


@intrinsic
def high_product(_typing: Any, a: Any, b: Any) -> Any:
    """Return the upper 64 bits of an unsigned product."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        wide = ir.IntType(128)
        product = builder.mul(builder.zext(args[0], wide), builder.zext(args[1], wide))
        return builder.trunc(builder.lshr(product, wide(64)), args[0].type)

    return types.int64(types.uint64, types.uint64), generate


@intrinsic
def lowest_bit(_typing: Any, bits: Any) -> Any:
    """Return the number of the lowest bit that is set."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], ir.IntType(1)(0))

    return types.int64(types.int64), generate


@intrinsic
def bit_count(_typing: Any, bits: Any) -> Any:
    """Return how many bits are set."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.ctpop(args[0])

    return types.int64(types.int64), generate


@inlined
def copy(source: Position, target: Position) -> None:
    """Make `target` the same as `source`, dice and all."""
    used = _WHOLE_SIZE if source._map_id else _HEADER_SIZE + source.unit_count * _UNIT_SIZE
    copy_bytes(source, target, used)


@inlined
def fork(source: Position, target: Position) -> None:
    """Copy, and seed `target` with a draw from `source`: each fork meets other luck."""
    copy(source, target)
    target.dice = draw(source)


@inlined
def seed(position: Position, value: int) -> None:
    """Let the position roll as `arena.game.Dice(value)` does from here on."""
    position.dice = np.uint64(value)


@inlined
def draw(position: Position) -> np.uint64:
    """Return the next 64 bits of the position's dice."""
    z: np.uint64 = position.dice + np.uint64(0x9E3779B97F4A7C15)
    position.dice = z
    z = (z ^ z >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ z >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return z ^ z >> np.uint64(31)


@inlined
def roll(position: Position, low: int, high: int) -> int:
    """Return an integer from `low` to `high`, both included. It always takes one draw."""
    above: int = high_product(draw(position), np.uint64(high - low + 1))
    return low + above
