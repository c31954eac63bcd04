"""The network's arithmetic for one unit, in vector instructions that Numba would not choose."""

# Numba's inner modules have no types.
# mypy: disable-error-code="import-untyped, no-untyped-call"

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending
from numba.core import cgutils, types

NODES = 32

_intrinsic: Callable[[Any], Any] = extending.intrinsic
_ROW = ir.VectorType(ir.FloatType(), NODES)


@_intrinsic
def score_rows(
    _typing: Any, weights: Any, rows: Any, scales: Any, count: Any, output: Any, hidden: Any
) -> Any:
    """Sets `hidden` to `max(0, scales @ weights[rows])`, and returns `hidden @ weights[output]`.

    The order of the sums is fixed, so that every machine plays the same game.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        table, numbers, factors, result = (
            context.make_array(signature.args[place])(context, builder, args[place]).data
            for place in (0, 1, 2, 5)
        )

        def row(number: Any) -> Any:
            address = builder.gep(builder.bitcast(table, _ROW.as_pointer()), [number])
            return builder.load(address, align=4)

        def shuffled(vector: Any, places: list[int]) -> Any:
            order = ir.VectorType(ir.IntType(32), len(places))(places)
            return builder.shuffle_vector(vector, vector, order)

        zero = _ROW(None)
        total = cgutils.alloca_once_value(builder, zero)
        with cgutils.for_range(builder, args[3]) as loop:
            number = builder.load(builder.gep(numbers, [loop.index]))
            scale = builder.load(builder.gep(factors, [loop.index]))
            spread = shuffled(builder.insert_element(zero, scale, ir.IntType(32)(0)), [0] * NODES)
            scaled = builder.fmul(spread, row(number))
            builder.store(builder.fadd(builder.load(total), scaled), total)
        summed = builder.load(total)
        active = builder.select(builder.fcmp_ordered(">", summed, zero), summed, zero)
        builder.store(active, builder.bitcast(result, _ROW.as_pointer()), align=4)
        terms = builder.fmul(active, row(args[4]))
        while (half := terms.type.count // 2) > 0:
            low, high = (shuffled(terms, [*range(at, at + half)]) for at in (0, half))
            terms = builder.fadd(low, high)
        return builder.extract_element(terms, ir.IntType(32)(0))

    return types.float32(weights, rows, scales, types.int64, types.int64, hidden), generate
