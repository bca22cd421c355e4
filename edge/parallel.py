"""How numba kernels are compiled and spread over the cores."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

import numba

Item = TypeVar("Item")
Result = TypeVar("Result")

# Without the GIL, plain threads run kernels side by side. Unlike prange, that is safe in any thread or child
# process and compiles quickly. Of fastmath, only fused multiply-add is taken: NaN keeps its meaning.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": {"contract"}}
_NO_WRAPPER: dict[str, Any] = {"no_cpython_wrapper": True}
kernel: Callable[[Callable[..., Any]], Any] = numba.njit(cache=True, **_OPTIONS)
inline: Callable[[Callable[..., Any]], Any] = numba.njit(forceinline=True, **_NO_WRAPPER, **_OPTIONS)
"""For small steps that only kernels call."""


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(numba.config.NUMBA_NUM_THREADS, thread_name_prefix="kernel")  # type: ignore[attr-defined]


os.register_at_fork(after_in_child=_pool.cache_clear)


def in_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Map over items on all cores, or NUMBA_NUM_THREADS of them. The work must not itself call this."""
    items = list(items)
    return list(_pool().map(work, items) if len(items) > 1 else map(work, items))


def in_blocks(work: Callable[..., Result], count: int, block: int, *arguments: Any) -> list[Result]:
    """Call work(start, stop, *arguments) over range(count), a block at a time, and list the results.

    The blocks do not depend on the number of threads, so neither does the result.
    """
    return in_threads(
        lambda start: work(start, min(start + block, count), *arguments), range(0, count, block)
    )
