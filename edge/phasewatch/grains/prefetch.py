"""Visiting a map region by region jumps about in memory, so kernels ask for their points ahead of time."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy import uint64 as u64
from numpy.typing import NDArray

from phasewatch.grains.grid import Grid
from phasewatch.parallel import inline

_RUNS_AHEAD = 12


@inline
def point_ahead(grid: Grid, spans: NDArray[np.int32], run: u64) -> int:
    """Where a run that will soon be visited starts."""
    ahead = min(run + u64(_RUNS_AHEAD), u64(len(spans) - 1))
    return spans[ahead, 0] * grid.columns + spans[ahead, 1]


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start loading array[index] into the cache. An index out of range does no harm."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *map(cgutils.int32_t, (0, 3, 1))])  # to read, keep, data

    return types.void(array, types.int64), generate


prefetch: Any = intrinsic(_prefetch)
