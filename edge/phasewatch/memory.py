"""Keeping the C library from holding on to freed memory. Without glibc, nothing is done."""

import ctypes

_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """Make threads that start from now on reuse each other's freed memory. Each would keep up to 64 MB."""
    if set_option := getattr(ctypes.CDLL(None), "mallopt", None):
        set_option(_M_ARENA_MAX, 1)


def return_freed_memory() -> None:
    """Give freed memory back to the system."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
