"""What a short command does to start sooner. It affects the whole process, so the API does none of it."""

import atexit
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

_OBJECTS_PER_COLLECTION = 200_000


@contextmanager
def quick_start() -> Iterator[None]:
    """Spare the work that numba's import and the garbage collector would do for nothing."""
    thresholds = gc.get_threshold()
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    atexit.register(gc.freeze)  # the system frees the memory sooner than a last collection does
    if sys.modules.setdefault("coverage", None) is None:  # type: ignore[arg-type]  # or numba would import it
        import_module("numba")
        del sys.modules["coverage"]
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
