"""Spreading work over the cores."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

import numba

Item = TypeVar("Item")
Result = TypeVar("Result")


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
