"""Machine operations that numba lacks, for kernels that look at many bytes at once.

They are portable LLVM, and assume a little-endian machine. None checks bounds: callers pad their buffers.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

_BYTE, _WORD = ir.IntType(8), ir.IntType(64)


def _load(kind: Any, context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.load(builder.bitcast(builder.gep(data, [arguments[1]]), kind.as_pointer()), align=1)


def _loader(result: Any, kind: Any) -> Any:
    def load(_: Any, buffer: Any, offset: Any) -> Any:
        return result(buffer, types.uint64), lambda *call: _load(kind, *call)

    return intrinsic(load)


def _range_test(length: int) -> Any:
    vector = ir.VectorType(_BYTE, length)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def repeated(byte: Any) -> Any:
            first = builder.insert_element(vector(ir.Undefined), byte, _WORD(0))
            return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), length)(None))

        lowest, highest = arguments[2:]
        above = builder.sub(_load(vector, context, builder, signature, arguments), repeated(lowest))
        inside = builder.icmp_unsigned("<=", above, repeated(builder.sub(highest, lowest)))
        return builder.zext(builder.bitcast(inside, ir.IntType(length)), _WORD)

    def test(_: Any, buffer: Any, offset: Any, lowest: Any, highest: Any) -> Any:
        return types.uint64(buffer, types.uint64, types.uint8, types.uint8), generate

    return intrinsic(test)


def _bit_counter(count: Any) -> Any:
    def counted(_: Any, word: Any) -> Any:
        return types.uint64(types.uint64), lambda _, builder, __, arguments: count(builder, arguments[0])

    return intrinsic(counted)


word_at = _loader(types.uint64, _WORD)
"""(buffer, offset): the eight bytes there, the first one lowest."""
float_at = _loader(types.float32, ir.FloatType())
"""(buffer, offset): the float32 there, aligned or not."""
between_64, between_16 = _range_test(64), _range_test(16)
"""(buffer, offset, lowest, highest): a bit for each of the next 64 or 16 bytes, set where it is in range."""
trailing_zeros = _bit_counter(lambda builder, word: builder.cttz(word, ir.IntType(1)(0)))
set_bits = _bit_counter(lambda builder, word: builder.ctpop(word))
