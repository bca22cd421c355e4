"""How numba kernels are compiled and spread over the cores."""

import logging
import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

import numba
from numba.core import event

Item = TypeVar("Item")
Result = TypeVar("Result")

# Without the GIL, plain threads run kernels side by side. Unlike prange, that is safe in any thread or child
# process and compiles quickly. Of fastmath, only fused multiply-add is taken: NaN keeps its meaning.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": {"contract"}}

log = logging.getLogger(__name__)


def kernel(function: Callable[..., Any]) -> Any:
    """Compiled on first use, and kept beside the source or, if that is read-only, in the user's cache."""
    try:
        return numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:
        _say_once("No folder can hold the compiled kernels. Set NUMBA_CACHE_DIR to one that is writable.")
        return numba.njit(**_OPTIONS)(function)


def inline(function: Callable[..., Any]) -> Any:
    """For small steps that only kernels call. They allocate nothing, so need not count references."""
    options: dict[str, Any] = {"forceinline": True, "no_cpython_wrapper": True, "_nrt": False}
    return numba.njit(**_OPTIONS, **options)(function)


@cache
def _say_once(message: str) -> None:
    log.warning(message)


class _CompileNotice(event.Listener):
    def on_start(self, started: event.Event) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith("phasewatch."):
            _say_once("Compiling phasewatch's kernels for this machine. It takes under a minute, once.")

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())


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
