"""Machine operations that numba lacks, for kernels that look at many bytes at once.

They are portable LLVM, and assume a little-endian machine. None checks bounds: callers pad their buffers.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

_BYTE, _WORD = ir.IntType(8), ir.IntType(64)
_LINE = ir.VectorType(_BYTE, 64)


def _load(context: Any, builder: Any, signature: Any, arguments: Any, kind: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.load(builder.bitcast(builder.gep(data, [arguments[1]]), kind.as_pointer()), align=1)


def _loader(result: Any, kind: Any) -> Any:
    def load(_: Any, buffer: Any, offset: Any) -> Any:
        return result(buffer, types.uint64), lambda *call: _load(*call, kind)

    return intrinsic(load)


def _comparer(operator: str) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_LINE(ir.Undefined), arguments[2], _WORD(0))
        repeated = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), 64)(None))
        line = _load(context, builder, signature, arguments, _LINE)
        return builder.bitcast(builder.icmp_unsigned(operator, line, repeated), _WORD)

    def compare(_: Any, buffer: Any, offset: Any, byte: Any) -> Any:
        return types.uint64(buffer, types.uint64, types.uint8), generate

    return intrinsic(compare)


def _bit_counter(count: Any) -> Any:
    def counted(_: Any, word: Any) -> Any:
        return types.uint64(types.uint64), lambda _, builder, __, arguments: count(builder, arguments[0])

    return intrinsic(counted)


word_at = _loader(types.uint64, _WORD)
"""(buffer, offset): the eight bytes there, the first one lowest."""
float_at = _loader(types.float32, ir.FloatType())
"""(buffer, offset): the float32 there, aligned or not."""
bits_equal = _comparer("==")
"""(buffer, offset, byte): a bit for each of the next 64 bytes, set where it equals the byte."""
bits_at_most = _comparer("<=")
"""(buffer, offset, byte): the same, set where it does not exceed the byte."""
trailing_zeros = _bit_counter(lambda builder, word: builder.cttz(word, ir.IntType(1)(0)))
set_bits = _bit_counter(lambda builder, word: builder.ctpop(word))
