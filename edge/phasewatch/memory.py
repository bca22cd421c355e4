"""When memory is freed and given back. These act on the whole process, so the Python API uses none."""

import ctypes
import gc
from collections.abc import Iterator
from contextlib import contextmanager

_M_ARENA_MAX = -8
_LIBC = ctypes.CDLL(None)


def collect_rarely() -> None:
    """Libraries and a large store are many lasting objects. Checking them can take a third of a run."""
    gc.set_threshold(300_000, 20, 100)  # above what `analyze` loads, so that it never stops to collect


@contextmanager
def without_collecting() -> Iterator[None]:
    """For a short command that keeps all that it reads until it ends."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def share_one_heap() -> None:
    """Make threads that start from now on reuse each other's freed memory. Each would keep up to 64 MB."""
    if mallopt := getattr(_LIBC, "mallopt", None):
        mallopt(_M_ARENA_MAX, 1)


def return_freed_memory() -> None:
    """Give freed memory back to the system, where the C library is glibc."""
    if trim := getattr(_LIBC, "malloc_trim", None):
        trim(0)
