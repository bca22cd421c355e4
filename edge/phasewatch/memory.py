"""When memory is freed and given back. Without glibc, the C library's settings are left alone."""

import ctypes
import gc
from collections.abc import Iterator
from contextlib import contextmanager

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_REUSED_BYTES, _LARGEST_REUSED_ARRAY_BYTES = 256 << 20, 32 << 20
_LARGE_ARRAY_BYTES = 1 << 18
_LIBC = ctypes.CDLL(None)


def reuse_freed_memory() -> None:
    """Keep one map's freed memory for the next. Fresh pages from the system take a sixth of an analysis."""
    _set_option(_M_TRIM_THRESHOLD, _REUSED_BYTES)
    _set_option(_M_MMAP_THRESHOLD, _LARGEST_REUSED_ARRAY_BYTES)


def spare_memory() -> None:
    """From now on, give each large array back to the system as soon as it is freed."""
    _set_option(_M_TRIM_THRESHOLD, _LARGE_ARRAY_BYTES)
    _set_option(_M_MMAP_THRESHOLD, _LARGE_ARRAY_BYTES)
    return_freed_memory()


def share_one_heap() -> None:
    """Make threads that start from now on reuse each other's freed memory. Each would keep up to 64 MB."""
    _set_option(_M_ARENA_MAX, 1)


def _set_option(option: int, value: int) -> None:
    if mallopt := getattr(_LIBC, "mallopt", None):
        mallopt(option, value)


def return_freed_memory() -> None:
    """Give freed memory back to the system."""
    if trim := getattr(_LIBC, "malloc_trim", None):
        trim(0)


@contextmanager
def without_collection() -> Iterator[None]:
    """Pause the garbage collector, for work that makes many lasting objects, like reading a store."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
