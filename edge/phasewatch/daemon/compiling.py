"""Compiling the kernels on all cores, the first time that a map is analysed on a machine.

numba compiles one kernel at a time, when it is first called. So other processes work through the list of
kernels from its end, and leave them in numba's cache. A list that is out of date only makes this slower.
`python -m tests.benchmarks.kernel_list` writes it again.
"""

import gc
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

KERNEL_LIST = Path(__file__).with_name("kernels.jsonl")
_MOST_HELPERS = 5
_KERNELS_LOOKED_UP = 3


@contextmanager
def compiling_ahead() -> Iterator[None]:
    """Run the helpers meanwhile, if the last kernels of the list have never been compiled here."""
    count = 0 if _is_compiled() else min(len(os.sched_getaffinity(0)) - 1, _MOST_HELPERS)
    quiet: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    command = [sys.executable, "-P", "-m", __name__, str(count)]
    helpers = [subprocess.Popen([*command, str(number)], **quiet) for number in range(count)]
    try:
        yield
    finally:
        for helper in helpers:
            helper.kill()
            helper.wait()


def described(value: Any) -> Any:
    """Describe the type of a kernel's argument, so that _example can make another of that type."""
    if isinstance(value, np.ndarray):
        layout = "C" if value.flags.c_contiguous else "F" if value.flags.f_contiguous else "strided"
        return f"{value.dtype} {value.ndim} {layout} {'writable' if value.flags.writeable else 'constant'}"
    if isinstance(value, tuple):
        return [f"{type(value).__module__}:{type(value).__name__}", *map(described, value)]
    return np.asarray(value).dtype.name


def _example(description: Any) -> Any:
    if isinstance(description, list):
        kind, items = resolve_name(description[0]), map(_example, description[1:])
        return tuple(items) if kind is tuple else kind(*items)
    dtype, *array = description.split()
    if not array:
        return np.dtype(dtype).type(0)
    values = np.zeros((4,) * int(array[0]), dtype, "F" if array[1] == "F" else "C")
    values.flags.writeable = array[2] == "writable"
    return values[::2] if array[1] == "strided" else values


def _listed() -> list[Any]:
    return [json.loads(line) for line in KERNEL_LIST.read_text().splitlines()]


def _has_cached_code(name: str) -> bool:
    try:
        return bool(resolve_name(name)._cache._cache_file._load_index())
    except (AttributeError, ImportError):  # it has been renamed, or no folder can hold the cache
        return True


def _is_compiled() -> bool:
    return any(_has_cached_code(name) for name, *_ in _listed()[-_KERNELS_LOOKED_UP:])


def _help(count: int, number: int) -> None:
    import numba

    gc.disable()
    for name, *arguments in _listed()[::-1][number::count]:
        if not _has_cached_code(name):
            with suppress(Exception):  # its arguments have changed since the list was written
                resolve_name(name).compile(tuple(numba.typeof(_example(each)) for each in arguments))


if __name__ == "__main__":
    _help(int(sys.argv[1]), int(sys.argv[2]))
