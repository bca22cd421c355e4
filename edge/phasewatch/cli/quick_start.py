"""What a short command does to start sooner. It affects the whole process, so the API does none of it."""

import atexit
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_NEVER_NEEDED = ("coverage", "scipy.linalg.cython_blas")
"""numba imports these if it can: the first to measure tests, and the second for products of matrices."""
_OBJECTS_PER_COLLECTION = 200_000


@contextmanager
def quick_start() -> Iterator[None]:
    """Spare the work that numba and the garbage collector would do for nothing."""
    thresholds = gc.get_threshold()
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    atexit.register(gc.freeze)  # the system frees the memory sooner than a last collection does
    blocked = [name for name in _NEVER_NEEDED if name not in sys.modules]
    sys.modules.update(dict.fromkeys(blocked))  # type: ignore[arg-type]
    from numba.core.caching import FunctionCache

    FunctionCache.load_overload = _load_without_the_compiler  # type: ignore[method-assign]
    try:
        yield
    finally:
        del FunctionCache.load_overload
        for name in blocked:
            del sys.modules[name]
        gc.set_threshold(*thresholds)


def _load_without_the_compiler(cache: Any, signature: Any, context: Any) -> Any:
    """numba would first import its whole compiler, of which a compiled kernel needs only the runtime."""
    from numba.core.runtime import rtsys

    rtsys.initialize(context)
    return cache._load_overload(signature, context)
