"""The network's arithmetic for one unit, in vector instructions that Numba would not choose."""

# llvmlite has no types.
# mypy: disable-error-code="import-untyped, no-untyped-call"

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types

NODES = 32

_intrinsic: Callable[[Any], Any] = extending.intrinsic
_ROW = ir.VectorType(ir.FloatType(), NODES)


@_intrinsic
def score_rows(
    _typing: Any, weights: Any, rows: Any, scales: Any, count: Any, output: Any, hidden: Any
) -> Any:
    """Set `hidden` to `max(0, scales @ weights[rows])`, and return `hidden @ weights[output]`.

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
        count = args[3]
        start = builder.block
        test, body, done = (builder.append_basic_block() for _ in range(3))
        builder.branch(test)
        builder.position_at_end(test)
        index, summed = builder.phi(count.type), builder.phi(_ROW)
        index.add_incoming(count.type(0), start)
        summed.add_incoming(zero, start)
        builder.cbranch(builder.icmp_signed("<", index, count), body, done)
        builder.position_at_end(body)
        number = builder.load(builder.gep(numbers, [index]))
        scale = builder.load(builder.gep(factors, [index]))
        spread = shuffled(builder.insert_element(zero, scale, ir.IntType(32)(0)), [0] * NODES)
        summed.add_incoming(builder.fadd(summed, builder.fmul(spread, row(number))), body)
        index.add_incoming(builder.add(index, count.type(1)), body)
        builder.branch(test)
        builder.position_at_end(done)
        active = builder.select(builder.fcmp_ordered(">", summed, zero), summed, zero)
        builder.store(active, builder.bitcast(result, _ROW.as_pointer()), align=4)
        terms = builder.fmul(active, row(args[4]))
        while (half := terms.type.count // 2) > 0:
            low, high = (shuffled(terms, [*range(at, at + half)]) for at in (0, half))
            terms = builder.fadd(low, high)
        return builder.extract_element(terms, ir.IntType(32)(0))

    return types.float32(weights, rows, scales, types.int64, types.int64, hidden), generate
